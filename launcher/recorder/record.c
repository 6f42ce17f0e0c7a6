#include "launcher/recorder/record.h"

#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "launcher/accounting/devices/device_ledger.h"
#include "launcher/accounting/falling_rate.h"
#include "launcher/accounting/pauses.h"
#include "launcher/accounting/snapshot.h"
#include "launcher/accounting/uncounted_calls.h"
#include "launcher/cli/messages.h"
#include "launcher/job/containers.h"
#include "launcher/output/supervisor_link.h"
#include "launcher/output/worker.h"
#include "launcher/watch/descendants.h"
#include "launcher/watch/generated/generated_code.h"
#include "launcher/watch/usage.h"

/* The longest that the program waits for a save, at its start or when it asks for one. */
#define SLOW_DISK_NS (2 * NS_PER_SECOND)

/* Rounds start short, for the sake of short programs, and lengthen with the run. */
enum {
    SHORTEST_ROUND_NS = 2 * NS_PER_MS,
    USUAL_ROUND_NS = 40 * NS_PER_MS,
    LONGEST_ROUND_NS = 250 * NS_PER_MS,
    /* From there they grow with the period of samples. */
    MOST_ROUND_SLOWING = 6,
    /* A first wait that is shorter than this part of the run so far may get no stack. */
    ROUNDS_PER_RUN = 16
};

struct recorder {
    struct run *run;
    struct saver *saver;
    struct descendants descendants;
    struct epoch_log epochs;
    int64_t next_round_ns;
    int64_t next_save_ns;
    int64_t next_switch_ns;
    int64_t next_host_write_ns;
    _Atomic bool owes_answer; /* to a request for a save */
};

static void bring_up_to_date(struct recorder *recorder)
{
    struct run *run = recorder->run;
    watch_serve(&run->watch, false);
    descendants_round(&recorder->descendants);
    watch_refresh(&run->watch);
    if (!run->child.ended)
        run->end_ns = clock_ns(CLOCK_MONOTONIC);
    epoch_log_read(&recorder->epochs, &run->watch, run->end_ns);
    device_ledger_drain(run->devices, run->end_ns, run->child.ended || run->was_killed);
    tracer_flush(run->watch.tracer);
    saver_notice_modules(recorder->saver, &run->segment, true);
}

static void schedule_save(struct recorder *recorder)
{
    const struct run *run = recorder->run;
    recorder->next_save_ns = saver_next_save_ns(recorder->saver, run->start_ns, run->end_ns);
}

static void save(struct recorder *recorder, enum save_kind kind)
{
    bring_up_to_date(recorder);
    saver_post(recorder->saver, snapshot_take(recorder->run, &recorder->epochs), kind);
    schedule_save(recorder);
}

static void answer_request(void *argument)
{
    struct recorder *recorder = argument;
    struct shm *shm = recorder->run->segment.shm;
    shm->saved_bytes = recorder->saver->saved_bytes;
    atomic_store(&shm->save_request, SAVE_NOT_WANTED);
    recorder->owes_answer = false;
    syscall(SYS_futex, &shm->save_request, FUTEX_WAKE, INT32_MAX, NULL, NULL, 0);
}

static void save_on_request(struct recorder *recorder)
{
    struct run *run = recorder->run;
    bool is_new = !recorder->owes_answer;
    if (atomic_load(&run->segment.shm->save_request) != SAVE_WANTED)
        return;
    if (is_new) {
        recorder->owes_answer = true;
        run->called_abort = run->segment.shm->is_aborting;
        bring_up_to_date(recorder);
        saver_post(recorder->saver, snapshot_take(run, &recorder->epochs), SAVE_AT_ONCE);
        worker_post(answer_request, recorder);
    }
    if (worker_busy_ns() > SLOW_DISK_NS)
        answer_request(recorder);
}

static int64_t round_length(const struct recorder *recorder, int64_t now)
{
    const struct run *run = recorder->run;
    int64_t elapsed = now - run->start_ns;
    int64_t length = MIN(MAX(elapsed / 2, SHORTEST_ROUND_NS), USUAL_ROUND_NS);
    double slowing = MIN(segment_slowing(&run->segment), MOST_ROUND_SLOWING);
    length = MIN(MAX(length, elapsed / ROUNDS_PER_RUN), (int64_t)(LONGEST_ROUND_NS * slowing));
    length = MIN(length, recorder->descendants.longest_round_ns);
    /* The timeline has its usage from the rounds. */
    return run->watch.tracer ? MIN(length, MAX(elapsed / 200, USUAL_ROUND_NS)) : length;
}

static int64_t next_edge_ns(const struct recorder *recorder)
{
    return epoch_log_edge(&recorder->epochs, recorder->epochs.count);
}

/* A round that is due near an epoch's edge is held there, which saves a wake-up. */
static int64_t next_round_ns(const struct recorder *recorder, int64_t now, int64_t length)
{
    int64_t latest = now + MIN(length + length / 2, recorder->descendants.longest_round_ns);
    int64_t edge = next_edge_ns(recorder);
    if (edge > latest)
        return MIN(now + length, latest);
    while (edge + recorder->epochs.length_ns <= MIN(now + length, latest))
        edge += recorder->epochs.length_ns;
    return edge;
}

