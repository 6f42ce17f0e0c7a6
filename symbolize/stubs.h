/* The stubs through which a module calls imported functions. They have no symbols, and a large
 * library has thousands, so each is decoded when it is first asked for. */
#pragma once

#include "symbolize/symbol_table.h"

struct stubs *stubs_open(Elf *elf);
/* NULL if the address is in none. The symbol lasts as long as `stubs`, which may be NULL. */
const struct symbol *stubs_find(struct stubs *stubs, uint64_t address);
void stubs_close(struct stubs *stubs);
