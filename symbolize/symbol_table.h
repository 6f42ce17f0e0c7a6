/* A file's function symbols by address. An address has a name only if it lies inside the symbol. */
#pragma once

#include <gelf.h>

#include "symbolize/spans.h"

struct symbol {
    const char *name; /* lives as long as the Elf */
    uint64_t start;
    uint64_t end;
    unsigned binding;
    const char *file;     /* a local symbol's source file, without its folder; else NULL */
    unsigned file_number; /* differs for two files of one name; 0 without a file */
    bool is_public_name;  /* of an IFUNC, given to one of its implementations */
    bool is_stub;         /* a PLT entry that leads to `name` */
    bool is_open_ended;   /* it has no size, and ends where the next function starts */
    bool is_label; /* it has no type, so a function at the same address has the better name */
};

struct symbol_table {
    ARRAY(struct symbol) symbols;
    struct stubs *stubs;
    span_list spans;
    const char *last_file; /* while it is read */
    unsigned file_count;
};

/* `functions` is from eh_frame_functions(). */
struct symbol_table symbol_table_read(Elf *elf, const span_list *functions);
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);
void symbol_table_free(struct symbol_table *table);
