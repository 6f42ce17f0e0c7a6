#include "launcher/accounting/region_warnings.h"

#include <inttypes.h>

#include "launcher/accounting/static_annotations.h"
#include "launcher/cli/messages.h"
#include "shm/injection.h"
#include "shm/regions.h"

enum { MOST_MISMATCHES_NAMED = 5 };

static void warn_of_mismatches(const struct profile *profile)
{
    int named = 0;
    ARRAY_EACH (region, profile->regions) {
        if (!(region->flags & (REGION_MISSES_END | REGION_MISSES_BEGIN)))
            continue;
        if (named++ == MOST_MISMATCHES_NAMED) {
            warn("more regions have a missing or mismatched end");
            return;
        }
        AUTO_FREE char *name = region->kind == REGION_NUMBERED
                                   ? formatted("#%" PRId64 "%s%.200s", (int64_t)region->number,
                                               *region->name ? "." : "", region->name)
                               : *region->name
                                   ? formatted("'%.200s'", region->name)
                                   : formatted("of the %s API", region_api_name(region->api));
        if (region->flags & REGION_MISSES_END)
            warn("region %s has a missing end; it ends with the region or the thread around it",
                 name);
        if (region->flags & REGION_MISSES_BEGIN)
            warn("a mismatched end was ignored: no region %s was open on its thread", name);
    }
}

static void warn_of_troubles(const struct run *run)
{
    static const struct {
        enum region_trouble trouble;
        const char *text;
    } troubles[] = {
        {REGIONS_FULL, "there are too many distinct regions, so later ones count in the region "
                       "around them; keep step numbers out of their names"},
        {REGIONS_TOO_DEEP, "regions nest more than 512 deep, and the deeper ones count in the "
                           "region around them; look for a missing end"},
        {REGIONS_WITHOUT_THREAD, "regions on threads that are not sampled were not recorded"},
        {REGIONS_WITHOUT_COUNTERS, "the counts of regions come from samples: the program cannot "
                                   "read the counters (pidfd_getfd needs Linux 5.6)"},
        {REGIONS_KOKKOS_DECLINED,
         "Kokkos's regions are not recorded, since this Kokkos prints a line when it loads a "
         "tool; to accept that, set KOKKOS_TOOLS_LIBS to prun's " COLLECTOR_LIBRARY},
        {REGIONS_ONE_SIDED_POINTCUT, "PerfFlowAspect's before and after pointcuts mark instants, "
                                     "so they give no regions; use pointcut='around'"},
        {REGIONS_GLOBALS_FULL,
         "the program set more than 256 of Caliper's globals, and the later ones are not recorded"},
    };
    TABLE_EACH (row, troubles)
        if (run->segment.regions->troubles & row->trouble)
            warn("%s", row->text);
}

static void warn_of_other_tools(const struct run *run)
{
    static const struct {
        enum region_api api;
        const char *title, *variable;
    } tools[] = {{API_NVTX, "NVTX", NVTX_VARIABLE},
                 {API_ITT, "ITT", ITT_VARIABLE},
                 {API_KOKKOS, "Kokkos", "KOKKOS_TOOLS_LIBS"}};
    const struct shm_regions *regions = run->segment.regions;
    TABLE_EACH (tool, tools) {
        if (regions->apis_held_by_others >> tool->api &
            ~(run->options.forward_targets >> tool->api) & 1)
            warn("another tool holds %s, so it gets the program's %s regions and prun does not",
                 tool->variable, tool->title);
        if (regions->absent_forward_targets >> tool->api & 1)
            warn("--forward %s sent nothing: %s names no tool; run prun under that tool",
                 region_api_name(tool->api), tool->variable);
    }
}

void regions_warn(const struct run *run, const struct profile *profile)
{
    warn_of_mismatches(profile);
    warn_of_troubles(run);
    warn_of_other_tools(run);
    if (run->child.ended && !run->options.ignores_regions)
        static_annotations_warn(profile);
    const struct window_request *window = &run->options.window;
    uint64_t entries = run->segment.regions->window_entries;
    if (run->child.ended && window->region && entries < window->first_entry)
        warn("nothing was recorded: region '%s' began %" PRIu64 " times; a run without "
             "--window-region shows the regions' names and calls",
             window->region, entries);
}
