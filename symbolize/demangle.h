/* From linkers' names to the programmer's. The caller frees each result. */
#pragma once

/* Demangles C++, Rust and Fortran module procedures. Copies that a compiler made of a function,
 * and its outlined OpenMP regions, get the function's own name. */
char *demangle(const char *symbol);

/* For tables: without parameters, template arguments and anonymous namespaces. */
char *shorten_name(const char *name);
