/* Variable arguments cannot be passed on, but the saved registers make a va_list as each CPU's ABI
 * lays it out. Both ABIs pass that by its address. */
#pragma once

#include "sampler/calls/wrappers.h"

/* Calls the form of a variadic function that takes a va_list behind its `named` arguments. */
static inline long call_twin(void *twin, struct wrapped_call *call, int named)
{
#if defined(__x86_64__)
    struct {
        unsigned register_offset, vector_offset;
        uintptr_t stack;
        void *registers;
    } rest = {named * sizeof(long), sizeof call->registers, call->caller.sp, call->registers};
#else
    struct {
        uintptr_t stack;
        void *registers_end, *vectors_end;
        int register_offset, vector_offset;
    } rest = {call->caller.sp, call->registers + ARGUMENT_REGISTERS, &call->vector_registers + 1,
              (named - ARGUMENT_REGISTERS) * (int)sizeof(long),
              -(int)sizeof call->vector_registers};
#endif
    long arguments[6] = {call->registers[0], call->registers[1], call->registers[2]};
    arguments[named] = (long)&rest;
    return call_with_six_words(twin, arguments);
}
