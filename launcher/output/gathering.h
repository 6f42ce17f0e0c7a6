/* When the host's file is written, and by whom. Ranks post their saves at the same moments, and a
 * little later whichever comes first writes them all. There is no leader, so any may end or die. */
#pragma once

#include "launcher/output/host_board.h"
#include "launcher/output/save_schedule.h"

/* Waits briefly while another rank claims the folder for the host. True if this one is to do that;
 * it then holds the pen. */
bool gathering_must_settle(struct host_board *board);

/* Writes the host's first file, with this rank's post. The caller holds the pen. */
bool gathering_settle(struct host_board *board, const char *path);

/* Posts the save, and writes the host's file if the save cannot wait. False if the rank must go on
 * with a file of its own. */
bool gathering_save(struct host_board *board, const char *path, const struct bytes *rank_file,
                    enum save_kind kind);

/* True if no other rank has joined, and none can any more. */
bool gathering_end_if_alone(struct host_board *board);

/* For a rank that ends, or goes on alone. The last one writes the posts that others have left. */
void gathering_quit(struct host_board *board, const char *path);

/* These three run on the recorder's main thread. The first announces a periodic save. */
void gathering_expect_post(struct host_board *board, int64_t now_ns);
/* INT64_MAX if nothing waits to be written. */
int64_t gathering_due_ns(const struct host_board *board);
/* True for one of the ranks that ask, which must then call gathering_write_due(). */
bool gathering_take_due(struct host_board *board, int64_t now_ns);

/* False if the disk refused the file. */
bool gathering_write_due(struct host_board *board, const char *path);
