/* Files as constants. The Makefile must name each dependency. */
#pragma once

#define EMBED_LABEL(name) ".globl " #name "\n.hidden " #name "\n" #name ":\n"

/* Defines `name` as the text of a file in the source tree. */
#define EMBED_TEXT(name, path)                                                      \
    __asm__(".pushsection .rodata\n" EMBED_LABEL(name) ".incbin \"" path            \
                                                       "\"\n.byte 0\n.popsection"); \
    extern const char name[]

/* Defines `name` and `name`_end as the bounds of a file's bytes. */
#define EMBED_BYTES(name, path)                                                              \
    __asm__(".pushsection .rodata\n" EMBED_LABEL(name) ".incbin \"" path "\"\n" EMBED_LABEL( \
        name##_end) ".popsection");                                                          \
    extern const char name[], name##_end[]
