/* The preload library's exported symbols: each jumps through its `struct preload_stub`. The file
 * that includes this one defines the CPU's macro `jump_through LABEL`. */
#include "sampler/hooks/table.h"

        .macro  stub label, name, is_old
        .section .rodata.str1.1, "aMS", %progbits, 1
.Lname_\label:
        .string "\name"
        .data
.Lstub_\label:
        .quad   0, .Lname_\label, \is_old
        .text
        .globl  \label
        .type   \label, %function
        .balign 4
\label:
        .cfi_startproc
        jump_through .Lstub_\label
        .cfi_endproc
        .size   \label, . - \label
        .endm

        .macro  give_version label, name, at, version
        .set    .Lhas_\label, 1
        .symver \label, \name\at\version
        .endm

        .macro  current_stub name
        .ifdef  .Lhas_versioned_\name
        stub    versioned_\name, \name, 0
        .else
        stub    \name, \name, 0
        .endif
        .endm

#define DEFAULT_VERSION(name, version) give_version versioned_##name, name, "@@", version;
#define HIDDEN_VERSION(name, version) give_version versioned_##name, name, "@", version;
#define STUB(name, ...) current_stub name;
#define OLD_STUB(name, ...)                                         \
        give_version versioned_old_##name, name, "@", FIRST_VERSION; \
        stub versioned_old_##name, name, 1;

        OLD_HOOKS(DEFAULT_VERSION)
        YOUNG_HOOKS(HIDDEN_VERSION)

        .data
        .balign 8
        .globl  preload_stubs
        .hidden preload_stubs
preload_stubs:
        HOOKS(STUB)
        HOOK_ALIASES(STUB)
        OLD_HOOKS(OLD_STUB)
