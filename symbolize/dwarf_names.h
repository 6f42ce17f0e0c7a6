/* What a function's DWARF entry says about it. The caller frees each result. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

/* Moves from an inlined or compiled copy of a function to its definition, or from there to its
 * declaration. Returns false if there is no such entry. */
bool dwarf_follow(Dwarf_Die *entry);

/* gcc nests an outlined OpenMP region in the function that it came from. For such a region this is
 * that function; else `function` itself. */
Dwarf_Die dwarf_source_function(Dwarf_Die *function);

/* The same for a function and its inlined copies. NULL if it has none. Lambdas and other
 * twins that DWARF gives one name are numbered: "main::{lambda#2}::operator()". */
char *dwarf_function_name(Dwarf_Die *function);
/* Whether the function's symbol demangles to that name, or to a public alias of it. */
bool dwarf_name_is_symbols(Dwarf_Die *function);

/* The entry that has the function's file and line: for a lambda, that is its class. */
Dwarf_Die dwarf_definition_of(Dwarf_Die *function);

/* The file that was compiled, if the function is a template's instance for a type that is private
 * to that file: another file's instance can have the same name and line. Else NULL. */
char *dwarf_private_unit(Dwarf_Die *function, const char *name);

/* The absolute path that a DW_AT_*_file attribute refers to, or NULL. */
char *dwarf_file_of(Dwarf_Die *entry, unsigned attribute);
/* The same as the line table has it. This one is libdw's own, and is not freed. */
const char *dwarf_relative_file_of(Dwarf_Die *entry, unsigned attribute);
char *dwarf_absolute_path(Dwarf_Die *unit, const char *path);
unsigned dwarf_number_of(Dwarf_Die *entry, unsigned attribute);
