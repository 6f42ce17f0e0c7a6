#include "reports/merge/rank_devices.h"

#include "reports/model/launch_stubs.h"

static uint32_t metric_number(const struct profile *profile, const char *name)
{
    const struct profile_metric *metric = profile_find_metric(profile, name);
    return metric ? metric - profile->metrics.items : UINT32_MAX;
}

void rank_devices_begin(struct rank_state *rank)
{
    struct rank_devices *own = &rank->devices;
    own->calls_metric = metric_number(rank->profile, DEVICE_CALLS_NAME);
    own->bytes_metric = metric_number(rank->profile, DEVICE_BYTES_NAME);
    own->idle_metric = metric_number(rank->profile, DEVICE_IDLE_NAME);
}

static bool is_launcher(const struct catalog *catalog, uint32_t function, uint32_t work)
{
    const struct function *functions = catalog->functions.items;
    return functions[function].group == GROUP_USER &&
           !function_is_launch_stub(&functions[function], &functions[work]);
}

void rank_devices_locate(struct rank_state *rank, uint32_t node, struct resolved_stack *stack)
{
    struct catalog *catalog = &rank->model->catalog;
    uint32_t work = rank->model->contexts.items[stack->context].function;
    if (stack->has_launch_site || stack->python.innermost)
        return;
    stack->has_launch_site = true;
    for (; node; node = rank->profile->nodes.items[node - 1].parent) {
        const struct profile_node *frame = &rank->profile->nodes.items[node - 1];
        uint32_t module = rank->modules[frame->module];
        if (!frame->module || catalog->modules.items[module]->identity.flags & MODULE_SAMPLER)
            continue;
        const uint32_t *chain = catalog_chain(catalog, module, frame->address);
        for (uint32_t level = chain[0]; level; level--)
            if (!chain_is_system_inline(chain, level) && is_launcher(catalog, chain[level], work)) {
                stack->user_site =
                    catalog_line(catalog, module, frame->address, level - 1, chain[level]);
                return;
            }
    }
}

static void add_counts(const struct rank_devices *own, const struct profile_cell *cell,
                       struct device_amounts *amounts)
{
    amounts->calls += cell->metric == own->calls_metric ? (double)cell->weight : 0;
    amounts->bytes += cell->metric == own->bytes_metric ? (double)cell->weight : 0;
}

static void add_work(struct rank_state *rank, const struct profile_cell *cell,
                     const struct resolved_stack *stack, double seconds)
{
    struct device_table *table = &rank->model->devices;
    struct rank_devices *own = &rank->devices;
    uint32_t function = rank->model->contexts.items[stack->context].function;
    enum device_work work = device_work_named(model_function(rank->model, function)->name);
    struct work_row *row = work_list_row(&table->by_site, function, stack->user_site);
    add_counts(own, cell, &row->amounts);
    *SPARSE_TOUCH(own->site_seconds, row - table->by_site.rows.items) += seconds;
    if (work == WORK_KERNEL) {
        row = work_list_row(&table->kernels, function, 0);
        add_counts(own, cell, &row->amounts);
        *SPARSE_TOUCH(own->kernel_seconds, row - table->kernels.rows.items) += seconds;
        return;
    }
    struct device_amounts *direction = &table->directions[direction_of(work)];
    add_counts(own, cell, direction);
    direction->pageable_seconds += device_transfer_of(work)->is_pageable ? seconds : 0;
    own->direction_seconds[direction_of(work)] += seconds;
}

void rank_devices_add_cell(struct rank_state *rank, const struct profile_cell *cell,
                           const struct resolved_stack *stack)
{
    struct rank_devices *own = &rank->devices;
    bool is_work = rank->uses[cell->thread].class == DEVICE_STREAM;
    bool is_idle = cell->metric == own->idle_metric;
    if (!is_work && !is_idle)
        return;
    double seconds = is_idle || cell->metric < METRIC_OFF_CPU ? (double)cell->weight / 1e9 : 0;
    const struct context *contexts = rank->model->contexts.items;
    for (uint32_t at = stack->context; at && seconds > 0; at = contexts[at].parent) {
        struct device_seconds *function = SPARSE_TOUCH(own->functions, contexts[at].function);
        *(is_idle ? &function->idle : &function->work) += contexts[at].is_recursion ? 0 : seconds;
    }
    if (is_idle)
        SPARSE_TOUCH(own->functions, contexts[contexts[stack->context].charged].row)
            ->charged_idle += seconds;
    else
        add_work(rank, cell, stack, seconds);
}

static void add_devices(struct rank_state *rank, unsigned number)
{
    struct catalog *catalog = &rank->model->catalog;
    const json_t *facts = rank->profile->facts, *device;
    size_t index;
    json_array_foreach (json_object_get(facts, DEVICES_FACT), index, device) {
        double busy = fact_number(device, "busy_seconds");
        struct device_row like = {catalog_word(catalog, fact_text(facts, "host")),
                                  catalog_word(catalog, fact_text(device, "id")),
                                  catalog_word(catalog, fact_text(device, "name")),
                                  (unsigned)MIN(MAX(fact_number(device, "number"), 0), UINT16_MAX),
                                  .user = busy > 0 ? number + 1 : 0};
        struct device_row *row = device_table_row(&rank->model->devices, &like);
        row->busy_seconds += MAX(busy, 0);
        row->watched_seconds = MAX(row->watched_seconds, fact_number(facts, DEVICE_SECONDS_FACT));
        row->peak_bytes = MAX(row->peak_bytes, fact_number(device, "peak_memory_bytes"));
    }
}

static void spread_list(struct work_list *list, sparse_amounts *seconds, const rank_list *ranks)
{
    SPARSE_EACH (row, *seconds)
        spread_add(&list->rows.items[*row].amounts.time, ranks, seconds->items[*row]);
    SPARSE_CLEAR(*seconds);
}

void rank_devices_end(struct rank_state *rank, unsigned number)
{
    struct model *model = rank->model;
    struct rank_devices *own = &rank->devices;
    const rank_list *ranks = &model->overview.ranks;
    if (!own->functions.raw.touched.count && own->calls_metric == UINT32_MAX)
        return;
    spread_list(&model->devices.kernels, &own->kernel_seconds, ranks);
    spread_list(&model->devices.by_site, &own->site_seconds, ranks);
    SPARSE_EACH (function, own->functions) {
        struct function_profile *profile = model_profile_of(model, *function);
        profile->is_listed = true;
        spread_add(&profile->device_total, ranks, own->functions.items[*function].work);
        spread_add(&profile->device_idle, ranks, own->functions.items[*function].idle);
        spread_add(&profile->charged_idle, ranks, own->functions.items[*function].charged_idle);
    }
    SPARSE_CLEAR(own->functions);
    for (enum device_work work = 0; work < WORK_KERNEL; work++) {
        spread_add(&model->devices.directions[work].time, ranks, own->direction_seconds[work]);
        own->direction_seconds[work] = 0;
    }
    add_devices(rank, number);
}