static void do_what_is_due(struct recorder *recorder)
{
    struct run *run = recorder->run;
    int64_t now = clock_ns(CLOCK_MONOTONIC), length = varied(round_length(recorder, now));
    bool round_is_due = now >= recorder->next_round_ns;
    if (now >= recorder->next_switch_ns)
        recorder->next_switch_ns = pauses_follow_window(run, now);
    tracer_drain(run->watch.tracer);
    if (tracer_wants_usage(run->watch.tracer, now))
        usage_record(&run->watch, now);
    if (round_is_due) {
        run->segment.shm->boot_date_ns = boot_date_ns();
        rate_follow_run(run, now);
        watch_serve(&run->watch, true);
        descendants_round(&recorder->descendants);
        saver_notice_modules(recorder->saver, &run->segment, false);
    }
    generated_code_visit(round_is_due ? VISIT_IN_ROUND : VISIT_ON_NEWS);
    bool is_at_edge = now >= next_edge_ns(recorder);
    lookout_look(&run->watch, round_is_due || is_at_edge ? LOOK_IN_ROUND : LOOK_AS_DUE);
    if (is_at_edge)
        epoch_log_read(&recorder->epochs, &run->watch, now);
    device_ledger_drain(run->devices, now, false);
    if (round_is_due)
        recorder->next_round_ns = next_round_ns(recorder, now, length);
    save_on_request(recorder);
    if (now >= recorder->next_save_ns)
        save(recorder, SAVE_PERIODIC);
    recorder->next_host_write_ns = saver_serve_host(recorder->saver, now);
}

static void note_start(struct recorder *recorder, pid_t pid)
{
    descendants_add_first(&recorder->descendants, pid);
    recorder->run->kernel_io = kernel_io_open(recorder->run, pid);
    if (recorder->run->segment.from_outside)
        descendants_round(&recorder->descendants);
}

static void follow_until_end(struct recorder *recorder)
{
    struct run *run = recorder->run;
    for (;;) {
        int64_t next_mark_ns = MIN(recorder->next_switch_ns, next_edge_ns(recorder));
        int64_t next_write_ns = MIN(recorder->next_save_ns, recorder->next_host_write_ns);
        int number = lookout_sleep_until(
            &run->watch, MIN(recorder->next_round_ns, MIN(next_mark_ns, next_write_ns)));
        struct supervisor_news news = supervisor_news();
        if (news.child.pid && !run->child.pid)
            note_start(recorder, news.child.pid);
        run->child = news.child;
        if (news.child.ended || news.is_gone)
            return;
        if (number == SAMPLE_SIGNAL) {
            watch_serve(&run->watch, false);
            module_copies_locate(&recorder->saver->copies, run->segment.shm);
        }
        if (news.wants_save)
            save(recorder, SAVE_AT_ONCE);
        do_what_is_due(recorder);
    }
}

/* An empty profile claims the folder, and shows a full disk before the job has begun. */
static void claim_folder(struct run *run, struct saver *saver)
{
    run->start_date = (double)clock_ns(CLOCK_REALTIME) / 1e9;
    saver_post(saver, snapshot_take(run, &(struct epoch_log){0}), SAVE_FIRST);
    int64_t longest_ns = run->options.strict ? run->options.patience_ns : SLOW_DISK_NS;
    if (worker_await(clock_ns(CLOCK_MONOTONIC) + longest_ns) && saver->saved_bytes &&
        (messages_is_speaker() || !saver->experiment.board) &&
        folder_ends_with_container(saver->experiment.folder))
        warn("%s will vanish with the container; give -o a folder that is bound from the host",
             saver->experiment.folder);
    messages_set_policy(run->options.quiet, false);
}

bool record(struct run *run, struct saver *saver)
{
    struct recorder recorder = {.run = run, .saver = saver, .next_host_write_ns = INT64_MAX};
    run->watch.segment = &run->segment;
    run->watch.events = &run->events;
    if (run->options.traces)
        run->watch.tracer = tracer_new(&run->segment, &saver->experiment, run->options.trace_limit);
    srand48(clock_ns(CLOCK_REALTIME) ^ (long)run->job.rank << 20);
    /* Where Yama rules, the program needs this to borrow the counters' descriptors. */
    if (run->events.counter_count)
        prctl(PR_SET_PTRACER, getppid());
    generated_code_start(&run->segment);
    worker_start();
    lookout_start(&run->watch);
    supervisor_listen(run->options.patience_ns);
    claim_folder(run, saver);

    int64_t start_date_ns = clock_ns(CLOCK_REALTIME);
    run->end_ns = run->start_ns = clock_ns(CLOCK_MONOTONIC);
    run->start_date = (double)start_date_ns / 1e9;
    epoch_log_start(&recorder.epochs, run->start_ns, start_date_ns);
    run->devices = device_ledger_new(&run->watch, &recorder.epochs);
    pauses_prepare(run);
    tracer_start(run->watch.tracer, run->start_ns);
    recorder.descendants = descendants_prepare(&run->watch, &run->unsampled);
    supervisor_answer(ANSWER_READY, run->segment.session ? run->segment.session : "");
    recorder.next_round_ns = run->start_ns + SHORTEST_ROUND_NS;
    schedule_save(&recorder);
    follow_until_end(&recorder);

    run->was_killed = !run->child.ended;
    if (run->child.ended)
        run->end_ns = run->child.end_ns;
    /* The timeline has no place until a save has claimed the folder. */
    if (run->options.traces && !saver->saved_bytes)
        save(&recorder, SAVE_PERIODIC);
    bring_up_to_date(&recorder);
    /* The profile says whether the timeline could be written. */
    worker_await(INT64_MAX);
    /* After a failure the launcher may kill the others, and the speaker says that it is written. */
    bool can_wait = run->child.ended && !run->child.status && !messages_is_speaker();
    saver_post(saver, snapshot_take(run, &recorder.epochs),
               can_wait ? SAVE_LAST : SAVE_LAST_AT_ONCE);
    worker_await(INT64_MAX);
    epoch_log_free(&recorder.epochs);
    experiment_leave(&saver->experiment);
    return saver->saved_bytes;
}
