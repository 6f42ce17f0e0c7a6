/* What machine_code.c must know of an instruction set. Every build has all of them, so that a
 * report can be made on another kind of machine. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct code {
    const unsigned char *bytes;
    size_t size;
    uint64_t address;
};

struct stub {
    uint64_t start;
    uint64_t end;
    uint64_t slot; /* in the global offset table */
};

/* Each function gives zeros if the code at offset `at` is something else. */
struct decoder {
    unsigned machine;
    unsigned jump_slot_relocation;
    unsigned data_slot_relocation;
    size_t call_bytes;
    uint64_t (*loaded_address)(struct code code, size_t at);
    /* `entry_size` is the section's, and may be 0. */
    struct stub (*stub)(struct code section, size_t at, size_t entry_size);
    uint64_t (*call_target)(struct code call);
    /* A constant that is made the first argument of a call right behind. May be NULL. */
    uint64_t (*first_argument)(struct code code, size_t at);
};

extern const struct decoder x86_64_decoder, aarch64_decoder;
