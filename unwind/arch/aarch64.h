#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#define ARCH_HAS_LINK_REGISTER 1
#define ARCH_SIGNS_RETURN_ADDRESSES 1
#define ARCH_POINTER_RELOCATION R_AARCH64_ABS64
#define ARCH_IN_SECCOMP AUDIT_ARCH_AARCH64

enum {
    REGISTER_SAVED_SP = 29, /* where hand-written code keeps sp while it aligns the stack */
    REGISTER_FP = 29,
    REGISTER_LINK = 30,
    REGISTER_SP = 31,
    REGISTER_PC = 32,
    REGISTER_COUNT = 33,
    CALLEE_SAVED_REGISTERS = 0x7ff << 19,
    ARGUMENT_REGISTERS = 8,
    RED_ZONE_BYTES = 0,
    SMALLEST_PAGE = 4096,
    CALL_MAX_BYTES = 4,
    PROLOGUE_BYTES = 64,
    ASSEMBLY_PROLOGUE_BYTES = 8,
    SIGNAL_RETURN_BYTES = 12,
    SIGNAL_FRAME_ALIGNMENT = 16,
    SIGNAL_FRAME_CONTEXT_OFFSET = 128, /* behind the siginfo_t */
    ARCH_PERF_REGISTER_COUNT = 33,
};

/* x0 to x30, sp and pc, in <asm/perf_regs.h>'s numbering. */
#define ARCH_PERF_REGISTERS UINT64_C(0x1ffffffff)

static inline bool arch_relocation_binds_function(unsigned type)
{
    return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
}

/* Takes off the signature of -mbranch-protection. */
static inline uintptr_t arch_plain_return_address(uintptr_t address)
{
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7" : "+r"(link)); /* xpaclri, which older processors skip */
    return link;
}

/* The frame record may lie anywhere in the frame, so only the compiler knows the caller's sp. */
#ifdef __clang__
#define ARCH_CALLER_SP() __builtin_sponentry()
#else
#define ARCH_CALLER_SP() __builtin_dwarf_cfa()
#endif

/* A `struct frame` for the caller of the function that this stands in. */
#define ARCH_CALLER_FRAME()                                                             \
    {                                                                                   \
        arch_plain_return_address((uintptr_t)__builtin_return_address(0)) - 1,          \
            (uintptr_t)ARCH_CALLER_SP(), *(uintptr_t *)__builtin_frame_address(0), true \
    }

static inline uint64_t arch_time_counter(void)
{
    uint64_t count;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(count));
    return count;
}

static inline __attribute__((always_inline)) uintptr_t arch_own_sp(void)
{
    uintptr_t sp;
    __asm__ volatile("mov %0, sp" : "=r"(sp));
    return sp;
}

static inline uintptr_t arch_saved_sp(const void *jump_buffer)
{
    return ((const uint64_t *)jump_buffer)[13];
}

static inline uintptr_t arch_interrupted_pc(const ucontext_t *context)
{
    return context->uc_mcontext.pc;
}

static inline uintptr_t arch_interrupted_sp(const ucontext_t *context)
{
    return context->uc_mcontext.sp;
}
