/* Programs that any auditor breaks, and the way out. */
#pragma once

#include <link.h>

/* Call for each module that the program starts with, before any of its code has run. If auditing
 * would break the program, this starts it again with the sampler preloaded, and does not return. */
void audit_limits_check(const struct link_map *map);
