#include "launcher/accounting/devices/device_copy.h"

#include "base/text.h"
#include "launcher/cli/messages.h"

/* As for CPU time: a larger gap is not spread over the samples. */
static const double MOST_IDLE_SCALE = 1.25;

static bool has_work(const struct run *run)
{
    return run->devices && run->devices->list.streams.count;
}

static uint32_t child_node(struct profile *profile, struct map *children, uint32_t parent,
                           uint32_t address)
{
    uint32_t *number = map_at(children, parent, address);
    (void)ARRAY_NUMBERED(profile->nodes, number, parent, .address = address);
    return *number;
}

uint32_t *device_nodes_copy(const struct run *run, struct tree_copy *copy)
{
    if (!has_work(run))
        return NULL;
    const struct device_cells *cells = &run->devices->cells;
    uint32_t *nodes = xcalloc(cells->list.count, sizeof *nodes);
    struct map children = {0};
    ARRAY_EACH (cell, cells->list) {
        uint32_t node = tree_copy_node(copy, cell->node);
        bool is_named = cell->frame - FIRST_NAMED_FRAME < copy->profile->named_frames.count;
        if (cell->frame && (!node || copy->depths[cell->node] == MAX_STACK_DEPTH))
            node = child_node(copy->profile, &children, 0, MARKER_CUT);
        if (cell->frame)
            node = child_node(copy->profile, &children, node,
                              is_named ? cell->frame : MARKER_TABLE_FULL);
        nodes[cell - cells->list.items] = node;
    }
    map_free(&children);
    return nodes;
}

static uint32_t add_metric(struct profile *profile, const char *name, const char *label,
                           const char *unit)
{
    profile_add_metric(profile,
                       (struct metric_description){name, label, unit, SCOPE_STACKS, MERGE_SUM});
    return profile->metrics.count - 1;
}

static void add_cell(struct profile *profile, struct profile_cell cell, uint32_t metric,
                     uint64_t weight)
{
    cell.metric = metric;
    cell.weight = weight;
    cell.region = cell.region <= profile->regions.count ? cell.region : 0;
    if (weight)
        *ARRAY_ADD(profile->cells) = cell;
}

static void add_work(const struct device_ledger *ledger, const uint32_t *nodes,
                     struct profile *profile)
{
    uint32_t first_stream = profile->threads.count;
    ARRAY_EACH (stream, ledger->list.streams)
        *ARRAY_ADD(profile->threads) = (struct profile_thread){
            stream->pid, stream->number, .flags = THREAD_STREAM,
            .order = stream_id(stream - ledger->list.streams.items),
            .name = formatted("GPU %u%s", ledger->list.devices.items[stream->device].number,
                              stream->is_rest ? ", other streams" : "")};
    uint32_t calls = add_metric(profile, DEVICE_CALLS_NAME, "kernels and copies", UNIT_COUNT);
    uint32_t bytes = add_metric(profile, DEVICE_BYTES_NAME, "bytes copied or set", UNIT_BYTES);
    ARRAY_EACH (cell, ledger->cells.list) {
        if (!cell->frame)
            continue;
        struct profile_cell copy = {nodes[cell - ledger->cells.list.items],
                                    first_stream + cell->place, .region = cell->region,
                                    .entry = device_cell_entry(&ledger->cells, cell)};
        add_cell(profile, copy, METRIC_USER, cell->ns);
        add_cell(profile, copy, calls, cell->calls);
        add_cell(profile, copy, bytes, cell->bytes);
    }
}

static bool is_idle_time_of(const struct device_cell *cell, const struct profile_thread *thread)
{
    return !cell->frame && cell->place == thread->order && cell->ns > 0;
}

