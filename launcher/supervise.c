#include "launcher/supervise.h"

#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "launcher/messages.h"
#include "launcher/meters.h"
#include "launcher/outside.h"
#include "launcher/pauses.h"
#include "launcher/rescuer.h"
#include "launcher/signals.h"
#include "launcher/snapshot.h"

/* Rounds start short, for the sake of short programs, and lengthen with the run. */
enum {
    SHORTEST_ROUND_NS = 2 * NS_PER_MS,
    USUAL_ROUND_NS = 40 * NS_PER_MS,
    LONGEST_ROUND_NS = 250 * NS_PER_MS,
    /* A first wait that is shorter than this part of the run so far may get no stack. */
    ROUNDS_PER_RUN = 16
};

struct supervisor {
    struct run *run;
    struct saver *saver;
    struct outside outside;
    struct witness witness;
    int64_t next_round_ns;
    int64_t next_poll_ns;
    int64_t next_save_ns;
    int64_t next_switch_ns;
    _Atomic bool is_idle; /* nothing is half done, so the rescuer may take over */
    bool is_saved;
};

static void bring_up_to_date(struct supervisor *supervisor)
{
    struct run *run = supervisor->run;
    outside_round(&supervisor->outside);
    watch_refresh(&run->watch);
    if (!run->child.ended)
        run->end_ns = clock_ns(CLOCK_MONOTONIC);
    tracer_flush(run->watch.tracer);
    keepsakes_notice(&supervisor->saver->keepsakes, &run->segment, true);
}

static void schedule_save(struct supervisor *supervisor)
{
    const struct run *run = supervisor->run;
    supervisor->next_save_ns =
        run->end_ns + save_interval_ns(run->end_ns - run->start_ns, run->job.size, drand48());
}

static void save(struct supervisor *supervisor)
{
    bring_up_to_date(supervisor);
    saver_save_soon(supervisor->saver, snapshot_take(supervisor->run));
    schedule_save(supervisor);
}

static void save_on_request(struct supervisor *supervisor)
{
    struct run *run = supervisor->run;
    struct shm *shm = run->segment.shm;
    if (atomic_load(&shm->save_request) != SAVE_WANTED)
        return;
    run->called_abort = shm->is_aborting;
    saver_stop_thread(supervisor->saver);
    bring_up_to_date(supervisor);
    saver_save_now(supervisor->saver, snapshot_take(run));
    shm->saved_bytes = supervisor->saver->saved_bytes;
    atomic_store(&shm->save_request, SAVE_NOT_WANTED);
    syscall(SYS_futex, &shm->save_request, FUTEX_WAKE, INT32_MAX, NULL, NULL, 0);
}

static int64_t round_length(const struct supervisor *supervisor, int64_t now)
{
    const struct run *run = supervisor->run;
    int64_t elapsed = now - run->start_ns;
    int64_t length = MIN(MAX(elapsed / 2, SHORTEST_ROUND_NS), USUAL_ROUND_NS);
    length = MIN(MAX(length, elapsed / ROUNDS_PER_RUN), LONGEST_ROUND_NS);
    if (supervisor->outside.processes.count)
        return MIN(length, run->segment.period_ns * RING_SAMPLES / 3);
    /* The timeline has its meters from the rounds. */
    return run->watch.tracer ? MIN(length, MAX(elapsed / 200, USUAL_ROUND_NS)) : length;
}

static void do_what_is_due(struct supervisor *supervisor)
{
    struct run *run = supervisor->run;
    int64_t now = clock_ns(CLOCK_MONOTONIC), length = varied(round_length(supervisor, now));
    bool round_is_due = now >= supervisor->next_round_ns;
    if (now >= supervisor->next_switch_ns)
        supervisor->next_switch_ns = pauses_follow_window(run, now);
    tracer_drain(run->watch.tracer);
    if (tracer_wants_meters(run->watch.tracer, now))
        meters_record(&run->watch, now);
    if (round_is_due) {
        outside_round(&supervisor->outside);
        watch_serve(&run->watch, true);
        keepsakes_notice(&supervisor->saver->keepsakes, &run->segment, false);
        supervisor->next_round_ns = now + length;
    }
    if (round_is_due || now >= supervisor->next_poll_ns) {
        int64_t interval = watch_poll_waits(&run->watch, false);
        supervisor->next_poll_ns = interval < length ? now + varied(interval) : INT64_MAX;
    }
    save_on_request(supervisor);
    if (now >= supervisor->next_save_ns)
        save(supervisor);
}

