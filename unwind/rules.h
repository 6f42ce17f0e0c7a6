/* Asks libunwind how to step out of one frame. It is used through its remote interface, with our
 * own module table and memory, so it never asks the loader anything and never faults.
 * Runs in the signal handler: libunwind's only lock and memory pool are private to its copy. */
#pragma once

#include "unwind/arch/arch.h"
#include "unwind/code_map.h"

enum rule_kind {
    RULE_UNKNOWN, /* could not be learned just now */
    RULE_FROM_SP, /* the caller's sp is this frame's sp plus frame_size */
    RULE_FROM_FP, /* likewise from the frame pointer */
    RULE_ROOT,
    RULE_UNUSUAL, /* needs rules_step() */
    RULE_NO_TABLE,
    /* No table either, but the prologue suggests a frame: see rule_from_prologue(). */
    RULE_LIKELY_FROM_SP,
    RULE_LIKELY_FROM_SAVED_SP,
};

/* How to leave the frame at one address. */
struct rule {
#if ARCH_HAS_LINK_REGISTER
    uint16_t frame_size;
    int16_t saved_pc;
#else
    uint32_t frame_size;
#endif
    int16_t saved_fp; /* where the caller's frame pointer is, from its sp; 0: not changed */
    uint16_t kind : 3;
    uint16_t range : 13; /* an index into the code map */
};

/* Where the return address is, from the caller's sp; 0: in the link register. */
static inline int rule_saved_pc(struct rule rule)
{
#if ARCH_HAS_LINK_REGISTER
    return rule.saved_pc;
#else
    (void)rule;
    return -(int)sizeof(uint64_t);
#endif
}

/* RULE_UNUSUAL if a rule cannot hold these numbers. */
static inline struct rule rule_make(enum rule_kind kind, uint64_t frame_size, int64_t saved_fp,
                                    int64_t saved_pc)
{
    struct rule rule = {.kind = kind, .frame_size = frame_size, .saved_fp = (int16_t)saved_fp};
#if ARCH_HAS_LINK_REGISTER
    rule.saved_pc = (int16_t)saved_pc;
#endif
    bool fits = rule.frame_size == frame_size && rule.saved_fp == saved_fp &&
                rule_saved_pc(rule) == saved_pc;
    return fits ? rule : (struct rule){.kind = RULE_UNUSUAL};
}

/* Once, before the first sample. */
bool rules_start(void);

struct rule rules_learn(struct memory *memory, const struct code_range *range, uintptr_t address);

/* Replaces `registers` by the caller's, whose pc is then an address inside its instruction. */
bool rules_step(struct memory *memory, const struct code_range *range, struct registers *registers);

/* 0 if the tables do not cover `address`. */
uintptr_t rules_function_start(struct memory *memory, const struct code_range *range,
                               uintptr_t address);

/* A child must not inherit libunwind's lock from a thread that it does not have. */
void rules_before_fork(void);
void rules_after_fork(bool in_child);
