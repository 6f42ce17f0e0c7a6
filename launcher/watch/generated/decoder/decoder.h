/* The frames of generated functions that have no unwind table, as Numba's. This folder is a library
 * of its own, so that only a job with such code loads Capstone. */
#pragma once

#include "symbolize/stack_heights.h"

#define DECODER_LIBRARY "libprun-decoder.so"
#define DECODER_SYMBOL "prun_stack_heights"

/* For the machine code of one function of x86-64. */
typedef stack_heights frame_decoder(const unsigned char *bytes, uint64_t address, size_t size);
