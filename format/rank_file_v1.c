#include "format/profile.h"

static const char MAGIC[] = "PRUNRANK";

static void put_facts(struct bytes *out, const struct profile *profile)
{
    AUTO_FREE char *text = json_dumps(profile->facts, JSON_COMPACT | JSON_REAL_PRECISION(15));
    bytes_put_text(out, text);
}

static void get_facts(struct reader *in, struct profile *profile)
{
    AUTO_FREE char *text = read_text(in);
    json_decref(profile->facts);
    profile->facts = json_loads(text, 0, NULL);
}

static void put_modules(struct bytes *out, const struct profile *profile)
{
    ARRAY_EACH (module, profile->modules) {
        bytes_put_text(out, module->path);
        bytes_put_text(out, module->id);
        bytes_put_number(out, module->flags);
    }
}

static void get_module(struct reader *in, struct profile *profile)
{
    struct profile_module *module = ARRAY_ADD(profile->modules);
    module->path = read_text(in);
    module->id = read_text(in);
    module->flags = read_below(in, UINT32_MAX);
    in->failed |= !module_id_is_valid(module->id);
}

static void put_threads(struct bytes *out, const struct profile *profile)
{
    ARRAY_EACH (thread, profile->threads) {
        bytes_put_number(out, thread->pid);
        bytes_put_number(out, thread->tid);
        bytes_put_number(out, thread->program);
        bytes_put_number(out, thread->flags);
        bytes_put_number(out, thread->lifetime_ns);
        bytes_put_number(out, thread->order);
    }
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

static void put_nodes(struct bytes *out, const struct profile *profile)
{
    uint32_t number = 0;
    ARRAY_EACH (node, profile->nodes) {
        bytes_put_number(out, number++ - node->parent);
        bytes_put_number(out, node->module);
        bytes_put_number(out, node->address);
    }
}

static void get_node(struct reader *in, struct profile *profile)
{
    uint32_t previous = profile->nodes.count;
    struct profile_node *node = ARRAY_ADD(profile->nodes);
    node->parent = previous - read_below(in, previous + 1);
    node->module = read_below(in, profile->modules.count + 1);
    node->address = read_below(in, node->module ? UINT64_MAX : MARKER_COUNT);
}

static void put_cells(struct bytes *out, const struct profile *profile)
{
    ARRAY_EACH (cell, profile->cells) {
        bytes_put_number(out, cell->node - 1);
        bytes_put_number(out, cell->thread);
        bytes_put_number(out, cell->metric);
        bytes_put_number(out, cell->samples);
        bytes_put_number(out, cell->weight);
    }
}

static void get_cell(struct reader *in, struct profile *profile)
{
    struct profile_cell *cell = ARRAY_ADD(profile->cells);
    cell->node = read_below(in, profile->nodes.count) + 1;
    cell->thread = read_below(in, profile->threads.count);
    cell->metric = read_below(in, METRIC_COUNT);
    cell->samples = read_below(in, UINT32_MAX);
    cell->weight = read_number(in);
}

static void put_calls(struct bytes *out, const struct profile *profile)
{
    ARRAY_EACH (call, profile->calls) {
        bytes_put_text(out, call->name);
        bytes_put_text(out, call->file);
        const uint64_t numbers[] = {call->group,   call->thread,   call->module,
                                    call->address, call->size_bin, call->calls,
                                    call->ns,      call->bytes,    call->live_at_peak};
        TABLE_EACH (number, numbers)
            bytes_put_number(out, *number);
    }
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

static void put_regions(struct bytes *out, const struct profile *profile)
{
    ARRAY_EACH (region, profile->regions) {
        const uint64_t numbers[] = {region->parent, region->kind,   region->api,
                                    region->flags,  region->module, region->number};
        TABLE_EACH (number, numbers)
            bytes_put_number(out, *number);
        bytes_put_text(out, region->name);
    }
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

static void put_region_times(struct bytes *out, const struct profile *profile)
{
    ARRAY_EACH (time, profile->region_times) {
        unsigned counters = MAX_COUNTERS;
        while (counters && !time->counts[counters - 1])
            counters--;
        const uint64_t numbers[] = {
            time->region - 1,         time->thread, time->calls, time->self_ns,
            time->counts_are_sampled, counters};
        TABLE_EACH (number, numbers)
            bytes_put_number(out, *number);
        for (unsigned i = 0; i < counters; i++)
            bytes_put_number(out, time->counts[i]);
    }
}

static void get_region_time(struct reader *in, struct profile *profile)
{
    struct region_time *time = ARRAY_ADD(profile->region_times);
    time->region = read_below(in, profile->regions.count) + 1;
    time->thread = read_below(in, UINT32_MAX);
    time->calls = read_number(in);
    time->self_ns = read_number(in);
    time->counts_are_sampled = read_below(in, 2);
    for (uint64_t i = 0, count = read_below(in, MAX_COUNTERS + 1); i < count; i++)
        time->counts[i] = read_number(in);
}

static void put_cell_regions(struct bytes *out, const struct profile *profile)
{
    for (size_t i = 0; profile->regions.count && i < profile->cells.count; i++)
        bytes_put_number(out, profile->cells.items[i].region);
}

static void get_cell_regions(struct reader *in, struct profile *profile)
{
    ARRAY_EACH (cell, profile->cells)
        cell->region = read_below(in, profile->regions.count + 1);
    in->failed |= reader_has_more(in);
}

/* A section's tag is its index here. */
static const struct section {
    void (*put_all)(struct bytes *, const struct profile *);
    void (*get_one)(struct reader *, struct profile *);
} sections[] = {
    {put_facts, get_facts},
    {put_modules, get_module},
    {put_threads, get_thread},
    {put_nodes, get_node},
    {put_cells, get_cell},
    {put_calls, get_call},
    {put_regions, get_region},
    {put_region_times, get_region_time},
    {put_cell_regions, get_cell_regions},
};

struct bytes profile_encode(const struct profile *profile)
{
    AUTO_BYTES struct bytes payload = {0};
    TABLE_EACH (section, sections) {
        AUTO_BYTES struct bytes body = {0};
        section->put_all(&body, profile);
        bytes_put_number(&payload, section - sections);
        bytes_put_number(&payload, body.size);
        bytes_append(&payload, body.data, body.size);
    }
    return bytes_seal(MAGIC, &payload);
}

static bool depth_is_bounded(const struct profile *profile)
{
    AUTO_FREE uint32_t *depths =
        xcalloc(MAX(profile->nodes.count, profile->regions.count) + 1, sizeof *depths);
    for (size_t i = 0; i < profile->nodes.count; i++)
        if ((depths[i + 1] = depths[profile->nodes.items[i].parent] + 1) > MAX_STACK_DEPTH)
            return false;
    for (size_t i = 0; i < profile->regions.count; i++)
        if ((depths[i + 1] = depths[profile->regions.items[i].parent] + 1) > MAX_REGION_DEPTH)
            return false;
    return true;
}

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
        MIN(json_array_size(json_object_get(profile->facts, "counters")), MAX_COUNTERS);
    ARRAY_EACH (cell, profile->cells)
        if (cell->metric >= METRIC_FIRST_COUNTER + counters)
            counters = cell->metric - METRIC_FIRST_COUNTER + 1;
    profile_start_metrics(profile, counters);
    TABLE_EACH (scalar, scalars)
        profile_add_metric(profile, *scalar)->value =
            MAX(json_integer_value(json_object_get(profile->facts, scalar->name)), 0);
}

struct error *profile_decode_payload(const struct bytes *payload, struct profile *profile)
{
    struct reader in = reader_of(payload);
    while (reader_has_more(&in)) {
        uint64_t tag = read_number(&in);
        struct reader body = read_block(&in);
        while (tag < COUNT_OF(sections) && reader_has_more(&body))
            sections[tag].get_one(&body, profile);
        in.failed |= body.failed;
    }
    if (in.failed || !json_is_object(profile->facts) || !depth_is_bounded(profile))
        return error_new("its contents are malformed");
    add_metrics(profile);
    return NULL;
}

struct error *profile_decode_epochs(const struct bytes *file, struct profile *profile)
{
    (void)file, (void)profile;
    return NULL;
}

struct error *profile_decode(const struct bytes *file, struct profile *profile)
{
    AUTO_BYTES struct bytes payload = {0};
    struct error *error = bytes_unseal(MAGIC, file, &payload);
    return error ? error : profile_decode_payload(&payload, profile);
}
