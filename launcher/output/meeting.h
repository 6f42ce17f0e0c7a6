/* How the recorders of one host find the same file in memory. Each listens at an abstract socket's
 * name, its door, and never answers: a knock tells the kernel's pid of the listener, whose
 * descriptor is then opened through /proc. Names and memory vanish with the processes, however
 * those end. */
#pragma once

#include <stdint.h>

struct meeting {
    int memory; /* -1 if there is no way to meet */
    int door;
};

/* Joins those of the same user who have this key. The first makes the file, of `size` zeros. */
struct meeting meeting_join(uint64_t key, int64_t size);
