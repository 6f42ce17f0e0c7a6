/* Copies of the sampled modules that the user could rebuild or delete before the report is made. */
#pragma once

#include "format/profile.h"
#include "launcher/segment.h"

struct keepsakes {
    uint32_t entries_seen;
    struct keepsake {
        _Atomic bool is_sampled; /* once set, the rest belongs to whoever saves */
        bool is_settled;
        int fd;   /* holds on to the file as it was, or -1 */
        char *id; /* for a module without a build id */
    } modules[SHM_MAX_MODULES + 1];
};

/* Opens the modules that have turned up in the tree since the last call. */
void keepsakes_notice(struct keepsakes *keepsakes, const struct segment *segment,
                      bool with_call_sites);

/* These two may run on another thread. The first gives ids to modules that have none. */
void keepsakes_identify(struct keepsakes *keepsakes, struct profile *profile);
void keepsakes_store(struct keepsakes *keepsakes, const struct profile *profile,
                     const char *folder);
