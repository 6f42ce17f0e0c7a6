/* Keeps the process's code map in step with the loader's lists. The preload fallback hears of no
 * loads, so modules_catch_up() runs in the signal handler. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* The sampler's own namespace and the vDSO, of which the loader tells an auditor nothing. */
void modules_add_own(void);

void modules_add(const struct link_map *map, bool permanent);
/* False for a permanent one, which stays. */
bool modules_remove(const struct link_map *map);

/* Adds the whole list that starts at `first`, and makes it the one to rescan. */
void modules_follow_list(const struct link_map *first);
/* For the handler: whether the list had grown and the code map now has more. Never waits. */
bool modules_catch_up(void);
void modules_rescan(void);

void modules_after_fork(void);
