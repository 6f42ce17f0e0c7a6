/* The extent of every function that has an unwind table, which even a stripped file keeps. */
#pragma once

#include <gelf.h>

#include "symbolize/spans.h"

/* Sorted; each value is the address of the function's entry in .eh_frame. Free its items. */
span_list eh_frame_functions(Elf *elf);
