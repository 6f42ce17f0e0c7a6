/* Tells the headers of compilers and libraries from the program's own source files. It judges by
 * the path alone, so that a report is the same on every machine. */
#pragma once

#include <stdbool.h>

/* `users_file` is a file of the program that uses `file`, or NULL if none is known. The folders
 * that both lie in count for nothing, so a program may itself be under /usr/include or external/.
 */
bool is_system_header(const char *file, const char *users_file);
