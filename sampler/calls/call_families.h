/* A wrapped call inside another is the library's own business. The outer call is known by its frame
 * on the stack, so no way of leaving it (longjmp, an exception, cancellation, a switch of context)
 * can leave it open. For that, each family of wrappers calls its originals from a section of its
 * own. */
#pragma once

#include <stdint.h>

#define CALL_FAMILIES(X) X(MPI) X(MPI_IO) X(WAIT) X(IO) X(HEAP)

#define FAMILY_NAME(name) FAMILY_##name,
enum call_family { CALL_FAMILIES(FAMILY_NAME) FAMILY_COUNT };

#define INSIDE(name) (1U << FAMILY_##name)
#define INSIDE_ANY_MPI (INSIDE(MPI) | INSIDE(MPI_IO))

/* Marks the function that calls a family's originals. It must end with KEEP_FRAME(). */
#define CALLS_ORIGINALS_OF(name) __attribute__((noinline, section("prun_inside_" #name)))
#define KEEP_FRAME() __asm__ volatile("")

/* The linker gives each section these bounds. */
#define DECLARE_BOUNDS(name)                                                                 \
    __attribute__((visibility("hidden"))) extern const char family_##name##_start[] __asm__( \
        "__start_prun_inside_" #name),                                                       \
        family_##name##_end[] __asm__("__stop_prun_inside_" #name);
CALL_FAMILIES(DECLARE_BOUNDS)

static inline unsigned call_families_at(uintptr_t pc)
{
#define OR_INSIDE(name)                                                              \
    | (pc >= (uintptr_t)family_##name##_start && pc < (uintptr_t)family_##name##_end \
           ? INSIDE(name)                                                            \
           : 0)
    return 0 CALL_FAMILIES(OR_INSIDE);
}
