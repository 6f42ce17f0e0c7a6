#include "format/profile_check.h"

/* The year 2262, and 104 days, so that no sum of the epochs' lengths overflows. */
#define LATEST_DATE_NS (UINT64_C(1) << 63)
#define LONGEST_EPOCH_NS (UINT64_C(1) << 53)

static bool metrics_are_sound(const struct profile *profile)
{
    size_t fixed = (size_t)METRIC_FIRST_COUNTER + profile->counter_count;
    if (profile->counter_count > MAX_COUNTERS || profile->metrics.count < fixed ||
        profile->metrics.count > MAX_METRICS)
        return false;
    ARRAY_EACH (metric, profile->metrics)
        if ((unsigned)metric->scope >= SCOPE_COUNT || (unsigned)metric->merge >= MERGE_COUNT ||
            (metric < profile->metrics.items + fixed && metric->scope != SCOPE_STACKS))
            return false;
    return true;
}

static bool places_are_sound(const struct profile *profile)
{
    ARRAY_EACH (module, profile->modules)
        if (!module_id_is_valid(module->id))
            return false;
    ARRAY_EACH (thread, profile->threads)
        if (thread->program > profile->modules.count)
            return false;
    return true;
}

static bool nodes_are_sound(const struct profile *profile)
{
    AUTO_FREE uint16_t *depths = xcalloc(profile->nodes.count + 1, sizeof *depths);
    for (size_t i = 0; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        if (node->parent > i || node->module > profile->modules.count ||
            (!node->module && node->address >= MARKER_COUNT &&
             node->address - FIRST_NAMED_FRAME >= profile->named_frames.count) ||
            (depths[i + 1] = depths[node->parent] + 1) > MAX_STACK_DEPTH)
            return false;
    }
    return true;
}

static bool regions_are_sound(const struct profile *profile)
{
    AUTO_FREE uint16_t *depths = xcalloc(profile->regions.count + 1, sizeof *depths);
    for (size_t i = 0; i < profile->regions.count; i++) {
        const struct profile_region *region = &profile->regions.items[i];
        if (region->parent > i || region->parent >= MAX_REGION_PATHS ||
            (unsigned)region->kind >= REGION_KIND_COUNT || (unsigned)region->api >= API_COUNT ||
            region->module > profile->modules.count ||
            (region->kind == REGION_CALL && region->number >= CALL_GROUP_COUNT) ||
            (depths[i + 1] = depths[region->parent] + 1) > MAX_REGION_DEPTH)
            return false;
    }
    ARRAY_EACH (time, profile->region_times)
        if (!time->region || time->region > profile->regions.count || time->thread == UINT32_MAX)
            return false;
    return true;
}

static bool measurements_are_sound(const struct profile *profile)
{
    ARRAY_EACH (cell, profile->cells)
        if (!cell->node || cell->node > profile->nodes.count ||
            cell->thread >= profile->threads.count || cell->metric >= profile->metrics.count ||
            profile->metrics.items[cell->metric].scope != SCOPE_STACKS ||
            cell->region > profile->regions.count)
            return false;
    ARRAY_EACH (call, profile->calls)
        if ((unsigned)call->group >= CALL_GROUP_COUNT || call->module > profile->modules.count ||
            call->size_bin >= SIZE_BINS || call->node > profile->nodes.count ||
            call->thread == UINT32_MAX)
            return false;
    ARRAY_EACH (peer, profile->peers)
        if (peer->number > MAX_RANKS)
            return false;
    return true;
}

static bool epochs_are_sound(const struct profile_epochs *epochs)
{
    return !epochs->count ||
           (epochs->count <= MAX_EPOCHS && __builtin_popcountll(epochs->length_ns) == 1 &&
            epochs->length_ns <= LONGEST_EPOCH_NS && epochs->first_edge_ns < LATEST_DATE_NS &&
            epochs->first_edge_ns % epochs->length_ns == 0);
}

bool profile_is_sound(const struct profile *profile)
{
    return json_is_object(profile->facts) && metrics_are_sound(profile) &&
           places_are_sound(profile) && nodes_are_sound(profile) && regions_are_sound(profile) &&
           measurements_are_sound(profile) && epochs_are_sound(&profile->epochs);
}
