/* The file in which the ranks of one host keep their profiles together: an index, and then what
 * would be each rank's own file. */
#pragma once

#include "base/map.h"
#include "base/words.h"
#include "format/encoding.h"

#define HOST_MAGIC "PRUNHOST"

enum { MOST_GATHERED_RANKS = 1024, LARGEST_GATHERED_BYTES = 4 << 20 };

struct host_entry {
    unsigned rank;
    size_t size;
};

typedef ARRAY(struct host_entry) host_index;

/* `contents` has the ranks' files one behind the other. */
struct bytes host_file_encode(const host_index *index, const struct bytes *contents);

/* Adds its entries. False if the file is absent or damaged. */
bool host_file_list(const char *path, host_index *index);

/* Which of an experiment's hosts' files holds each rank. All zeros is an empty one. */
struct gathered_ranks {
    word_list paths;
    struct map numbers; /* from a rank to 1 + an index into paths; 0 if it has a file of its own */
    ARRAY(unsigned) ranks;
};

struct gathered_ranks gathered_ranks_find(const char *folder);
/* A rank that could not go on with its host has the newer profile in a file of its own. */
void gathered_ranks_leave_out(struct gathered_ranks *gathered, unsigned rank);
void gathered_ranks_free(struct gathered_ranks *gathered);

/* The host's file or else the rank's own. The caller frees the path. */
char *rank_file_path(const char *folder, const struct gathered_ranks *gathered, unsigned rank);
struct error *rank_file_read(const char *folder, const struct gathered_ranks *gathered,
                             unsigned rank, struct bytes *file);
