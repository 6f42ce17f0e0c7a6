/* Names that only a file's machine code can give. Files for other processors get none. */
#pragma once

#include "symbolize/symbol_table.h"

enum { LONGEST_ENTRY_CODE = 64 };

/* An IFUNC's resolver loads the address of each implementation; a stripped libc names none. */
void machine_code_add_ifunc_targets(struct symbol_table *table, Elf *elf,
                                    const span_list *functions, struct symbol resolver);

/* Where main starts, which glibc's entry code passes to __libc_start_main; or 0. */
uint64_t machine_code_main(Elf *elf, const span_list *functions);

/* The target of the direct call whose last byte is at `address`, or 0. */
uint64_t machine_code_call_target(Elf *elf, uint64_t address);
