/* Runs in the signal handler. arch.h has the contracts. */
#include "sampler/hooks/table.h"

        .macro  begin name
        .globl  \name
        .hidden \name
        .type   \name, %function
        .balign 4
\name:
        .cfi_startproc
        hint    34                      /* bti c */
        .endm

        .macro  finish name
        .cfi_endproc
        .size   \name, . - \name
        .endm

        .macro  open_frame
        stp     x29, x30, [sp, -16]!
        .cfi_def_cfa_offset 16
        .cfi_offset x29, -16
        .cfi_offset x30, -8
        mov     x29, sp
        .cfi_def_cfa_register x29
        .endm

        .macro  close_frame
        mov     sp, x29
        ldp     x29, x30, [sp], 16
        .cfi_def_cfa sp, 0
        .cfi_restore x29
        .cfi_restore x30
        .endm

        .text

        begin   arch_call_on_stack
        open_frame
        mov     sp, x0
        mov     x16, x1
        mov     x0, x2
        mov     x1, x3
        blr     x16
        close_frame
        ret
        finish  arch_call_on_stack

        begin   arch_call_with_words
        open_frame
        mov     x16, x4
        subs    x3, x3, 6               /* those that go on the stack */
        b.ls    2f
        sub     x9, sp, x3, lsl 3
        and     sp, x9, -16
        add     x9, x2, 6 * 8
1:      subs    x3, x3, 1
        ldr     x10, [x9, x3, lsl 3]
        str     x10, [sp, x3, lsl 3]
        b.ne    1b
2:      ldp     x6, x7, [x2, 32]
        ldp     x4, x5, [x2, 16]
        ldp     x2, x3, [x2]
        blr     x16
        close_frame
        ret
        finish  arch_call_with_words

        begin   arch_relay_signal
        mov     x3, sp
        open_frame
        stp     x1, x2, [sp, -32]!
        str     x0, [sp, 16]
        bl      relay_prepare
        mov     x16, x0                 /* the handler */
        mov     x9, x1                  /* the shift */
        ldp     x1, x2, [sp]
        ldr     x0, [sp, 16]
        close_frame
        cbz     x16, 1f
        add     x1, x1, x9
        add     x2, x2, x9
        add     x29, x29, x9            /* the kernel's frame record moved with the frame */
        add     sp, sp, x9
        br      x16
1:      ret
        finish  arch_relay_signal

        .macro  detour name
        begin   hook_\name
        open_frame
        stp     x0, x1, [sp, -64]!
        stp     x2, x3, [sp, 16]
        stp     x4, x5, [sp, 32]
        stp     x6, x7, [sp, 48]
        mov     x2, x30
        bl      detour_\name
        mov     x16, x0                 /* the next function */
        mov     x9, x1                  /* the result */
        ldp     x0, x1, [sp]
        ldp     x2, x3, [sp, 16]
        ldp     x4, x5, [sp, 32]
        ldp     x6, x7, [sp, 48]
        close_frame
        cbz     x16, 1f
        br      x16
1:      mov     x0, x9
        ret
        finish  hook_\name
        .endm

#define DETOUR(name) detour name;
        DETOURS(DETOUR)

        .section .note.GNU-stack, "", %progbits
