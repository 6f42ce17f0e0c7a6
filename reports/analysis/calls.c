/* The views of wrapped calls: mpi, omp, pthread, io and heap. Each is a few tables, described here
 * as data. */
#include "reports/analysis/calls.h"

#include "reports/analysis/call_columns.h"
#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"

/* The default view leaves out calls that take less of the wall time than this. */
static const double SUMMARY_SHARE = 0.001;

enum { USUAL_ROWS = 25, SUMMARY_ROWS = 6 };

#define TIMES CALL_TIME, CALL_MAX_TIME
#define TRAFFIC TIMES, CALL_CALLS, CALL_BYTES, CALL_BYTES_PER_CALL

/* clang-format off */
static const struct call_listing listings[] = {
    {"mpi.functions", CALLS_MPI, BY_FUNCTION, "MPI Functions", .shown = {TRAFFIC}},
    {"mpi.sites", CALLS_MPI, BY_SITE, "MPI Call Sites", {TRAFFIC},
     .is_summary = true, .is_main = true},
    {"mpi.sizes", CALLS_MPI, BY_SITE, "MPI Calls by Message Size",
     .shown = {CALL_BIN, CALL_BIN + 1, CALL_BIN + 2, CALL_BIN + 3, CALL_BIN + 4, CALL_BIN + 5,
               CALL_BIN + 6}},
    {"sampled_mpi_sites", CALLS_MPI, BY_SAMPLED_SITE, "MPI Call Sites, from Samples", {TIMES},
     .is_summary = true},

    {"omp.functions", CALLS_OMP, .by = BY_FUNCTION},
    {"omp.regions", CALLS_OMP, BY_SITE, "OpenMP Parallel Regions, with Imbalance between Threads",
     {TIMES, CALL_CALLS, CALL_THREADS, CALL_IDLE, CALL_IDLE_PERCENT},
     .has_regions = true, .is_summary = true, .is_main = true},
    {"omp.sites", CALLS_OMP, BY_SITE, "OpenMP Waits inside Regions", .shown = {TIMES, CALL_CALLS}},

    {"pthread.functions", CALLS_PTHREAD, .by = BY_FUNCTION},
    {"pthread.sites", CALLS_PTHREAD, BY_SITE, "Waits for Locks, Conditions and Threads",
     {TIMES, CALL_CALLS}, .is_summary = true, .is_main = true},

    {"io.functions", CALLS_IO, .by = BY_FUNCTION},
    {"io.files", CALLS_IO, BY_FILE, "I/O by File", {TRAFFIC, CALL_MB_PER_SECOND},
     .is_summary = true, .is_main = true},
    {"io.sites", CALLS_IO, BY_SITE, "I/O Call Sites", .shown = {TRAFFIC, CALL_MB_PER_SECOND}},

    {"heap.functions", CALLS_HEAP, .by = BY_FUNCTION},
    {"heap.sites", CALLS_HEAP, BY_SITE, "Heap Call Sites",
     {CALL_LIVE_AT_PEAK, CALL_CALLS, CALL_BYTES, CALL_BYTES_PER_CALL},
     .is_summary = true, .is_main = true},
};
/* clang-format on */

struct listed_calls {
    struct analysis analysis;
    const struct call_listing *listing;
    size_t most_rows;
    double least_seconds;
};

static bool is_by_size(const struct call_listing *listing)
{
    return listing->shown[0] == CALL_BIN;
}

static char *label_of(const struct model *model, const struct call_listing *listing,
                      const struct call_row *row)
{
    const char *name = function_name(model, row->function);
    if (listing->by == BY_FUNCTION)
        return xstrdup(name);
    if (listing->by == BY_FILE)
        return formatted("%s %s", name, model->calls.files.words.items[row->place]);
    const struct site *site = &model->catalog.sites.items[row->place];
    AUTO_FREE char *caller = site->function == NO_FUNCTION ? xstrdup("[unknown place]")
                                                           : function_label(model, site->function);
    AUTO_FREE char *line =
        site->file ? formatted(" (%s:%u)", file_name(site->file), site->line) : xstrdup("");
    return listing->has_regions ? concat(caller, line, NULL)
                                : formatted("%s in %s%s", name, caller, line);
}

