#pragma once

/* Defines `name` as the text of a file in the source tree. The Makefile must name the dependency.
 */
#define EMBED_TEXT(name, path)                                                  \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name \
            ":\n.incbin \"" path "\"\n.byte 0\n.popsection");                   \
    extern const char name[]
