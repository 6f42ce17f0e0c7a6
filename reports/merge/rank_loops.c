#include "reports/merge/rank_loops.h"

#include <math.h>

#include "symbolize/loop_nest.h"

#define NO_POINT UINT32_MAX

/* The module whose loops are being given rows. */
struct loop_source {
    struct model *model;
    uint32_t module;
    const struct function_loops *code;
    uint32_t opener; /* of the parallel region that clang has outlined; or NO_FUNCTION */
};

/* The runtimes' loops mostly wait, and are nothing that a user could change. */
static bool is_computing(const struct model *model, uint32_t context)
{
    unsigned group = model_function(model, model->contexts.items[context].function)->group;
    return group == GROUP_USER || group > GROUP_IO;
}

/* The stack's contexts have the opener in the outlined function's place. */
static uint32_t opener_at(struct model *model, const struct resolved_stack *stack)
{
    const uint32_t *chain =
        catalog_chain(&model->catalog, stack->caller.module - 1, stack->caller.address);
    uint32_t context = stack->context;
    for (uint32_t position = chain[0]; position && context; position--) {
        if (function_is_outlined(model_function(model, chain[position])))
            return model->contexts.items[context].function;
        context = model->contexts.items[context].parent;
    }
    return NO_FUNCTION;
}

static uint32_t function_as_shown(const struct loop_source *source, uint32_t function)
{
    bool is_outlined = function_is_outlined(model_function(source->model, function));
    return is_outlined && source->opener != NO_FUNCTION ? source->opener : function;
}

/* A loop that was inlined from a system header is at the line of the call, as in other tables. */
static struct loop_row place_of(const struct loop_source *source, const struct code_loop *loop)
{
    struct catalog *catalog = &source->model->catalog;
    const uint32_t *chain = catalog_chain(catalog, source->module, loop->anchor);
    uint32_t position = MIN(loop->level, chain[0] - 1) + 1;
    while (chain_is_system_inline(chain, position))
        position--;
    uint32_t function = function_as_shown(source, chain[position]);
    uint32_t anchor = catalog_line(catalog, source->module, loop->anchor, position - 1, function);
    struct site site = catalog->sites.items[anchor];
    if (!site.file || !site.line || !loop->first_line)
        return (struct loop_row){catalog_site_like(catalog, (struct site){.function = function}),
                                 .address = loop->start};
    if (position != loop->level + 1)
        return (struct loop_row){anchor, .last_line = site.line};
    site.line = loop->first_line;
    return (struct loop_row){catalog_site_like(catalog, site), .last_line = loop->last_line};
}

static uint32_t row_of(const struct loop_source *source, const struct code_loop *loop, int depth)
{
    struct model *model = source->model;
    const struct code_loop *loops = source->code->loops.items;
    struct loop_row row = place_of(source, &loops[loop->version_of - 1]);
    /* A cache has the versions even where the rules for groups leave the module without lines. */
    if (row.address)
        row = place_of(source, loop);
    else
        loop = &loops[loop->version_of - 1];
    if (loop->outer && depth < DEEPEST_LOOP) {
        uint32_t outer = row_of(source, &loops[loop->outer - 1], depth + 1);
        const struct site *sites = model->catalog.sites.items;
        if (sites[model->loops.rows.items[outer].site].function == sites[row.site].function)
            row.outer = outer;
    }
    struct loop_row *found = loop_table_row(&model->loops, &row);
    return found - model->loops.rows.items;
}

static struct code_point point_at(struct loop_source source, uint64_t address)
{
    struct catalog *catalog = &source.model->catalog;
    source.code = name_store_loops(catalog->modules.items[source.module]->names, address);
    struct code_point point = {
        source.code, function_loops_at(source.code, address),
        .function = function_as_shown(&source, catalog_chain(catalog, source.module, address)[1])};
    point.row = point.loop ? row_of(&source, point.loop, 1) : 0;
    return point;
}

void rank_loops_locate(struct model *model, struct resolved_stack *stack)
{
    if (stack->code_point)
        return;
    stack->code_point = NO_POINT;
    if (!stack->caller.module || stack->context != stack->callees_parent ||
        !is_computing(model, stack->context) ||
        !is_computing(model, model->contexts.items[stack->context].charged))
        return;
    struct loop_source source = {model, stack->caller.module - 1,
                                 .opener = opener_at(model, stack)};
    uint32_t *number = map_at(&model->loops.point_numbers, source.module,
                              stack->caller.address + source.opener * UINT64_C(0xc2b2ae3d27d4eb4f));
    if (!*number) {
        struct code_point point = point_at(source, stack->caller.address);
        *ARRAY_ADD(model->loops.points) = point;
        *number = model->loops.points.count;
    }
    stack->code_point = *number;
}

static double packed_share(const struct code_loop *loop)
{
    return loop->arithmetic ? (double)loop->packed / (double)loop->arithmetic : 0;
}

static void weigh_version(struct loop_row *row, const struct code_loop *loop, double weight)
{
    row->with_arithmetic += loop->arithmetic ? weight : 0;
    row->packed += weight * packed_share(loop);
    row->undecoded += loop->undecoded ? weight : 0;
    row->by_width[vector_width_number(loop->vector_bits)] += weight;
    row->uses_extensions |= loop->extensions > 0;
    row->divisions = MAX(row->divisions, (double)loop->divisions);
    row->gathers = MAX(row->gathers, (double)loop->gathers);
    row->calls = MAX(row->calls, (double)loop->calls);
}

static void count_for_findings(struct loop_table *table, const struct code_point *point,
                               enum clock_kind clock, double seconds)
{
    const struct code_loop *loop = point->loop;
    struct loop_row *row = &table->rows.items[point->row];
    if (point->code->is_unoptimised)
        loop_table_code(table, point->function)->unoptimised_seconds[clock] += seconds;
    else if (!loop || !loop->arithmetic || loop->undecoded)
        return;
    else if (packed_share(loop) > MOST_PACKED_IN_SCALAR_LOOP)
        row->narrow_seconds[clock] += loop->extensions ? 0 : seconds * packed_share(loop);
    else if (!loop->height && loop->array_steps)
        row->scalar_seconds[clock] += seconds;
}

void rank_loops_count(struct rank_state *rank, const struct resolved_stack *stack,
                      enum clock_kind clock, uint32_t metric, double amount)
{
    if (stack->code_point == NO_POINT || amount == 0)
        return;
    struct loop_table *table = &rank->model->loops;
    const struct code_point *point = &table->points.items[stack->code_point - 1];
    if (point->loop) {
        *SPARSE_TOUCH(rank->loops[clock], point->row) += amount;
        /* The main thread's CPU time is on both clocks, and its waits are only on one. */
        if (clock == (metric == METRIC_OFF_CPU ? CLOCK_WALL : CLOCK_CPU))
            weigh_version(&table->rows.items[point->row], point->loop, fabs(amount));
    } else if (point->code->state != CODE_DECODED) {
        loop_table_code(table, point->function)->unread[point->code->state][clock] += amount;
    }
    if (metric == METRIC_USER)
        count_for_findings(table, point, clock, amount);
}

void rank_loops_end(struct rank_state *rank)
{
    struct model *model = rank->model;
    loop_table_note_cpu(&model->loops, fact_number(rank->profile->facts, "cpu_vector_bits"));
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        SPARSE_EACH (row, rank->loops[clock])
            spread_add(&model->loops.rows.items[*row].time[clock], &model->overview.ranks,
                       rank->loops[clock].items[*row]);
        SPARSE_CLEAR(rank->loops[clock]);
    }
}
