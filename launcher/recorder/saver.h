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

/* Takes the profile over, and returns at once. */
void saver_post(struct saver *saver, struct profile profile, enum save_kind kind);

/* Keeps hold of the modules that have been sampled, and copies those that cannot wait. */
void saver_notice_modules(struct saver *saver, const struct segment *segment, bool with_call_sites);

int64_t saver_next_save_ns(const struct saver *saver, int64_t start_ns, int64_t now_ns);

/* Has the host's file written if that is due. Returns when to call again, or INT64_MAX. */
int64_t saver_serve_host(struct saver *saver, int64_t now_ns);