static void fill_calls(struct table *table, const void *context)
{
    const struct listed_calls *calls = context;
    const struct model *model = calls->analysis.model;
    const struct call_listing *listing = calls->listing;
    call_rows rows =
        call_tables_select(&model->calls, listing->by, listing->group, listing->has_regions);
    size_t shown = 0, hidden = 0;
    ARRAY_EACH (row, rows) {
        if (is_by_size(listing) && !(*row)->bytes)
            continue;
        bool is_hidden = shown == calls->most_rows ||
                         (listing->group != CALLS_HEAP && (*row)->time.max < calls->least_seconds);
        *(is_hidden ? &hidden : &shown) += 1;
        if (is_hidden && calls->analysis.is_for_people)
            continue;
        table_add_row(table, label_of(model, listing, *row))->is_hidden = is_hidden;
        put_call_cells(table, model, listing, *row);
    }
    free(rows.items);
    if (hidden)
        table_add_hint(table, "Not shown: %zu more; -O %s -T shows all.", hidden,
                       call_group_name(listing->group));
}

static char *caption_of(const struct model *model, const struct call_listing *listing)
{
    size_t ranks = model->overview.ranks.count;
    AUTO_FREE char *peak = listing->group == CALLS_HEAP
                               ? formatted("; the heap's peak was about %.1f MB",
                                           model->overview.heap_peak.sum / 1e6 / (double)ranks)
                               : xstrdup("");
    return concat(listing->by == BY_SAMPLED_SITE ? "The main thread's wall time"
                                                 : "Summed over a rank's threads",
                  ranks > 1 ? "; mean over ranks" : "", peak, NULL);
}

static struct table *add_listing(table_list *tables, const char *key, struct listed_calls calls)
{
    const struct model *model = calls.analysis.model;
    const struct call_listing *listing = calls.listing;
    struct table *table = table_new(tables, key, listing->title, model->overview.ranks.count);
    table->caption = caption_of(model, listing);
    table->label_heading = xstrdup(listing->has_regions ? "Region" : "Function");
    table->is_left_out_if_empty = true;
    add_call_columns(table, listing);
    table_defer(table, fill_calls, &calls, sizeof calls);
    return table;
}

/* Samples stand in for MPI's calls only where those were not counted. */
static bool is_shown(const struct model *model, const struct call_listing *listing)
{
    return listing->title &&
           (listing->by == BY_SAMPLED_SITE) != overview_has_group(&model->overview, listing->group);
}

void add_call_summaries(const struct analysis *analysis, table_list *tables)
{
    double least_seconds = SUMMARY_SHARE * analysis->model->overview.wall.max;
    TABLE_EACH (listing, listings)
        if (listing->is_summary && is_shown(analysis->model, listing))
            add_listing(tables, NULL,
                        (struct listed_calls){*analysis, listing, SUMMARY_ROWS, least_seconds});
}

static void add_group(const struct analysis *analysis, table_list *tables, enum call_group group)
{
    const struct model *model = analysis->model;
    bool is_counted = overview_has_group(&model->overview, group);
    size_t most_rows = analysis->settings->shows_all_rows ? SIZE_MAX : USUAL_ROWS;
    const char *main_key = NULL;
    TABLE_EACH (listing, listings) {
        main_key = listing->group == group && listing->is_main ? listing->key : main_key;
        if (listing->group != group || (!is_counted && listing->by != BY_SAMPLED_SITE))
            continue;
        struct table *table = add_listing(tables, listing->key,
                                          (struct listed_calls){*analysis, listing, most_rows, 0});
        table->is_listed = !is_by_size(listing);
        table->is_main = listing->is_main;
        table->is_for_programs = !is_shown(model, listing);
    }
    if (is_counted && model->selection.regions.count)
        tables_add_remark(
            tables,
            "Call sites do not tell their region; -O runtime-report has each region's calls.");
    if (is_counted)
        return;
    struct table *table = table_new(tables, main_key, NULL, 1);
    table->absence = formatted("this run did not count these calls; for that, run prun -g %s",
                               call_group_name(group));
    table->is_listed = table->is_main = true;
}

void analyse_mpi(const struct analysis *analysis, table_list *tables)
{
    add_group(analysis, tables, CALLS_MPI);
}

void analyse_omp(const struct analysis *analysis, table_list *tables)
{
    add_group(analysis, tables, CALLS_OMP);
}

void analyse_pthread(const struct analysis *analysis, table_list *tables)
{
    add_group(analysis, tables, CALLS_PTHREAD);
}

void analyse_io(const struct analysis *analysis, table_list *tables)
{
    add_group(analysis, tables, CALLS_IO);
}

void analyse_heap(const struct analysis *analysis, table_list *tables)
{
    const struct overview *overview = &analysis->model->overview;
    add_group(analysis, tables, CALLS_HEAP);
    if (!overview_has_group(overview, CALLS_HEAP))
        return;
    struct table *table = list_new(tables, analysis->model, "heap");
    table->is_record = true;
    TABLE_COLUMN(table, .key = "peak_bytes", .kind = COLUMN_SPREAD, .unit = UNIT_BYTES);
    table_add_row(table, NULL);
    table_put_spread(table, &overview->heap_peak, &overview->ranks);
}
