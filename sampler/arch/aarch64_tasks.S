#include "sampler/calls/task_entries.h"

        .text
        .globl  arch_task_entries
        .hidden arch_task_entries
        .type   arch_task_entries, %function
        .balign TASK_ENTRY_BYTES
arch_task_entries:
        .cfi_startproc
        .set    entry, 0
        .rept   TASK_ENTRY_COUNT
        hint    34                      /* bti c */
        mov     w2, entry
        b       openmp_run_task
        nop
        .set    entry, entry + 1
        .endr
        .cfi_endproc
        .size   arch_task_entries, . - arch_task_entries

        .section .note.GNU-stack, "", %progbits
