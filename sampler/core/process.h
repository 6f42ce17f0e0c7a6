/* The sampler's state in one process.
 *
 * The sampler lives in a link-map namespace of its own, with its own copy of libc. So its calls
 * pass through nobody's wrappers and its errno is not the program's. That libc knows nothing of
 * the program's threads or forks: after start-up, call nothing in it that allocates, locks, uses
 * the locale or is a cancellation point. */
#pragma once

#include "shm/injection.h"
#include "unwind/generated_frames.h"
#include "unwind/python/reader.h"

/* Other TLS models can allocate on first use, which a signal handler must not. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define EXPORTED __attribute__((visibility("default")))

struct process {
    struct shm *shm; /* NULL while this process is not profiled */
    struct shm_regions *regions;
    struct shm_trace *trace;     /* NULL without -t */
    struct shm_calls *calls;     /* NULL without -g */
    struct shm_devices *devices; /* NULL without -g gpu */
    unsigned counter_count;
    bool has_python;   /* an interpreter, known or not */
    bool misses_loads; /* so a library that is loaded later gets no wrappers */
    pid_t pid;
    uint32_t image;
    uint32_t program;
    uintptr_t root_sp;
    struct injection injection;
    char name_at_exec[KERNEL_NAME_BYTES];
    char **arguments;
    char ***environment; /* the program's `environ` */
    struct generated_view generated;
    struct code_map map;
    struct rule_cache cache;
    struct python_interpreter python;
    struct python_memo python_memo;
};

extern struct process process;

/* Attaches to the launcher's segment. False if there is none: then nothing has been changed. */
bool process_attach(char *const *environment, bool preload);
/* Starts to sample the calling thread, once the modules are known. */
void process_start(void);
void process_start_after_fork(void);

/* Has the launcher see whether a sampler starts in that process's next program. */
void process_announce_exec(pid_t pid);
void process_withdraw_exec(pid_t pid);

/* False in a child of vfork or of a bare clone, whose memory may still be its parent's. */
bool process_is_current(void);
void process_wake_launcher(void);
