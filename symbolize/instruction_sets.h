/* What instructions.c needs for each processor. */
#pragma once

#include <capstone/capstone.h>

#include "symbolize/instructions.h"

struct instruction_set {
    struct machine machine;
    cs_arch architecture;
    cs_mode mode;
    /* Each fills in an instruction that has only its address. The first is for encodings that
     * Capstone is not asked about, and returns false for all others. The last is for what Capstone
     * does not know, and returns false if it cannot tell the length either. */
    bool (*read_first)(const unsigned char *bytes, size_t size, struct instruction *out);
    void (*translate)(const cs_insn *decoded, struct instruction *out);
    bool (*read_refused)(const unsigned char *bytes, size_t size, struct instruction *out);
};

extern const struct instruction_set x86_64_instructions, aarch64_instructions;

/* Whether `mnemonic` starts with one of these words, which have spaces between. */
bool mnemonic_starts_with(const char *mnemonic, const char *words);
