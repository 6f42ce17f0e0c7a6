/* The outline of a C++ symbol that is too large to demangle. */
#pragma once

/* An allocated symbol for the same function, with one empty argument in place of each list of
 * template arguments, and without parameters. NULL if the symbol is not understood. */
char *cpp_outline(const char *symbol);
