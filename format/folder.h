/* Where things lie in an experiment's folder. The caller frees the paths. */
#pragma once

#include "base/files.h"
#include "format/encoding.h"

#define FOLDER_RUN_FILE "experiment.id"
#define FOLDER_RANKS "ranks"
#define FOLDER_HOSTS "hosts"
#define FOLDER_MERGED "merged"
#define RANK_FILE_SUFFIX ".rank"
#define HOST_FILE_SUFFIX ".ranks"

enum { RANKS_PER_FOLDER = 1000 };

char *folder_rank_path(const char *folder, unsigned rank);
char *folder_host_path(const char *folder, const char *host, unsigned number);
char *folder_trace_path(const char *folder, unsigned rank);
char *folder_module_path(const char *folder, const char *module_id);
char *folder_extract_path(const char *folder, const char *module_id);
char *folder_names_path(const char *folder, const char *module_id);
/* The copy of the source file that the program knew by this path. */
char *folder_source_path(const char *folder, const char *source);
