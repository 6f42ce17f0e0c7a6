#include "format/profile.h"

struct profile_metric *profile_add_metric(struct profile *profile, struct metric_description metric)
{
    struct profile_metric *added = ARRAY_ADD(profile->metrics);
    *added = (struct profile_metric){.name = xstrdup(metric.name),
                                     .label = xstrdup(metric.label),
                                     .unit = xstrdup(metric.unit),
                                     .scope = metric.scope,
                                     .merge = metric.merge};
    return added;
}

void profile_start_metrics(struct profile *profile, unsigned counter_count)
{
    static const struct metric_description times[METRIC_FIRST_COUNTER] = {
        [METRIC_USER] = {"user", "user time", UNIT_NS, SCOPE_STACKS, MERGE_SUM},
        [METRIC_KERNEL] = {"kernel", "kernel time", UNIT_NS, SCOPE_STACKS, MERGE_SUM},
        [METRIC_OFF_CPU] = {"off_cpu", "time off the CPU", UNIT_NS, SCOPE_STACKS, MERGE_SUM},
    };
    TABLE_EACH (time, times)
        profile_add_metric(profile, *time);
    for (unsigned i = 0; i < counter_count; i++) {
        AUTO_FREE char *name = formatted("counter %u", i);
        profile_add_metric(
            profile, (struct metric_description){name, name, UNIT_COUNT, SCOPE_STACKS, MERGE_SUM});
    }
    profile->counter_count = counter_count;
}

struct profile_metric *profile_find_metric(const struct profile *profile, const char *name)
{
    ARRAY_EACH (metric, profile->metrics)
        if (strcmp(metric->name, name) == 0)
            return metric;
    return NULL;
}

static bool epoch_lies_between(const struct profile_epochs *epochs, uint32_t epoch,
                               uint64_t from_ns, uint64_t to_ns)
{
    uint64_t start_ns = epochs->first_edge_ns + epoch * epochs->length_ns;
    return start_ns >= from_ns && start_ns + epochs->length_ns <= to_ns;
}

static void keep_cells(struct profile *profile, uint64_t from_ns, uint64_t to_ns)
{
    AUTO_FREE uint64_t *weights = xcalloc(profile->cells.count + 1, sizeof *weights);
    ARRAY_EACH (part, profile->epochs.weights)
        if (epoch_lies_between(&profile->epochs, part->epoch, from_ns, to_ns))
            weights[part->cell] += part->weight;
    size_t kept = 0;
    ARRAY_EACH (cell, profile->cells) {
        uint64_t weight = weights[cell - profile->cells.items];
        if (!weight)
            continue;
        /* A cell that had samples keeps one, since a cell with none is no measurement. */
        double samples = (double)cell->samples * (double)weight / (double)cell->weight;
        cell->samples = cell->samples ? MAX((uint64_t)(samples + 0.5), 1) : 0;
        cell->weight = weight;
        profile->cells.items[kept++] = *cell;
    }
    profile->cells.count = kept;
    profile->epochs.weights.count = 0;
}

void profile_keep_epochs(struct profile *profile, uint64_t from_ns, uint64_t to_ns)
{
    keep_cells(profile, from_ns, to_ns);
    ARRAY_EACH (metric, profile->metrics) {
        if (!metric->by_epoch)
            continue;
        metric->value = 0;
        for (uint32_t epoch = 0; epoch < profile->epochs.count; epoch++)
            if (epoch_lies_between(&profile->epochs, epoch, from_ns, to_ns))
                metric->value = metric->merge == MERGE_MAX
                                    ? MAX(metric->value, metric->by_epoch[epoch])
                                    : metric->value + metric->by_epoch[epoch];
    }
}

void profile_free(struct profile *profile)
{
    ARRAY_EACH (module, profile->modules) {
        free(module->path);
        free(module->id);
    }
    ARRAY_EACH (call, profile->calls) {
        free(call->name);
        free(call->file);
    }
    ARRAY_EACH (region, profile->regions)
        free(region->name);
    ARRAY_EACH (metric, profile->metrics) {
        free(metric->name);
        free(metric->label);
        free(metric->unit);
        free(metric->by_epoch);
    }
    ARRAY_EACH (frame, profile->named_frames) {
        free(frame->kind);
        free(frame->name);
        free(frame->file);
    }
    ARRAY_EACH (thread, profile->threads)
        free(thread->name);
    free(profile->metrics.items);
    free(profile->named_frames.items);
    free(profile->late_frames.items);
    free(profile->epochs.weights.items);
    free(profile->regions.items);
    free(profile->region_times.items);
    free(profile->calls.items);
    json_decref(profile->facts);
    free(profile->modules.items);
    free(profile->threads.items);
    free(profile->nodes.items);
    free(profile->cells.items);
    *profile = (struct profile){0};
}
