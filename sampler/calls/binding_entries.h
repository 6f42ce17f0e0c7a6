/* For C and assembly. A wrapped function's symbol leads to one of these entries. It saves the
 * argument registers in a struct wrapped_call, and calls binding_enter() with its own number. */
#pragma once

#define BINDING_COUNT 8192
#define BINDING_ENTRY_BYTES 16
#define WRAPPED_CALL_BYTES 240

#ifndef __ASSEMBLER__
#include <stdint.h>

extern const char arch_binding_entries[BINDING_COUNT][BINDING_ENTRY_BYTES];

struct wrapped_call;
long binding_enter(struct wrapped_call *call, unsigned number, uintptr_t return_address,
                   uintptr_t sp, uintptr_t fp);
#endif
