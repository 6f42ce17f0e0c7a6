#include "reports/analysis/pools.h"

#include <math.h>

#include "reports/analysis/measure.h"

static const double NOTABLE_SHARE = 0.05;

static const struct {
    const char *key;
    const char *unnamed; /* stands for the threads' name */
} kinds[POOL_KINDS] = {
    [POOL_MAIN_THREAD] = {"main_thread", "[main thread]"},
    [POOL_THREADS] = {"threads", "[unnamed]"},
    [POOL_PROCESSES] = {"processes", "[first thread]"},
    [POOL_PROCESS_THREADS] = {"process_threads", "[unnamed]"},
    [POOL_REST] = {"rest", "[others]"},
};

static int section_of(const struct pool *pool)
{
    return pool->key.kind == POOL_REST ? 2 : pool->key.kind >= POOL_PROCESSES;
}

static int compare_names(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "");
}

/* The main process comes first, and each process's rows stay together. */
static int compare_pools(const void *left, const void *right)
{
    const struct pool *a = left, *b = right;
    const int orders[] = {COMPARE(section_of(a), section_of(b)),
                          compare_names(a->key.process, b->key.process),
                          COMPARE(a->key.kind, b->key.kind), COMPARE(b->cpu.sum, a->cpu.sum)};
    TABLE_EACH (order, orders)
        if (*order)
            return *order;
    return compare_names(a->key.thread, b->key.thread);
}

/* Members of one name show it, and not the pattern that others would have matched. */
static const char *shown_name(const char *pattern, const char *common)
{
    return pattern && common && !strchr(common, '*') ? common : pattern;
}

static void add_pool(struct table *table, const struct model *model, const struct pool *pool)
{
    const char *process = shown_name(pool->key.process, pool->process_name);
    const char *name = shown_name(pool->key.thread, pool->thread_name);
    bool is_rest = pool->key.kind == POOL_REST;
    bool has_waits = pool->key.kind == POOL_MAIN_THREAD ||
                     measures_find(&model->overview.measures, WAITING_MEASURE);
    /* Other processes can run the same program. */
    const char *separator = !process ? "" : pool->key.kind == POOL_THREADS ? " (main): " : ": ";
    table_add_row(table, concat(process ? process : "", separator,
                                name ? name : kinds[pool->key.kind].unnamed, NULL));
    table_put_text(table, kinds[pool->key.kind].key);
    table_put_text(table, pool->key.process);
    table_put_text(table, pool->key.thread);
    table_put_number(table, is_rest ? NAN : pool->threads);
    table_put_spread(table, &pool->cpu, &model->overview.ranks);
    table_put_number(table, is_rest ? NAN : pool->busiest);
    table_put_number(table, is_rest ? NAN : pool->idlest);
    table_put_number(table, has_waits ? pool->waiting : NAN);
}

static void fill_pools(struct table *table, const void *context)
{
    const struct model *model = ((const struct analysis *)context)->model;
    ARRAY(struct pool) sorted = {0};
    ARRAY_EACH (pool, model->pools.rows)
        *ARRAY_ADD(sorted) = *pool;
    ARRAY_SORT(sorted, compare_pools);
    ARRAY_EACH (pool, sorted)
        add_pool(table, model, pool);
    free(sorted.items);
    table_add_hint(table, "--threads NAME, with a process's or a thread's name or a pattern, shows "
                          "their functions.");
}

static bool tells_more_than_threads_do(const struct model *model)
{
    double ranks = (double)model->overview.ranks.count;
    ARRAY_EACH (pool, model->pools.rows)
        if (pool->is_named || (pool->key.kind == POOL_PROCESSES && pool->threads > ranks))
            return true;
    return false;
}

struct table *add_pools(const struct analysis *analysis, table_list *tables)
{
    static const struct column columns[] = {
        {.key = "kind", .is_identity = true},
        {.key = "process", .is_identity = true},
        {.key = "name", .is_identity = true},
        {"threads", "Threads", COLUMN_COUNT, .is_summed = true},
        {"cpu", "CPU Time", COLUMN_SPREAD, UNIT_SECONDS, .is_sampled = true},
        {"busiest", "Busiest", COLUMN_SECONDS, .is_statistic = true},
        {"idlest", "Idlest", COLUMN_SECONDS, .is_statistic = true},
        {"waiting", "Waiting", COLUMN_SECONDS, .is_summed = true},
    };
    const struct model *model = analysis->model;
    struct table *table =
        table_new(tables, "pools", "Processes and Threads by Name", model->overview.ranks.count);
    table->caption = xstrdup("In seconds; mean over ranks. Busiest and Idlest are the CPU time of "
                             "one thread, on any rank");
    table->label_heading = xstrdup("Process: Thread");
    table->is_listed = true;
    table->is_for_programs = !tells_more_than_threads_do(model);
    TABLE_EACH (column, columns)
        table_add_column(table, *column);
    defer_to(table, fill_pools, analysis);
    return table;
}

bool named_pools_matter(const struct model *model)
{
    double all = 0, named = 0;
    ARRAY_EACH (pool, model->pools.rows) {
        all += pool->cpu.sum;
        named += pool->is_named && pool->key.kind != POOL_MAIN_THREAD ? pool->cpu.sum : 0;
    }
    return named > NOTABLE_SHARE * all;
}