static void wait_for_end(struct supervisor *supervisor)
{
    pid_t program = supervisor->run->child.pid;
    for (;;) {
        siginfo_t info;
        int64_t deadline = MIN(MIN(supervisor->next_round_ns, supervisor->next_poll_ns),
                               supervisor->next_switch_ns);
        witness_rest_until(&supervisor->witness, deadline);
        supervisor->is_idle = true;
        enum signal_meaning meaning = signals_await(deadline, &info);
        supervisor->is_idle = false;
        if (meaning == SIGNAL_FROM_SAMPLER)
            watch_serve(&supervisor->run->watch, false);
        /* A scheduler's SIGKILL may follow at any moment. */
        if (meaning == SIGNAL_FOR_PROGRAM && signal_asks_to_end(info.si_signo))
            save(supervisor);
        supervisor->is_idle = true;
        if (meaning == SIGNAL_FOR_PROGRAM)
            signals_pass_on(&supervisor->witness, program, &info);
        /* A SIGCHLD that someone sent can hide the kernel's. */
        if (meaning >= SIGNAL_CHILD_CHANGED && signals_follow_child(&supervisor->witness, program))
            return;
        supervisor->is_idle = false;
        do_what_is_due(supervisor);
    }
}

static void finish(void *context, bool launcher_is_dead)
{
    struct supervisor *supervisor = context;
    struct run *run = supervisor->run;
    run->was_killed = launcher_is_dead && !run->child.ended;
    if (!launcher_is_dead || (supervisor->is_idle && !supervisor->saver->is_writing)) {
        bring_up_to_date(supervisor);
        supervisor->is_saved = saver_save_now(supervisor->saver, snapshot_take(run));
    }
    experiment_leave(&supervisor->saver->experiment);
}

bool supervise(struct run *run, struct saver *saver, char **argv)
{
    struct supervisor supervisor = {.run = run, .saver = saver, .outside.watch = &run->watch};
    run->watch.segment = &run->segment;
    run->watch.events = &run->events;
    if (run->options.traces)
        run->watch.tracer = tracer_new(&run->segment, &saver->experiment, run->options.trace_limit);
    srand48(clock_ns(CLOCK_REALTIME) ^ (long)run->job.rank << 20);
    run->start_date = (double)clock_ns(CLOCK_REALTIME) / 1e9;
    /* An empty profile claims the folder, and shows a full disk before the job has begun. */
    saver_save_now(saver, snapshot_take(run));
    messages_set_policy(run->options.quiet, false);

    run->end_ns = run->start_ns = clock_ns(CLOCK_MONOTONIC);
    pauses_prepare(run);
    tracer_start(run->watch.tracer, run->start_ns);
    run->child = child_start(run->program, run->options.command, run->segment.environment);
    /* Where Yama rules, the program needs this to borrow the counters' descriptors. */
    if (run->events.counter_count)
        prctl(PR_SET_PTRACER, run->child.pid);
    supervisor.witness = witness_start(run->child.pid, argv);
    child_release(&run->child);
    if (run->segment.from_outside)
        outside_attach(&supervisor.outside, run->child.pid);
    else if (!run->segment.shm->last_thread_id)
        run->segment.shm->execs[run->child.pid % SHM_MAX_EXECS] = run->child.pid;
    supervisor.next_round_ns = supervisor.next_poll_ns = run->start_ns + SHORTEST_ROUND_NS;
    schedule_save(&supervisor);
    rescuer_start(finish, &supervisor);
    wait_for_end(&supervisor);

    child_note_end(&run->child);
    run->end_ns = clock_ns(CLOCK_MONOTONIC);
    witness_stop(&supervisor.witness);
    saver_stop_thread(saver);
    rescuer_finish();
    waitpid(run->child.pid, NULL, 0);
    return supervisor.is_saved;
}
