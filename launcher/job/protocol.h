/* What prun's two processes tell each other. The supervisor stands for the program, and needs only
 * libc. The recorder does all the measuring and writing, so its death or stall costs only the
 * profile. Both come from one build: this is no interface. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

#define RECORDER_PROGRAM "prun-recorder"

/* The recorder starts with the socket as its stderr too, so that its loader's complaints reach the
 * supervisor. The job's stderr is beside it. */
enum { RECORDER_SOCKET = 3, RECORDER_STDERR = 4 };

/* The recorder's arguments. Empty ones stand for NULL. prun's own command line follows. */
enum recorder_argument {
    ARGUMENT_PROGRAM = 1,
    ARGUMENT_LAUNCHER,
    ARGUMENT_RANK,
    ARGUMENT_SIZE,
    ARGUMENT_TAKES_FREE_RANK,
    ARGUMENT_JOB_ID,
    ARGUMENT_JOB_IDENTITY,
    ARGUMENT_JOB_WARNING,
    ARGUMENT_COMMAND_LINE,
};

/* The program's first process. */
struct child {
    pid_t pid;
    bool ended;
    int status; /* as from wait() */
    struct rusage usage;
    int64_t end_ns;
};

/* With the children that it waited for; 0 until it has ended. */
static inline int64_t child_cpu_ns(const struct child *child)
{
    const struct timeval *user = &child->usage.ru_utime, *kernel = &child->usage.ru_stime;
    return ((user->tv_sec + kernel->tv_sec) * INT64_C(1000000) + user->tv_usec + kernel->tv_usec) *
           1000;
}

/* To the recorder. A program that has ended stays unreaped until the recorder is done, so that the
 * kernel keeps its accounts. */
struct order {
    enum { ORDER_STARTED, ORDER_SAVE, ORDER_ENDED } kind;
    struct child child;
};

/* To the supervisor. The kinds are no text, which tells them from the loader's complaints. */
struct answer {
    enum answer_kind {
        ANSWER_NONE,
        ANSWER_READY,    /* with the value of PRUN_SESSION; empty if no sampler is to be loaded */
        ANSWER_DECLINED, /* after a warning: the program is to run unprofiled */
        ANSWER_WRITTEN,  /* after the last save; with the folder's name if this rank speaks */
        ANSWER_FAILED,   /* with the reason */
    } kind;
    char text[PATH_MAX];
};
