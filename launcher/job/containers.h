/* Files as another process sees them, and whether prun itself runs in a container. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum file_view { VIEW_UNKNOWN, VIEW_SAME, VIEW_DIFFERENT };

/* Whether it has prun's root and mounts. Unknown for one that has ended, or is another user's. */
enum file_view process_file_view(pid_t pid);

/* Opens a regular file by the path that it has in that process. -1 if there is none. */
int process_open_file(pid_t pid, const char *path);
/* Likewise a folder, only to find files in. */
int process_open_folder(pid_t pid, const char *path);

/* Then even the system's libraries will be out of reach when the report is made. */
bool prun_is_in_container(void);

/* Whether it lies in the memory that Apptainer frees when the container ends. */
bool folder_ends_with_container(const char *folder);
