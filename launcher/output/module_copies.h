/* Copies of the sampled modules that may be out of reach when the report is made: those that the
 * user could rebuild or delete, and those of a container. */
#pragma once

#include "format/profile.h"
#include "launcher/job/segment.h"
#include "launcher/output/experiment.h"

struct module_copies {
    bool is_in_container;
    uint32_t entries_seen;
    uint32_t modules_located; /* all up to this number */
    struct module_copy {
        _Atomic bool is_sampled; /* once set, the rest belongs to the worker */
        pid_t tried_pid;
        bool is_located;
        bool is_contained; /* its path names another file for prun, or none */
        bool is_settled;
        int fd;   /* holds on to the file as it was, or -1 */
        char *id; /* for a module without a build id */
        char *real_path;
    } modules[SHM_MAX_MODULES + 1];
};

/* Opens the new modules that lie in a container, while there is a process to lead there. */
void module_copies_locate(struct module_copies *copies, const struct shm *shm);

/* Opens the modules that have turned up in the tree since the last call. Returns whether one lies
 * in a container, whose image cannot be read once that has ended. */
bool module_copies_notice(struct module_copies *copies, const struct segment *segment,
                          bool with_call_sites);

/* These three run on the worker's thread. The first gives ids to modules that have none. */
void module_copies_identify(struct module_copies *copies, struct profile *profile);
/* Adds the fact that says where links led on this node, which the report's machine cannot know. */
void module_copies_resolve(struct module_copies *copies, struct profile *profile);
void module_copies_store(struct module_copies *copies, const struct profile *profile,
                         const struct experiment *experiment);
