/* Programs that any auditor breaks, and the way out. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* Call for each module that the program starts with, before any of its code has run. If auditing
 * would break the program, this starts it again with the sampler preloaded, and does not return. */
void audit_limits_check(const struct link_map *map);

/* Before glibc 2.35, an auditor slows down or breaks many programs. There this starts the program
 * again in the same way, or returns false if it cannot. */
bool audit_limits_check_glibc(void);