/* The whole is exact, and samples divide it. */
static void add_idle_time(const struct run *run, const uint32_t *nodes, double idle_ns,
                          uint32_t main, struct profile *profile)
{
    const struct device_cells *cells = &run->devices->cells;
    const struct profile_thread *thread = &profile->threads.items[main];
    uint32_t metric = add_metric(profile, DEVICE_IDLE_NAME, "time with idle devices", UNIT_NS);
    double sampled_ns = 0;
    ARRAY_EACH (cell, cells->list)
        if (is_idle_time_of(cell, thread) && nodes[cell - cells->list.items])
            sampled_ns += (double)cell->ns;
    double scale = MIN(idle_ns / MAX(sampled_ns, 1), MOST_IDLE_SCALE);
    ARRAY_EACH (cell, cells->list) {
        struct profile_cell copy = {nodes[cell - cells->list.items], main,
                                    .samples = MAX(cell->ns / run->segment.period_ns, 1),
                                    .region = cell->region,
                                    .entry = device_cell_entry(cells, cell)};
        if (is_idle_time_of(cell, thread) && copy.node)
            add_cell(profile, copy, metric, (uint64_t)((double)cell->ns * scale));
    }
    ARRAY_ADD(profile->nodes)->address = MARKER_NOT_SAMPLED;
    add_cell(profile, (struct profile_cell){profile->nodes.count, .thread = main}, metric,
             (uint64_t)MAX(idle_ns - sampled_ns * scale, 0));
}

static void add_scalar(struct profile *profile, const char *name, const char *label,
                       const char *unit, enum metric_merge merge, uint64_t value)
{
    profile_add_metric(profile, (struct metric_description){name, label, unit, SCOPE_RANK, merge})
        ->value = value;
}

static void add_devices(const struct run *run, struct profile *profile)
{
    json_t *list = json_array();
    int64_t peak_bytes = 0;
    ARRAY_EACH (device, run->devices->list.devices) {
        json_array_append_new(list,
                              json_pack("{so so si sf sI}", "id", text_to_json(device->id), "name",
                                        text_to_json(device->name), "number", device->number,
                                        "busy_seconds", (double)device->busy.total_ns / 1e9,
                                        "peak_memory_bytes", (json_int_t)device->peak_bytes));
        peak_bytes = MAX(peak_bytes, device->peak_bytes);
    }
    json_object_set_new(profile->facts, DEVICES_FACT, list);
    add_scalar(profile, DEVICE_BUSY_NAME, "time with a busy device", UNIT_NS, MERGE_SUM,
               run->devices->busy.total_ns);
    add_scalar(profile, DEVICE_MEMORY_NAME, "peak memory on a device", UNIT_BYTES, MERGE_MAX,
               peak_bytes);
    add_scalar(profile, LOST_DEVICE_RECORDS_NAME, "lost records of devices", UNIT_COUNT, MERGE_SUM,
               run->segment.devices->lost_records);
}

void device_cells_copy(const struct run *run, const uint32_t *nodes, int64_t paused_ns,
                       struct profile *profile)
{
    if (!has_work(run))
        return;
    const struct device_ledger *ledger = run->devices;
    int64_t watched_ns =
        MAX(MIN(ledger->known_ns, run->end_ns) - run->start_ns - paused_ns, ledger->busy.total_ns);
    for (uint32_t thread = 0; thread < profile->threads.count; thread++)
        if (profile->threads.items[thread].flags & THREAD_MAIN)
            add_idle_time(run, nodes, (double)(watched_ns - ledger->busy.total_ns), thread,
                          profile);
    add_work(ledger, nodes, profile);
    add_devices(run, profile);
    json_object_set_new(profile->facts, DEVICE_SECONDS_FACT, json_real((double)watched_ns / 1e9));
}

void device_epochs_copy(const struct run *run, struct profile *profile)
{
    uint32_t count = profile->epochs.count;
    if (!has_work(run) || !count)
        return;
    const struct device_cells *cells = &run->devices->cells;
    struct profile_metric *busy = profile_find_metric(profile, DEVICE_BUSY_NAME);
    busy->by_epoch = xcalloc(count, sizeof *busy->by_epoch);
    for (uint32_t epoch = 0; epoch < cells->log->count; epoch++)
        busy->by_epoch[MIN(epoch, count - 1)] +=
            (uint64_t)epoch_log_growth(cells->log, epoch, cells->busy_entry);
}

void devices_warn(const struct run *run)
{
    if (run->devices && run->segment.devices->lost_records)
        warn("some records of the GPU's work were lost, or the work had not ended when its process "
             "did, so device time reads too low; -O metrics has their number");
}
