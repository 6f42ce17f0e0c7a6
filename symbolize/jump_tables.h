/* Where a switch's indirect jump can lead, from the tables that gcc and clang make. */
#pragma once

#include "symbolize/instructions.h"

typedef ARRAY(uint32_t) number_list;

/* Appends the indexes in `code` of the jump's targets. It adds none for any other indirect jump. */
void jump_table_read(number_list *targets, Elf *elf, const instruction_list *code,
                     const struct instruction *jump);
