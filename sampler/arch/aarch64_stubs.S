/* The CPU's part of the preload library's stubs. */

        .macro  jump_through stub
        hint    34                      /* bti c */
        adrp    x17, \stub
        add     x17, x17, :lo12:\stub
        ldr     x16, [x17]
        cbz     x16, resolve
        br      x16
        .endm

#include "sampler/shim/stubs.inc"

        .text
        .type   resolve, %function
resolve:
        .cfi_startproc
        stp     x29, x30, [sp, -80]!
        .cfi_def_cfa_offset 80
        .cfi_offset x29, -80
        .cfi_offset x30, -72
        mov     x29, sp
        stp     x0, x1, [sp, 16]
        stp     x2, x3, [sp, 32]
        stp     x4, x5, [sp, 48]
        stp     x6, x7, [sp, 64]
        mov     x0, x17
        bl      preload_resolve
        mov     x16, x0
        ldp     x0, x1, [sp, 16]
        ldp     x2, x3, [sp, 32]
        ldp     x4, x5, [sp, 48]
        ldp     x6, x7, [sp, 64]
        ldp     x29, x30, [sp], 80
        .cfi_def_cfa_offset 0
        .cfi_restore x29
        .cfi_restore x30
        br      x16
        .cfi_endproc
        .size   resolve, . - resolve

        .section .note.GNU-stack, "", %progbits
