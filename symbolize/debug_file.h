/* Finds a module's separate debug file, on this machine only: never over the network. */
#pragma once

#include <gelf.h>

/* `path` is where the module lay when it ran. NULL unless a file of the same build is found. */
Elf *debug_file_open(Elf *module, const char *path);
