/* The CPU's part of the preload library's stubs. */
#include "sampler/arch/x86_64_cet.h"

        .macro  jump_through stub
        _CET_ENDBR
        lea     \stub(%rip), %r11
        cmpq    $0, (%r11)
        je      resolve
        jmp     *(%r11)
        .endm

#include "sampler/shim/stubs.inc"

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
