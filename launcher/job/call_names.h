/* The names of the functions that -g counts. */
#pragma once

#include "format/vocabulary.h"

/* For a call_code(). The caller frees it. */
char *call_name(uint64_t code, enum call_group *group);
enum call_group call_group_of(uint32_t id);
