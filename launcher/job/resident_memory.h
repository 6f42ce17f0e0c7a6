/* How much memory a process has in RAM now. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* 0 if it has ended, or /proc does not show it. */
uint64_t process_resident_bytes(pid_t pid);
