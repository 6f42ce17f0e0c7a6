/* What each of a rank's counted calls stands for, so that no second is in two rows. */
#pragma once

#include "format/profile.h"

enum call_role {
    CALL_IS_MEASURED,
    CALL_IS_INSIDE_MPI_IO, /* the MPI library made it for a call that is counted itself */
    CALL_IS_PARALLEL_REGION,
    CALL_IS_PARALLEL_WORK, /* one thread's part of such a region */
};

struct call_kind {
    enum call_role role;
    enum call_group group; /* that people find it in: for MPI-IO, that is CALLS_IO */
    /* Of MPI-IO and the calls inside it, I/O by file counts those that know their file. If those
     * are the inner ones, MPI-IO keeps only the time that it took beyond them. */
    bool counts_for_file;
    uint64_t ns_for_file;
};

/* One for each of the profile's calls. The caller frees the result. */
struct call_kind *call_kinds_of(const struct profile *profile);

/* A bit for each group that the rank with these facts counted. */
unsigned call_groups_of(const json_t *facts);
bool facts_name_group(const json_t *facts, const char *group);
