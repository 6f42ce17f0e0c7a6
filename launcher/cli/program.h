/* What the command names, and whether the sampler can get into it. */
#pragma once

#include <stdbool.h>

/* Searches PATH as a shell would. NULL, with errno set, if there is no such program. */
char *program_search(const char *name);
/* The same, but ends prun with the shell's status instead. */
char *program_find(const char *name);

/* For a module that was loaded under prun. */
void program_warn_if_launcher(const char *path);
/* Likewise, of a program that has a service start its work. */
void program_warn_if_client(const char *path);
/* Refuses `prun srun ./app`, with the command that was meant. */
void program_refuse_wrong_order(char **argv, char **command);

enum program_kind {
    PROGRAM_INJECTABLE, /* scripts too */
    PROGRAM_STATIC,     /* or with a loader other than glibc's: sampled from outside */
    PROGRAM_FOREIGN,    /* for another word size or CPU */
    PROGRAM_PRIVILEGED, /* the loader ignores prun's variables, and the kernel its requests */
};

enum program_kind program_inspect(const char *path);
