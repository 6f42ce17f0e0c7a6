/* All that depends on the CPU. A port supplies these names in a header, a .c file and two .S files
 * called after `uname -m`. Everything here may run in the signal handler. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__)
#include "unwind/arch/x86_64.h"
#elif defined(__aarch64__)
#include "unwind/arch/aarch64.h"
#else
#error "prun has no port to this CPU: see unwind/arch/arch.h"
#endif

/* Indexed by libunwind's register numbers. */
struct registers {
    uint64_t value[REGISTER_COUNT];
    uint64_t known; /* a bit for each */
};

#define REGISTER_BIT(number) (UINT64_C(1) << (number))
#define ALL_REGISTERS (REGISTER_BIT(REGISTER_COUNT) - 1)

void arch_registers_from_signal(const ucontext_t *context, struct registers *registers);
/* `values` are those of ARCH_PERF_REGISTERS, in perf's order. */
void arch_registers_from_perf(const uint64_t *values, struct registers *registers);

enum call_kind { CALL_NONE, CALL_DIRECT, CALL_INDIRECT };
/* Decodes the call, if any, that ends the CALL_MAX_BYTES before `return_address`. */
enum call_kind arch_call_before(const unsigned char *bytes, uintptr_t return_address,
                                uintptr_t *target);
/* Whether the PROLOGUE_BYTES at `code` are a stub that only jumps on, as in a PLT. */
bool arch_is_stub(const unsigned char *code);
/* How much the function that starts with these PROLOGUE_BYTES reserves for its variables. */
size_t arch_locals_size(const unsigned char *code);

struct assembly_frame {
    uint32_t size; /* with the return address, if a call pushes that */
    int16_t saved_fp;
    bool moves_sp; /* and keeps the old one in REGISTER_SAVED_SP */
};

/* Whether the ASSEMBLY_PROLOGUE_BYTES at `code` start a function the way OpenBLAS's kernels do. */
bool arch_read_assembly_prologue(const unsigned char *code, struct assembly_frame *frame);

enum { FRAME_MARK_BYTES = 4, FRAME_EDGE_BYTES = 32 };

enum frame_mark { FRAME_UNMARKED, FRAME_OPENS, FRAME_CLOSES };
/* Whether the FRAME_MARK_BYTES at `code`, which lie at `address`, set up a frame pointer or leave
 * its frame. */
enum frame_mark arch_frame_mark(const unsigned char *code, uintptr_t address);

/* The numbers are those of a struct rule. */
struct frame_edge {
    uint32_t size;
    int64_t saved_fp;
    int64_t saved_pc;
};

/* These read FRAME_EDGE_BYTES on either side of `code`, which is an instruction's start. The first
 * tells whether its function is just beginning, or on its way out, so that its frame shows. */
bool arch_read_frame_edge(const unsigned char *code, struct frame_edge *edge);
/* Whether it is in one of the trampolines that python -X perf puts before each function. */
bool arch_is_in_trampoline(const unsigned char *code);

#if ARCH_HAS_LINK_REGISTER
/* Whether the middle of the SIGNAL_RETURN_BYTES at `code` is in the trampoline that handlers return
 * to, which has no unwind table. */
bool arch_is_signal_return(const unsigned char *code);
/* Where the stub that lies at `address` finds its target. */
uintptr_t arch_stub_slot(const unsigned char *code, uintptr_t address);
#endif

/* The CPU's header also has arch_time_counter(), arch_own_sp(), and arch_saved_sp(), which reads
 * the stack pointer in one of glibc's jump buffers but leaves it XORed with the process's secret.
 */

/* The system call that a signal's context stands in. */
uint64_t arch_call_argument(const ucontext_t *context, int position);
/* Its number, if the kernel has set it up to be made again; else -1. */
long arch_restarting_call(const ucontext_t *context);
void arch_interrupt_call(ucontext_t *context);
/* Whether the context stands right behind a system call. */
bool arch_call_has_ended(const ucontext_t *context);

/* Mends the pointers inside a signal frame that was copied `shift` bytes away. */
void arch_signal_frame_moved(ucontext_t *context, intptr_t shift);
/* The same for a context that is about to enter a handler, whose frame has moved. */
void arch_handler_entry_moved(ucontext_t *context, intptr_t shift);

/* In the .S file, which only the sampler links. */
void arch_call_on_stack(void *top, void (*function)(void *, void *), void *first, void *second);
/* Calls `function` with `first`, `second` and `count` more arguments. `words` has room for as many
 * as fill the ARGUMENT_REGISTERS, whatever the count. */
void arch_call_with_words(void *first, void *second, void *const *words, size_t count,
                          void (*function)(void));

/* A signal handler that asks relay_prepare() where to go on, and jumps there with the stack
 * pointer and both arguments moved by `shift`. */
void arch_relay_signal(int number, siginfo_t *info, void *context);

struct relay {
    void (*handler)(int, siginfo_t *, void *); /* NULL: just return */
    intptr_t shift;
};

struct relay relay_prepare(int number, siginfo_t *info, ucontext_t *context, char *frame);
