/* What /proc says of a process that may have no sampler. */
#pragma once

#include <sys/types.h>

#include "shm/target.h"

struct process_facts {
    char name[64];
    enum target_kind kind;
    bool is_asleep;
    bool is_closed; /* prun may not look into it */
    bool is_container_runtime;
};

/* False if it has ended. */
bool process_facts_read(pid_t pid, struct process_facts *facts);

/* 0, with errno set, if it has ended or is closed to prun. */
uint64_t process_program_inode(pid_t pid);

enum session_match { SESSION_NONE, SESSION_OURS, SESSION_OTHER };

/* By the environment that it was started with. `ours` may be NULL. */
enum session_match process_session(pid_t pid, const char *ours);

/* Whether it lives on without this System V segment, as after an exec. */
bool process_has_left_segment(pid_t pid, int segment);
