/* C++ symbols, demangled by libstdc++ in bounded time and memory. Any thread may ask. */
#pragma once

/* The allocated name, without a template's return type. NULL if the symbol is none of C++'s, if it
 * is over libstdc++'s limit of 1024 bytes, or if its name is longer than LONGEST_NAME. */
char *demangle_cpp(const char *symbol);
