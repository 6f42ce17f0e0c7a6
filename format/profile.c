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

static void keep_weights(struct profile_epochs *epochs, uint32_t first, uint32_t end)
{
    size_t kept = 0;
    ARRAY_EACH (part, epochs->weights)
        if (part->epoch >= first && part->epoch < end && part->weight)
            epochs->weights.items[kept++] =
                (struct epoch_weight){part->cell, part->epoch - first, part->weight};
    epochs->weights.count = kept;
}

static double rate_of(const struct profile_cell *cell)
{
    return cell->mean_rate > 0 ? cell->mean_rate : 1;
}

/* Leaves each cell what the epochs' weights give it, and the samples that those had. */
static void narrow_cells(struct profile *profile)
{
    struct epoch_weight *parts = profile->epochs.weights.items;
    AUTO_FREE double *shares_per_rate = xcalloc(profile->cells.count + 1, sizeof *shares_per_rate);
    size_t kept = 0;
    for (size_t at = 0, count = profile->epochs.weights.count; at < count;) {
        uint32_t index = parts[at].cell;
        struct profile_cell cell = profile->cells.items[index];
        uint64_t weight = 0;
        for (; at < count && parts[at].cell == index; at++) {
            weight += parts[at].weight;
            parts[at].cell = kept;
        }
        shares_per_rate[kept] = (double)weight / (double)cell.weight / rate_of(&cell);
        cell.weight = weight;
        profile->cells.items[kept++] = cell;
    }
    profile->cells.count = kept;
    sample_periods_find(profile);
    ARRAY_EACH (cell, profile->cells) {
        double samples =
            (double)cell->samples * shares_per_rate[cell - profile->cells.items] * rate_of(cell);
        /* A cell that had samples keeps one, since a cell with none is no measurement. */
        cell->samples = cell->samples ? MAX((uint64_t)(samples + 0.5), 1) : 0;
    }
}

static void narrow_scalar(struct profile_metric *scalar, uint32_t first, uint32_t end)
{
    scalar->value = 0;
    for (uint32_t epoch = first; epoch < end; epoch++) {
        uint64_t value = scalar->by_epoch[epoch - first] = scalar->by_epoch[epoch];
        scalar->value =
            scalar->merge == MERGE_MAX ? MAX(scalar->value, value) : scalar->value + value;
    }
}

void profile_keep_epochs(struct profile *profile, uint64_t from_ns, uint64_t to_ns)
{
    struct profile_epochs *epochs = &profile->epochs;
    uint32_t first = 0, end;
    while (first < epochs->count && epochs->first_edge_ns + first * epochs->length_ns < from_ns)
        first++;
    for (end = first;
         end < epochs->count && epochs->first_edge_ns + (end + 1) * epochs->length_ns <= to_ns;)
        end++;
    keep_weights(epochs, first, end);
    sample_periods_narrow(profile->facts, first, end);
    narrow_cells(profile);
    ARRAY_EACH (metric, profile->metrics)
        if (metric->by_epoch)
            narrow_scalar(metric, first, end);
    epochs->first_edge_ns += first * epochs->length_ns;
    epochs->count = end - first;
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
    free(profile->peers.items);
    json_decref(profile->facts);
    free(profile->modules.items);
    free(profile->threads.items);
    free(profile->nodes.items);
    free(profile->cells.items);
    *profile = (struct profile){0};
}
