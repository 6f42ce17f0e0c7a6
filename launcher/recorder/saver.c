#include "launcher/recorder/saver.h"

#include "launcher/accounting/snapshot.h"
#include "launcher/cli/messages.h"
#include "launcher/job/segment_reading.h"
#include "launcher/output/supervisor_link.h"
#include "launcher/output/worker.h"

/* A job's ranks together save no more often than this many times a second. */
enum { SAVES_PER_SECOND = 500, SHORTEST_SECONDS = 2, LONGEST_SECONDS = 300 };

int64_t save_interval_ns(int64_t elapsed_ns, unsigned ranks, double luck)
{
    double seconds = MAX((double)elapsed_ns / 2e9, SHORTEST_SECONDS);
    seconds = MIN(MAX(seconds, (double)ranks / SAVES_PER_SECOND), LONGEST_SECONDS);
    /* Always less than the promised interval, since writing takes time too. */
    return (int64_t)(seconds * (0.5 + 0.35 * luck) * 1e9);
}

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
    bool written = experiment_write(&saver->experiment, &file, save->kind == SAVE_DURABLY);
    saver->saved_bytes = written ? file.size : 0;
    if (written && save->kind == SAVE_LAST)
        supervisor_answer(ANSWER_WRITTEN, messages_is_speaker() ? saver->experiment.name : "");
    if (written) {
        source_copies_store(&saver->sources, &save->profile, saver->experiment.folder);
        module_copies_store(&saver->copies, &save->profile, saver->experiment.folder);
    }
    save_free(save);
}

void saver_post(struct saver *saver, struct profile profile, enum save_kind kind)
{
    struct save *save = xmalloc(sizeof *save);
    *save = (struct save){profile, kind};
    save_free(atomic_exchange(&saver->waiting, save));
    worker_post(write_waiting, saver);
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
        module_copies_store(&saver->copies, &copy->profile, saver->experiment.folder);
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
