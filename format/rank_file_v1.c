#include "format/rank_file_v1.h"

/* What version 1 had of the sets that have grown since, or may. */
enum { V1_MARKERS = 9, V1_COUNTERS = 16, V1_METRICS = METRIC_FIRST_COUNTER + V1_COUNTERS };

static void get_facts(struct reader *in, struct profile *profile)
{
    AUTO_FREE char *text = read_text(in);
    json_decref(profile->facts);
    profile->facts = json_loads(text, 0, NULL);
}

static void get_module(struct reader *in, struct profile *profile)
{
    struct profile_module *module = ARRAY_ADD(profile->modules);
    module->path = read_text(in);
    module->id = read_text(in);
    module->flags = read_below(in, UINT32_MAX);
}

static void get_thread(struct reader *in, struct profile *profile)
{
    struct profile_thread *thread = ARRAY_ADD(profile->threads);
    thread->pid = read_below(in, UINT32_MAX);
    thread->tid = read_below(in, UINT32_MAX);
    thread->program = read_below(in, profile->modules.count + 1);
    thread->flags = read_below(in, UINT32_MAX);
    thread->lifetime_ns = read_number(in);
    thread->order = read_below(in, UINT32_MAX);
}

static void get_node(struct reader *in, struct profile *profile)
{
    uint32_t previous = profile->nodes.count;
    struct profile_node *node = ARRAY_ADD(profile->nodes);
    node->parent = previous - read_below(in, previous + 1);
    node->module = read_below(in, profile->modules.count + 1);
    node->address = read_below(in, node->module ? UINT64_MAX : V1_MARKERS);
}

static void get_cell(struct reader *in, struct profile *profile)
{
    struct profile_cell *cell = ARRAY_ADD(profile->cells);
    cell->node = read_below(in, profile->nodes.count) + 1;
    cell->thread = read_below(in, profile->threads.count);
    cell->metric = read_below(in, V1_METRICS);
    cell->samples = read_below(in, UINT32_MAX);
    cell->weight = read_number(in);
}

static void get_call(struct reader *in, struct profile *profile)
{
    struct profile_call *call = ARRAY_ADD(profile->calls);
    call->name = read_text(in);
    call->file = read_text(in);
    call->group = read_below(in, CALL_GROUP_COUNT);
    call->thread = read_below(in, UINT32_MAX);
    call->module = read_below(in, profile->modules.count + 1);
    call->address = read_number(in);
    call->size_bin = read_below(in, SIZE_BINS);
    call->calls = read_number(in);
    call->ns = read_number(in);
    call->bytes = read_number(in);
    call->live_at_peak = read_number(in);
}

static void get_region(struct reader *in, struct profile *profile)
{
    struct profile_region *region = ARRAY_ADD(profile->regions);
    region->parent = read_below(in, MIN(profile->regions.count, MAX_REGION_PATHS));
    region->kind = read_below(in, REGION_KIND_COUNT);
    region->api = read_below(in, API_COUNT);
    region->flags = read_below(in, UINT32_MAX);
    region->module = read_below(in, profile->modules.count + 1);
    region->number =
        region->kind == REGION_CALL ? read_below(in, CALL_GROUP_COUNT) : read_number(in);
    region->name = read_text(in);
}

static void get_region_time(struct reader *in, struct profile *profile)
{
    struct region_time *time = ARRAY_ADD(profile->region_times);
    time->region = read_below(in, profile->regions.count) + 1;
    time->thread = read_below(in, UINT32_MAX);
    time->calls = read_number(in);
    time->self_ns = read_number(in);
    time->counts_are_sampled = read_below(in, 2);
    for (uint64_t i = 0, count = read_below(in, V1_COUNTERS + 1); i < count; i++)
        time->counts[i] = read_number(in);
}

static void get_cell_regions(struct reader *in, struct profile *profile)
{
    ARRAY_EACH (cell, profile->cells)
        cell->region = read_below(in, profile->regions.count + 1);
    in->failed |= reader_has_more(in);
}

/* A section's tag is its index here. */
static void (*const record_readers[])(struct reader *, struct profile *) = {
    get_facts, get_module, get_thread,      get_node,         get_cell,
    get_call,  get_region, get_region_time, get_cell_regions,
};

/* Version 1 has no table of metrics, and its scalars are among the facts. */
static void add_metrics(struct profile *profile)
{
    static const struct metric_description scalars[] = {
        {"peak_memory_bytes", "peak memory", UNIT_BYTES, SCOPE_RANK, MERGE_MAX},
        {"heap_peak_bytes", "peak of the heap", UNIT_BYTES, SCOPE_RANK, MERGE_MAX},
        {"threads", "threads", UNIT_COUNT, SCOPE_RANK, MERGE_SUM},
        {"processes", "processes", UNIT_COUNT, SCOPE_RANK, MERGE_SUM},
        {"lost_samples", "lost samples", UNIT_COUNT, SCOPE_RANK, MERGE_SUM},
        {"skipped_samples", "skipped samples", UNIT_COUNT, SCOPE_RANK, MERGE_SUM},
    };
    size_t counters =
        MIN(json_array_size(json_object_get(profile->facts, "counters")), V1_COUNTERS);
    ARRAY_EACH (cell, profile->cells)
        if (cell->metric >= METRIC_FIRST_COUNTER + counters)
            counters = cell->metric - METRIC_FIRST_COUNTER + 1;
    profile_start_metrics(profile, counters);
    TABLE_EACH (scalar, scalars)
        profile_add_metric(profile, *scalar)->value =
            MAX(json_integer_value(json_object_get(profile->facts, scalar->name)), 0);
}

bool rank_file_v1_decode(const struct bytes *payload, struct profile *profile)
{
    struct reader in = reader_of(payload);
    while (reader_has_more(&in)) {
        uint64_t tag = read_number(&in);
        struct reader body = read_block(&in);
        while (tag < COUNT_OF(record_readers) && reader_has_more(&body))
            record_readers[tag](&body, profile);
        in.failed |= body.failed;
    }
    add_metrics(profile);
    return !in.failed;
}
