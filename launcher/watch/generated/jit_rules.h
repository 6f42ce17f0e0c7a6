/* Turns the unwind table of generated code into the walker's rules. */
#pragma once

#include <elfutils/libdw.h>

#include "symbolize/spans.h"

/* A span's value is the bits of a struct rule. Frames that no rule can describe get none. The
 * machine code of a function among `symbols` that has no table is read in its place. */
span_list jit_rules_read(Elf *elf, const span_list *symbols);
