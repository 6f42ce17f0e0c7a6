/* Writes the rank's file again and again, on the worker's thread. */
#pragma once

#include "launcher/output/experiment.h"
#include "launcher/output/module_copies.h"
#include "launcher/output/source_copies.h"

struct saver {
    struct experiment experiment;
    struct module_copies copies;
    struct source_copies sources;
    struct save *_Atomic waiting; /* a newer one replaces it */
    _Atomic size_t saved_bytes;   /* 0 if the latest save failed */
};

enum save_kind {
    SAVE_QUICKLY,
    SAVE_DURABLY, /* survives the node's death */
    SAVE_LAST,    /* the supervisor hears of it before any module is copied */
};

/* Takes the profile over, and returns at once. */
void saver_post(struct saver *saver, struct profile profile, enum save_kind kind);

/* Keeps hold of the modules that have been sampled, and copies those that cannot wait. */
void saver_notice_modules(struct saver *saver, const struct segment *segment, bool with_call_sites);

/* From one save to the next, so that a sudden end loses at most the last third of the run, or two
 * seconds, and never five minutes. `luck`, from 0 to 1, keeps ranks from saving all at once. */
int64_t save_interval_ns(int64_t elapsed_ns, unsigned ranks, double luck);
