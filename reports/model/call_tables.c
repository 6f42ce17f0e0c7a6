#include "reports/model/call_tables.h"

struct call_row *call_table_row(struct call_table *table, enum call_group group, uint32_t function,
                                uint32_t place)
{
    uint32_t *number = map_at(&table->row_numbers, function, (uint64_t)group << 32 | place);
    return ARRAY_NUMBERED(table->rows, number, .group = group, .function = function,
                          .place = place);
}

static struct call_row *row_of(struct call_table *table, enum call_group group, uint32_t function,
                               uint32_t place)
{
    struct call_row *row = call_table_row(table, group, function, place);
    if (!row->is_touched)
        *ARRAY_ADD(table->touched) = row - table->rows.items;
    row->is_touched = true;
    return row;
}

static bool is_parallel_work(const struct profile_call *call)
{
    return strcmp(call->name, PARALLEL_WORK_NAME) == 0;
}

uint32_t call_tables_add(struct call_tables *tables, struct catalog *catalog,
                         const struct profile_call *call, uint32_t site)
{
    if (is_parallel_work(call))
        return NO_FUNCTION;
    uint32_t function = catalog_wrapped_function(catalog, call->name, call->group);
    bool is_region = strcmp(call->name, PARALLEL_REGION_NAME) == 0;
    for (enum call_key key = is_region ? BY_SITE : BY_FUNCTION;
         key <= (call->group == CALLS_IO ? BY_FILE : BY_SITE); key++) {
        uint32_t place =
            key == BY_FILE
                ? word_table_add(&tables->files, *call->file ? call->file : "[unknown file]")
            : key == BY_SITE ? site
                             : 0;
        struct call_row *row = row_of(&tables->by[key], call->group, function, place);
        row->calls += (double)call->calls;
        row->bytes += (double)call->bytes;
        row->live_at_peak += (double)call->live_at_peak;
        row->size_bins[call->size_bin] += call->bytes ? (double)call->calls : 0;
        row->rank_seconds += (double)call->ns / 1e9;
        row->most_threads = MAX(row->most_threads, is_region);
    }
    return is_region ? NO_FUNCTION : function;
}

void call_tables_add_sampled(struct call_tables *tables, uint32_t function, uint32_t site,
                             double seconds)
{
    row_of(&tables->by[BY_SAMPLED_SITE], CALLS_MPI, function, site)->rank_seconds += seconds;
}

struct thread_work {
    uint32_t site;
    uint32_t thread;
    double seconds;
};

static int compare_work(const void *left, const void *right)
{
    const struct thread_work *a = left, *b = right;
    return a->site != b->site ? COMPARE(a->site, b->site) : COMPARE(a->thread, b->thread);
}

static void add_regions_work(struct call_tables *tables, struct catalog *catalog,
                             const struct profile *profile, const uint32_t *sites)
{
    ARRAY(struct thread_work) works = {0};
    ARRAY_EACH (call, profile->calls)
        if (is_parallel_work(call) && sites[call - profile->calls.items] != SITE_LEFT_OUT)
            *ARRAY_ADD(works) = (struct thread_work){sites[call - profile->calls.items],
                                                     call->thread, (double)call->ns / 1e9};
    ARRAY_SORT(works, compare_work);
    for (size_t at = 0; at < works.count;) {
        uint32_t site = works.items[at].site;
        double sum = 0, busiest = 0, threads = 0, own = 0;
        for (size_t first = at; at < works.count && works.items[at].site == site; at++) {
            bool is_next_thread =
                at == first || works.items[at].thread != works.items[at - 1].thread;
            own = (is_next_thread ? 0 : own) + works.items[at].seconds;
            threads += is_next_thread;
            sum += works.items[at].seconds;
            busiest = MAX(busiest, own);
        }
        struct call_row *row =
            row_of(&tables->by[BY_SITE], CALLS_OMP,
                   catalog_wrapped_function(catalog, PARALLEL_REGION_NAME, CALLS_OMP), site);
        row->busiest_thread += busiest;
        row->mean_thread += sum / MAX(threads, 1);
        row->most_threads = MAX(row->most_threads, threads);
    }
    free(works.items);
}

void call_tables_end_rank(struct call_tables *tables, struct catalog *catalog,
                          const struct profile *profile, const uint32_t *sites,
                          const rank_list *ranks)
{
    add_regions_work(tables, catalog, profile, sites);
    TABLE_EACH (table, tables->by) {
        ARRAY_EACH (number, table->touched) {
            struct call_row *row = &table->rows.items[*number];
            spread_add(&row->time, ranks, row->rank_seconds);
            row->rank_seconds = 0;
            row->is_touched = false;
        }
        table->touched.count = 0;
    }
}

void call_tables_free(struct call_tables *tables)
{
    TABLE_EACH (table, tables->by) {
        free(table->rows.items);
        free(table->touched.items);
        map_free(&table->row_numbers);
    }
    word_table_free(&tables->files);
}

/* The heap has no times, so its rows go by what they held. */
static int compare_weight(const void *left, const void *right)
{
    const struct call_row *a = *(const struct call_row *const *)left;
    const struct call_row *b = *(const struct call_row *const *)right;
    int order = COMPARE(b->time.sum, a->time.sum);
    order = order ? order : COMPARE(b->live_at_peak, a->live_at_peak);
    order = order ? order : COMPARE(b->bytes, a->bytes);
    return order ? order : COMPARE(a, b);
}

call_rows call_tables_select(const struct call_tables *tables, enum call_key key,
                             enum call_group group, bool regions)
{
    call_rows rows = {0};
    ARRAY_EACH (row, tables->by[key].rows)
        if (row->group == group && (row->most_threads > 0) == regions)
            *ARRAY_ADD(rows) = row;
    ARRAY_SORT(rows, compare_weight);
    return rows;
}
