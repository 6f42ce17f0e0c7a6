/* Which file each descriptor is, by its number in shared memory. */
#pragma once

#include <stdint.h>

/* Asks the kernel the first time. 0 if the file cannot be named. */
uint32_t file_of_descriptor(int fd);
/* Call when a descriptor has been closed or replaced; -1 stands for all. */
void file_forget_descriptor(int fd);
