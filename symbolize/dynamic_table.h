/* The dynamic symbols as the loader finds them, for a file that has no section headers. */
#pragma once

#include <gelf.h>

/* Its memory belongs to the file. */
struct dynamic_table {
    Elf_Data *symbols;
    Elf_Data *names;
    size_t count;
};

struct dynamic_table dynamic_table_read(Elf *elf);
/* NULL if the file is damaged. */
const char *dynamic_table_name(const struct dynamic_table *table, const GElf_Sym *symbol);
