/* The modules of another process, as /proc/PID/maps shows them. */
#pragma once

#include "launcher/watch/mirrors.h"
#include "unwind/code_map.h"

/* Those of files, and the vDSO. */
mapping_list mappings_read(pid_t pid);
void mappings_free(mapping_list *mappings);

/* Adds those that `map` lacks. The process is that of `memory`. Returns the range of the program
 * itself if that is among them, else NULL. With `mirrors`, `memory` then reads the modules from
 * their files. */
struct code_range *mapped_modules_add(struct code_map *map, struct shm *shm, struct memory *memory,
                                      mirror_list *mirrors);
