/* Runs in the signal handler. arch.h has the contracts. */
#include "sampler/arch/x86_64_cet.h"
#include "sampler/hooks/table.h"

        .text

        .globl  arch_call_on_stack
        .hidden arch_call_on_stack
        .type   arch_call_on_stack, @function
arch_call_on_stack:
        .cfi_startproc
        push    %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        mov     %rdi, %rsp
        mov     %rsi, %rax
        mov     %rdx, %rdi
        mov     %rcx, %rsi
        call    *%rax
        leave
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc
        .size   arch_call_on_stack, . - arch_call_on_stack

        .globl  arch_call_with_words
        .hidden arch_call_with_words
        .type   arch_call_with_words, @function
arch_call_with_words:
        .cfi_startproc
        push    %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        mov     %r8, %r11
        sub     $4, %rcx                /* those that go on the stack */
        jbe     2f
        lea     (, %rcx, 8), %rax
        sub     %rax, %rsp
        and     $-16, %rsp
1:      mov     3 * 8(%rdx, %rcx, 8), %rax
        mov     %rax, -8(%rsp, %rcx, 8)
        dec     %rcx
        jnz     1b
2:      mov     24(%rdx), %r9
        mov     16(%rdx), %r8
        mov     8(%rdx), %rcx
        mov     (%rdx), %rdx
        call    *%r11
        leave
        .cfi_def_cfa %rsp, 8
        .cfi_restore %rbp
        ret
        .cfi_endproc
        .size   arch_call_with_words, . - arch_call_with_words

        .globl  arch_relay_signal
        .hidden arch_relay_signal
        .type   arch_relay_signal, @function
arch_relay_signal:
        .cfi_startproc
        _CET_ENDBR
        mov     %rsp, %rcx
        push    %rdi
        .cfi_adjust_cfa_offset 8
        push    %rsi
        .cfi_adjust_cfa_offset 8
        push    %rdx
        .cfi_adjust_cfa_offset 8
        call    relay_prepare           /* the handler in rax, the shift in rdx */
        mov     %rdx, %rcx
        pop     %rdx
        .cfi_adjust_cfa_offset -8
        pop     %rsi
        .cfi_adjust_cfa_offset -8
        pop     %rdi
        .cfi_adjust_cfa_offset -8
        test    %rax, %rax
        jz      1f
        add     %rcx, %rsi
        add     %rcx, %rdx
        add     %rcx, %rsp
        jmp     *%rax
1:      ret
        .cfi_endproc
        .size   arch_relay_signal, . - arch_relay_signal

        .macro  detour name
        .globl  hook_\name
        .hidden hook_\name
        .type   hook_\name, @function
hook_\name:
        .cfi_startproc
        _CET_ENDBR
        .irp    register, rax, rdi, rsi, rdx, rcx, r8, r9
        push    %\register
        .cfi_adjust_cfa_offset 8
        .endr
        mov     7 * 8(%rsp), %rdx
        call    detour_\name            /* the next function in rax, the result in rdx */
        mov     %rax, %r11
        mov     %rdx, %r10
        .irp    register, r9, r8, rcx, rdx, rsi, rdi, rax
        pop     %\register
        .cfi_adjust_cfa_offset -8
        .endr
        test    %r11, %r11
        jz      1f
        jmp     *%r11
1:      mov     %r10, %rax
        ret
        .cfi_endproc
        .size   hook_\name, . - hook_\name
        .endm

#define DETOUR(name) detour name;
        DETOURS(DETOUR)

        .section .note.GNU-stack, "", @progbits
