/* How libraries in the program's namespace reach the sampler's regions: getenv(BRIDGE_VARIABLE),
 * which no environment can hold, gives a `struct bridge` under prun and NULL otherwise. Programs
 * keep the libprun that they were linked with, so these structures only ever grow at the end. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/vocabulary.h"

#define BRIDGE_VARIABLE "=prun bridge"

struct region_mark {
    enum region_api api;
    enum region_kind kind;
    const char *name; /* need not end in a NUL. NULL at an end means the innermost */
    size_t length;
    uint64_t number;  /* a numbered region's id, or a function's address */
    uintptr_t domain; /* begins and ends nest only within one API and domain */
};

enum recording_request { RECORDING_ASK, RECORDING_OFF, RECORDING_ON };

/* Sends regions on to other tools. */
struct forwarder {
    /* A handle that lasts, or NULL for a region that is not to be sent. */
    void *(*prepare)(const char *name, const void *function);
    void (*begin)(void *handle);
    void (*end)(void *handle);
};

struct bridge {
    void (*begin)(const struct region_mark *mark);
    /* False if no such region is open. */
    bool (*end)(const struct region_mark *mark);
    /* A whole range that need not nest, from `begin_ns` on CLOCK_MONOTONIC until now. */
    void (*span)(const struct region_mark *mark, int64_t begin_ns);
    /* Returns whether recording was on. */
    bool (*record)(enum recording_request request, bool whole_process);
    /* Returns the size of the saved profile. */
    uint64_t (*save)(void);

    unsigned forward_targets; /* a bit for each enum region_api */
    const char *forward_names;
    void (*set_forwarder)(const struct forwarder *forwarder, unsigned absent_targets);
};
