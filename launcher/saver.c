#include "launcher/saver.h"

/* A job's ranks together save no more often than this many times a second. */
enum { SAVES_PER_SECOND = 500, SHORTEST_SECONDS = 2, LONGEST_SECONDS = 300 };

int64_t save_interval_ns(int64_t elapsed_ns, unsigned ranks, double luck)
{
    double seconds = MAX((double)elapsed_ns / 2e9, SHORTEST_SECONDS);
    seconds = MIN(MAX(seconds, (double)ranks / SAVES_PER_SECOND), LONGEST_SECONDS);
    /* Always short of the promise, since writing takes time too. */
    return (int64_t)(seconds * (0.5 + 0.35 * luck) * 1e9);
}

static bool save(struct saver *saver, struct profile *profile, bool durably)
{
    keepsakes_identify(&saver->keepsakes, profile);
    AUTO_BYTES struct bytes file = profile_encode(profile);
    bool written = experiment_write(&saver->experiment, &file, durably);
    saver->saved_bytes = written ? file.size : 0;
    if (written)
        keepsakes_store(&saver->keepsakes, profile, saver->experiment.folder);
    profile_free(profile);
    return written;
}

static void *save_in_background(void *argument)
{
    struct saver *saver = argument;
    pthread_mutex_lock(&saver->lock);
    while (!saver->closing) {
        struct profile profile = saver->waiting;
        if (!profile.facts) {
            pthread_cond_wait(&saver->changed, &saver->lock);
            continue;
        }
        saver->waiting = (struct profile){0};
        pthread_mutex_unlock(&saver->lock);
        saver->is_writing = true;
        save(saver, &profile, true);
        saver->is_writing = false;
        pthread_mutex_lock(&saver->lock);
    }
    pthread_mutex_unlock(&saver->lock);
    return NULL;
}

static void hand_over(struct saver *saver, struct profile profile, bool closing)
{
    pthread_mutex_lock(&saver->lock);
    profile_free(&saver->waiting);
    saver->waiting = profile;
    saver->closing = closing;
    pthread_cond_signal(&saver->changed);
    pthread_mutex_unlock(&saver->lock);
}

void saver_save_soon(struct saver *saver, struct profile profile)
{
    if (!saver->has_thread) {
        pthread_mutex_init(&saver->lock, NULL);
        pthread_cond_init(&saver->changed, NULL);
        saver->closing = false;
        saver->has_thread = pthread_create(&saver->thread, NULL, save_in_background, saver) == 0;
    }
    if (saver->has_thread)
        hand_over(saver, profile, false);
    else
        save(saver, &profile, true);
}

void saver_stop_thread(struct saver *saver)
{
    if (!saver->has_thread)
        return;
    hand_over(saver, (struct profile){0}, true);
    pthread_join(saver->thread, NULL);
    saver->has_thread = false;
}

bool saver_save_now(struct saver *saver, struct profile profile)
{
    return save(saver, &profile, false);
}
