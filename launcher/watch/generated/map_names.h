/* Names a process's sites from perf's map files. The lines have no times, so the order in which
 * they and the sites were first seen decides:
 *
 * - A site has the name of the last line that covered it when it was first seen.
 * - If there was none, it takes the next one's, as from a map that is written at exit. If several
 *   arrive at once, it has all their names.
 * - Any further line with another name replaces the site.
 * - A forked process has its parents' code too, under the names in their maps. */
#pragma once

#include "launcher/watch/generated/allowance.h"
#include "launcher/watch/generated/perf_map.h"
#include "launcher/watch/generated/sites.h"

struct inherited_map {
    struct perf_map map;
    uint64_t position_at_start;
    bool ended_before_fork; /* so all up to that position is about the child's code too */
};

struct map_names {
    struct code_sites *sites;
    struct perf_map own;
    ARRAY(struct inherited_map) inherited; /* the parent's first */
    site_list unsearched;
    struct allowance searching;
};

void map_names_start(struct map_names *names, struct code_sites *sites, pid_t pid,
                     int64_t start_ns);
void map_names_end(struct map_names *names);

void map_names_add_site(struct map_names *names, struct code_site *site);
void map_names_read_news(struct map_names *names, bool has_ended);
/* Looks up the sites that were added since, which reads the files whole. */
void map_names_search(struct map_names *names, size_t sharers);
