/* From linkers' names to the programmer's. The caller frees each result. */
#pragma once

#include <stddef.h>

/* No name is longer. One that would be loses its arguments, and gets a hash of them instead:
 * "solve<...>(#5f0c19ab)". */
enum { LONGEST_NAME = 16384 };

/* Demangles C++, Rust and Fortran module procedures. Copies that a compiler made of a function,
 * and its outlined OpenMP regions, get the function's own name. */
char *demangle(const char *symbol);

/* How much of a symbol is left without its version, and without the suffix of such a copy. */
size_t symbol_stem_length(const char *symbol);

/* Takes a name of any length over, and gives one of at most LONGEST_NAME. */
char *name_within_limit(char *name);

/* For tables: without parameters, template arguments and anonymous namespaces. */
char *shorten_name(const char *name);
