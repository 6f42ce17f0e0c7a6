#include "sampler/arch/x86_64_cet.h"
#include "sampler/calls/binding_entries.h"

        .text
        .globl  arch_binding_entries
        .hidden arch_binding_entries
        .type   arch_binding_entries, @function
        .balign BINDING_ENTRY_BYTES
arch_binding_entries:
        .cfi_startproc
        .set    entry, 0
        .rept   BINDING_COUNT
        .org    arch_binding_entries + entry * BINDING_ENTRY_BYTES, 0xcc
        _CET_ENDBR
        mov     $entry, %r11d
        jmp     save_arguments
        .set    entry, entry + 1
        .endr
        .cfi_endproc
        .size   arch_binding_entries, . - arch_binding_entries

        .type   save_arguments, @function
save_arguments:
        .cfi_startproc
        push    %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        sub     $WRAPPED_CALL_BYTES, %rsp
        and     $-16, %rsp
        .set    offset, 0
        .irp    register, rdi, rsi, rdx, rcx, r8, r9
        mov     %\register, offset(%rsp)
        .set    offset, offset + 8
        .endr
        .irp    number, 0, 1, 2, 3, 4, 5, 6, 7
        movaps  %xmm\number, offset + 16 * \number(%rsp)
        .endr
        mov     %rsp, %rdi
        mov     %r11d, %esi
        mov     8(%rbp), %rdx
        lea     16(%rbp), %rcx
        mov     (%rbp), %r8
        call    binding_enter
        leave
        .cfi_def_cfa %rsp, 8
        .cfi_restore %rbp
        ret
        .cfi_endproc
        .size   save_arguments, . - save_arguments

        .section .note.GNU-stack, "", @progbits
