/* Which file a descriptor or a path is, by its number in shared memory. 0 stands for a file that
 * cannot be named. Only for a sampled thread, but for file_forget_descriptors(). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Asks the kernel the first time. */
uint32_t file_of_descriptor(int fd);
/* `path` is relative to the descriptor `folder`, which may be AT_FDCWD. */
uint32_t file_of_path(int folder, const char *path);
/* By the name that its descriptors get, with links followed. */
uint32_t file_of_existing_path(const char *path);
/* Stands for all the paths with which a call failed, since a search tries thousands. */
uint32_t file_of_failures(void);

/* Call for descriptors that are closed, replaced or new. */
void file_forget_descriptors(unsigned first, unsigned last);

/* Notes that bytes went through the descriptor. Returns those that are new, and were not read once
 * already and pushed back. */
uint64_t file_note_transfer(int fd, uint64_t bytes, bool is_reading_stream);
void file_note_pushed_back_byte(int fd);
/* Call before it is closed. A file that is mapped by then, and moved no bytes, gets a notice. */
void file_look_for_mapping(int fd);
