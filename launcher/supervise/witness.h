/* A signal does not say whether it was sent to prun alone or to its whole group or step. So a
 * third process stands beside prun and the program: what reached the witness reached the program.
 * It also does what prun cannot while prun is stopped or dead. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct witness {
    pid_t pid; /* -1 if there is none */
    int socket;
    int timer; /* tells it that prun is overdue, and so perhaps stopped */
    int64_t rests_until_ns;
};

/* All signals must be blocked. The witness closes the descriptor `unwanted`, and blanks its copy
 * of `argv` to escape `pkill -f prun`. */
struct witness witness_start(pid_t program, int unwanted, char **argv);
void witness_stop(struct witness *witness);

/* prun will be back by then. Until it is overdue, the witness takes no time from the program. */
void witness_rest_until(struct witness *witness, int64_t deadline_ns);

/* Whether it has one such signal that it has not yet told of. With `patient`, waits briefly for
 * one: a scheduler signals a step's processes in turn. */
bool witness_saw(const struct witness *witness, int number, bool patient);

/* Stops prun by this signal until someone continues prun or the program. */
void witness_stop_launcher(const struct witness *witness, int number);
