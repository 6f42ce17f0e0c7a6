/* Writes the rank's file again and again. While the program runs, a thread does the writing, so
 * that a slow file system delays neither signals nor new threads. */
#pragma once

#include <pthread.h>

#include "launcher/experiment.h"
#include "launcher/keepsakes.h"

struct saver {
    struct experiment experiment;
    struct keepsakes keepsakes;
    bool has_thread;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct profile waiting; /* a newer one replaces it */
    bool closing;
    _Atomic bool is_writing;
    _Atomic size_t saved_bytes;
};

/* These take the profile over. The first returns when it is written, and whether it was. */
bool saver_save_now(struct saver *saver, struct profile profile);
void saver_save_soon(struct saver *saver, struct profile profile);

/* Call between the two. */
void saver_stop_thread(struct saver *saver);

/* From one save to the next, so that a sudden end loses at most the last third of the run, or two
 * seconds, and never five minutes. `luck`, from 0 to 1, keeps ranks from saving all at once. */
int64_t save_interval_ns(int64_t elapsed_ns, unsigned ranks, double luck);
