/* Capstone 4 knows none of SVE. The kind of work is in the bits that name an encoding's group. */
#pragma once

#include "symbolize/instructions.h"

/* Returns false if the instruction is not SVE's. */
bool sve_read(uint32_t word, struct instruction *out);
