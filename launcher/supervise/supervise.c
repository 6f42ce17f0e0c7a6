#include "launcher/supervise/supervise.h"

#include "launcher/supervise/child.h"
#include "launcher/supervise/signals.h"
#include "shm/layout.h"

/* The supervisor shows the witness this often that it has not been stopped. */
enum { SIGN_OF_LIFE_NS = 300 * NS_PER_MS };

static void wait_for_end(pid_t program, struct witness *witness, struct recorder *recorder)
{
    for (;;) {
        siginfo_t info;
        int64_t deadline = clock_ns(CLOCK_MONOTONIC) + SIGN_OF_LIFE_NS;
        witness_rest_until(witness, deadline);
        enum signal_meaning meaning = signals_await(deadline, &info);
        /* A scheduler's SIGKILL may follow at any moment. */
        if (meaning == SIGNAL_FOR_PROGRAM && signal_asks_to_end(info.si_signo))
            recorder_tell(recorder, (struct order){.kind = ORDER_SAVE});
        if (meaning == SIGNAL_FOR_PROGRAM)
            signals_pass_on(witness, program, &info);
        /* A SIGCHLD that someone sent can hide the kernel's. */
        if (signals_follow_child(witness, program))
            return;
        /* Not at once: a scheduler that kills the step's processes in turn needs no warning. */
        if (meaning == SIGNAL_NOTHING)
            recorder_check(recorder);
    }
}

struct child supervise(const char *program, char **command, char **environment,
                       struct recorder *recorder, char **argv)
{
    int gate;
    struct child child = {.pid = child_start(program, command, environment, recorder->pid, &gate)};
    struct witness witness = witness_start(child.pid, recorder->socket, argv);
    child_release(gate);
    recorder_tell(recorder, (struct order){ORDER_STARTED, child});
    wait_for_end(child.pid, &witness, recorder);
    child_note_end(&child);
    witness_stop(&witness);
    return child;
}
