/* What the threads of one rank's profile are called, and which process each is in. */
#pragma once

#include "format/profile.h"

/* Its texts are the profile's, and each may be NULL. */
struct thread_identity {
    const char *name;
    const char *program;
    const char *process_name; /* that of the process's first thread */
    /* That thread, or the earliest of the process's that the profile lists. */
    const struct profile_thread *leader;
    bool is_in_main_process;
    /* The main thread is 0, and the others follow in the order in which they started. */
    uint32_t number;
};

/* One for each of the profile's threads. The caller frees them. */
struct thread_identity *thread_identities_of(const struct profile *profile);

/* The process's name, or else its program's; or NULL. */
static inline const char *process_label(const struct thread_identity *identity)
{
    return identity->process_name ? identity->process_name : identity->program;
}
