#pragma once

/* The allocated name behind a symbol in either of rustc's schemes, or NULL for any other. */
char *demangle_rust(const char *symbol);
