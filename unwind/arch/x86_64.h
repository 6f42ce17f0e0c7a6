#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#define ARCH_HAS_LINK_REGISTER 0
#define ARCH_SIGNS_RETURN_ADDRESSES 0
#define ARCH_POINTER_RELOCATION R_X86_64_64
#define ARCH_IN_SECCOMP AUDIT_ARCH_X86_64

enum {
    REGISTER_SAVED_SP = 3, /* where hand-written code keeps sp while it aligns the stack */
    REGISTER_FP = 6,
    REGISTER_SP = 7,
    REGISTER_PC = 16,
    REGISTER_LINK = REGISTER_PC, /* DWARF's column for the return address */
    REGISTER_COUNT = 17,
    CALLEE_SAVED_REGISTERS = 1 << 3 | 1 << 6 | 0xf << 12,
    ARGUMENT_REGISTERS = 6,
    RED_ZONE_BYTES = 128,
    SMALLEST_PAGE = 4096,
    CALL_MAX_BYTES = 8,
    PROLOGUE_BYTES = 64,
    ASSEMBLY_PROLOGUE_BYTES = 128,
    SIGNAL_FRAME_ALIGNMENT = 64,     /* the saved vector state needs it */
    SIGNAL_FRAME_CONTEXT_OFFSET = 8, /* behind the return address */
    ARCH_PERF_REGISTER_COUNT = 17,
};

/* rax to rip, and r8 to r15, in <asm/perf_regs.h>'s numbering. */
#define ARCH_PERF_REGISTERS UINT64_C(0xff01ff)

static inline bool arch_relocation_binds_function(unsigned type)
{
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
}

static inline uintptr_t arch_plain_return_address(uintptr_t address)
{
    return address;
}

static inline uint64_t arch_time_counter(void)
{
    return __builtin_ia32_rdtsc();
}

/* A `struct frame` for the caller of the function that this stands in. */
#define ARCH_CALLER_FRAME()                                                                      \
    {                                                                                            \
        (uintptr_t) __builtin_return_address(0) - 1, (uintptr_t)__builtin_frame_address(0) + 16, \
            *(uintptr_t *)__builtin_frame_address(0), true                                       \
    }

static inline __attribute__((always_inline)) uintptr_t arch_own_sp(void)
{
    uintptr_t sp;
    __asm__ volatile("mov %%rsp, %0" : "=r"(sp));
    return sp;
}

static inline uintptr_t arch_saved_sp(const void *jump_buffer)
{
    uint64_t word = ((const uint64_t *)jump_buffer)[6];
    return word >> 17 | word << 47;
}

static inline uintptr_t arch_interrupted_pc(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RIP];
}

static inline uintptr_t arch_interrupted_sp(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RSP];
}
