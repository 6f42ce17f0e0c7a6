/* The preload library's exported symbols: each jumps through its `struct preload_stub`. */
#include "sampler/arch/x86_64_cet.h"

#include "sampler/hooks/table.h"

        .macro  stub name
        .section .rodata.str1.1, "aMS", @progbits, 1
.Lname_\name:
        .string "\name"
        .data
.Lstub_\name:
        .quad   0, .Lname_\name
        .text
        .globl  \name
        .type   \name, @function
\name:
        .cfi_startproc
        _CET_ENDBR
        lea     .Lstub_\name(%rip), %r11
        cmpq    $0, (%r11)
        je      resolve
        jmp     *(%r11)
        .cfi_endproc
        .size   \name, . - \name
        .endm

        .data
        .balign 8
        .globl  preload_stubs
        .hidden preload_stubs
preload_stubs:
#define STUB(name, ...) stub name;
        HOOKS(STUB)
        HOOK_ALIASES(STUB)

        .text
        .type   resolve, @function
resolve:
        .cfi_startproc
        .irp    register, rax, rdi, rsi, rdx, rcx, r8, r9
        push    %\register
        .cfi_adjust_cfa_offset 8
        .endr
        mov     %r11, %rdi
        call    preload_resolve
        mov     %rax, %r11
        .irp    register, r9, r8, rcx, rdx, rsi, rdi, rax
        pop     %\register
        .cfi_adjust_cfa_offset -8
        .endr
        jmp     *%r11
        .cfi_endproc
        .size   resolve, . - resolve

        .section .note.GNU-stack, "", @progbits
