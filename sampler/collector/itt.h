/* ITT's protocol between a program and the tool that INTEL_LIBITTNOTIFY64 names. */
#pragma once

#include <pthread.h>
#include <stdint.h>

#include "sampler/collector/handles.h"

struct itt_id {
    uint64_t words[3];
};

/* A list of these ends in a NULL name. */
struct itt_function {
    const char *name;
    void **slot;
    void *before_start;
    void *without_tool;
    int group;
};

/* Each module that uses ITT has one. */
struct itt_global {
    unsigned char magic[8];
    unsigned long version[3];
    long is_initialized;
    long has_lock;
    long counter;
    pthread_mutex_t lock;
    void *library;
    void *error_handler;
    const char **paths;
    struct itt_function *functions;
    struct itt_global *next;
    void *threads;
    struct itt_domain *domains;
    void *later_fields[8];
};
