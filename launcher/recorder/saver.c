#include "launcher/recorder/saver.h"

#include "launcher/accounting/snapshot.h"
#include "launcher/cli/messages.h"
#include "launcher/job/segment_reading.h"
#include "launcher/output/gathering.h"
#include "launcher/output/supervisor_link.h"
#include "launcher/output/worker.h"

struct save {
    struct profile profile;
    enum save_kind kind;
};

static void save_free(struct save *save)
{
    if (save)
        profile_free(&save->profile);
    free(save);
}

static void write_waiting(void *argument)
{
    struct saver *saver = argument;
    struct save *save = atomic_exchange(&saver->waiting, NULL);
    if (!save)
        return;
    module_copies_identify(&saver->copies, &save->profile);
    module_copies_resolve(&saver->copies, &save->profile);
    AUTO_BYTES struct bytes file = profile_encode(&save->profile);
    bool written = experiment_write(&saver->experiment, &file, save->kind);
    saver->saved_bytes = written ? file.size : 0;
    if (written && save->kind >= SAVE_LAST)
        supervisor_answer(ANSWER_WRITTEN, messages_is_speaker() ? saver->experiment.name : "");
    if (written) {
        source_copies_store(&saver->sources, &save->profile, &saver->experiment);
        module_copies_store(&saver->copies, &save->profile, &saver->experiment);
    }
    save_free(save);
}

void saver_post(struct saver *saver, struct profile profile, enum save_kind kind)
{
    struct save *save = xmalloc(sizeof *save);
    *save = (struct save){profile, kind};
    struct host_board *board = saver->experiment.board;
    if (board && kind == SAVE_PERIODIC)
        gathering_expect_post(board, clock_ns(CLOCK_MONOTONIC));
    save_free(atomic_exchange(&saver->waiting, save));
    worker_post(write_waiting, saver);
}

int64_t saver_next_save_ns(const struct saver *saver, int64_t start_ns, int64_t now_ns)
{
    const struct host_board *board = saver->experiment.board;
    unsigned ranks = saver->experiment.job->size;
    if (!board)
        return now_ns + save_interval_ns(now_ns - start_ns, ranks, drand48());
    return MIN(common_save_ns(board->shared->start_ns, now_ns, ranks, board->shared->luck),
               now_ns + save_interval_ns(now_ns - start_ns, ranks, 1));
}

static void write_for_host(void *experiment)
{
    experiment_write_due(experiment);
}

int64_t saver_serve_host(struct saver *saver, int64_t now_ns)
{
    struct host_board *board = saver->experiment.board;
    if (board && gathering_take_due(board, now_ns))
        worker_post(write_for_host, &saver->experiment);
    return board ? gathering_due_ns(board) : INT64_MAX;
}

struct urgent_copy {
    struct saver *saver;
    struct profile profile; /* has only modules */
};

static void copy_modules(void *argument)
{
    AUTO_FREE struct urgent_copy *copy = argument;
    struct saver *saver = copy->saver;
    module_copies_identify(&saver->copies, &copy->profile);
    module_copies_resolve(&saver->copies, &copy->profile);
    if (saver->experiment.folder)
        module_copies_store(&saver->copies, &copy->profile, &saver->experiment);
    profile_free(&copy->profile);
}

void saver_notice_modules(struct saver *saver, const struct segment *segment, bool with_call_sites)
{
    if (!module_copies_notice(&saver->copies, segment, with_call_sites))
        return;
    struct urgent_copy *copy = xcalloc(1, sizeof *copy);
    copy->saver = saver;
    shared_modules_copy(segment->shm, &copy->profile);
    worker_post(copy_modules, copy);
}
