#include "sampler/calls/binding_entries.h"

#define FRAME_BYTES (16 + WRAPPED_CALL_BYTES)

        .text
        .globl  arch_binding_entries
        .hidden arch_binding_entries
        .type   arch_binding_entries, %function
        .balign BINDING_ENTRY_BYTES
arch_binding_entries:
        .cfi_startproc
        .set    entry, 0
        .rept   BINDING_COUNT
        hint    34                      /* bti c */
        mov     w17, entry
        b       save_arguments
        nop
        .set    entry, entry + 1
        .endr
        .cfi_endproc
        .size   arch_binding_entries, . - arch_binding_entries

        .type   save_arguments, %function
save_arguments:
        .cfi_startproc
        stp     x29, x30, [sp, -FRAME_BYTES]!
        .cfi_def_cfa_offset FRAME_BYTES
        .cfi_offset x29, -FRAME_BYTES
        .cfi_offset x30, -FRAME_BYTES + 8
        stp     x0, x1, [sp, 16]
        stp     x2, x3, [sp, 32]
        stp     x4, x5, [sp, 48]
        stp     x6, x7, [sp, 64]
        stp     q0, q1, [sp, 80]
        stp     q2, q3, [sp, 112]
        stp     q4, q5, [sp, 144]
        stp     q6, q7, [sp, 176]
        add     x0, sp, 16
        mov     w1, w17
        mov     x2, x30
        add     x3, sp, FRAME_BYTES
        mov     x4, x29
        mov     x29, sp
        bl      binding_enter
        ldp     x29, x30, [sp], FRAME_BYTES
        .cfi_def_cfa_offset 0
        .cfi_restore x29
        .cfi_restore x30
        ret
        .cfi_endproc
        .size   save_arguments, . - save_arguments

        .section .note.GNU-stack, "", %progbits
