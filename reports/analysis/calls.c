/* The views of wrapped calls: mpi, omp, pthread, io and heap. Each is a few tables, described here
 * as data. */
#include "reports/analysis/calls.h"

#include "reports/analysis/call_labels.h"
#include "reports/analysis/io_by_file.h"
#include "reports/analysis/measure.h"

/* The default view leaves out calls that take less of the wall time than this. */
static const double SUMMARY_SHARE = 0.001;

enum { USUAL_ROWS = 25, SUMMARY_ROWS = 6, USUAL_PATHS = 10000 };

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
    {"mpi.paths", CALLS_MPI, .by = BY_PATH},
    {"sampled_mpi_sites", CALLS_MPI, BY_SAMPLED_SITE, "MPI Call Sites, from Samples", {TIMES},
     .is_summary = true},

    {"omp.functions", CALLS_OMP, .by = BY_FUNCTION},
    {"omp.regions", CALLS_OMP, BY_SITE, "OpenMP Parallel Regions, with Imbalance between Threads",
     {TIMES, CALL_CALLS, CALL_THREADS, CALL_IDLE, CALL_IDLE_PERCENT},
     .has_regions = true, .is_summary = true, .is_main = true},
    {"omp.sites", CALLS_OMP, BY_SITE, "OpenMP Waits inside Regions", .shown = {TIMES, CALL_CALLS}},

    {"omp.paths", CALLS_OMP, .by = BY_PATH},
    {"sampled_omp_sites", CALLS_OMP, BY_SAMPLED_SITE, "OpenMP Waits, from Samples", {TIMES},
     .is_for_windows = true},
    {"pthread.functions", CALLS_PTHREAD, .by = BY_FUNCTION},
    {"pthread.sites", CALLS_PTHREAD, BY_SITE, "Waits for Locks, Conditions and Threads",
     {TIMES, CALL_CALLS}, .is_summary = true, .is_main = true},

    {"pthread.paths", CALLS_PTHREAD, .by = BY_PATH},
    {"sampled_pthread_sites", CALLS_PTHREAD, BY_SAMPLED_SITE,
     "Waits for Locks, Conditions and Threads, from Samples", {TIMES}, .is_for_windows = true},
    {"io.functions", CALLS_IO, .by = BY_FUNCTION},
    {"io.files", CALLS_IO, .by = BY_FILE, .is_main = true},
    {"io.sites", CALLS_IO, BY_SITE, "I/O Call Sites", .shown = {TRAFFIC, CALL_MB_PER_SECOND}},

    {"io.paths", CALLS_IO, .by = BY_PATH},
    {"sampled_mpi_io_sites", CALLS_IO, BY_SAMPLED_SITE, "MPI-IO Call Sites, from Samples", {TIMES},
     .is_summary = true},
    {"sampled_io_sites", CALLS_IO, BY_SAMPLED_SITE, "I/O Call Sites, from Samples", {TIMES},
     .is_for_windows = true},
    {"heap.functions", CALLS_HEAP, .by = BY_FUNCTION},
    {"heap.stages", CALLS_HEAP, BY_STAGE, "Heap by the Stage of the Program that Owns It",
     {CALL_LIVE_AT_PEAK, CALL_CALLS, CALL_BYTES}, .is_summary = true},
    {"heap.sites", CALLS_HEAP, BY_SITE, "Heap Call Sites",
     {CALL_LIVE_AT_PEAK, CALL_CALLS, CALL_BYTES, CALL_BYTES_PER_CALL},
     .is_summary = true, .is_main = true},
    {"heap.paths", CALLS_HEAP, .by = BY_PATH},
    {"sampled_heap_sites", CALLS_HEAP, BY_SAMPLED_SITE, "Heap Call Sites, from Samples", {TIMES},
     .is_for_windows = true},
};
/* clang-format on */

/* What a group's wrappers never see. A reader would take its absence for a zero. */
static const char *const blind_spots[] = {
    [CALLS_PTHREAD] = "Not counted: atomics, spin loops and bare futex calls.",
    [CALLS_IO] = "Not counted: mapped files, io_uring, bare system calls and inlined getc or putc.",
    [CALLS_HEAP] =
        ("Not counted: memory from mmap, and from an allocator that is linked statically. "
         "Small blocks' Live at Peak is sampled, so it can exceed their Bytes."),
};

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

static bool is_sampled_io(const struct call_listing *listing)
{
    return listing->group == CALLS_IO && listing->by == BY_SAMPLED_SITE && !listing->is_for_windows;
}

static bool has_row(const struct listed_calls *calls, const struct call_row *row)
{
    const struct model *model = calls->analysis.model;
    if (is_sampled_io(calls->listing))
        return function_is_mpi_io(model_function(model, row->function));
    if (is_by_size(calls->listing) && !row->bytes)
        return false;
    /* Scripts add up a file's rows, which have the system calls inside MPI-IO. */
    if (calls->listing->by == BY_FILE && !calls->analysis.is_for_people)
        return !function_is_mpi_io(model_function(model, row->function));
    return !calls->analysis.is_for_people || !call_is_repeat(model, calls->listing, row);
}

static call_rows rows_of(const struct listed_calls *calls)
{
    const struct call_listing *listing = calls->listing;
    call_rows rows = call_tables_select(&calls->analysis.model->calls, listing->by,
                                        is_sampled_io(listing) ? CALLS_MPI : listing->group,
                                        listing->has_regions);
    size_t kept = 0;
    ARRAY_EACH (row, rows)
        if (has_row(calls, *row))
            rows.items[kept++] = *row;
    rows.count = kept;
    return rows;
}

/* `shown` counts the rows above it that people see. */
static bool is_hidden(const struct listed_calls *calls, const struct call_row *row, size_t shown)
{
    return shown == calls->most_rows ||
           (row->group != CALLS_HEAP && row->time.max < calls->least_seconds);
}

static void fill_calls(struct table *table, const void *context)
{
    const struct listed_calls *calls = context;
    const struct model *model = calls->analysis.model;
    call_rows rows = rows_of(calls), seen = {0};
    AUTO_LABELS struct labels labels = labels_new(model);
    ARRAY_EACH (row, rows)
        if (!calls->analysis.is_for_people || !is_hidden(calls, *row, seen.count))
            *ARRAY_ADD(seen) = *row;
    for (size_t i = 0; calls->analysis.is_for_people && i < seen.count; i++)
        call_label_show(&labels, calls->listing, seen.items[i]);
    ARRAY_EACH (row, seen) {
        table_add_row(table, calls->analysis.is_for_people
                                 ? call_label(&labels, calls->listing, *row)
                                 : NULL);
        put_call_cells(table, model, calls->listing, *row);
    }
    if (seen.count < rows.count)
        table_add_hint(table, "Not shown: %zu more; -O %s -T shows all.", rows.count - seen.count,
                       call_group_name(calls->listing->group));
    free(rows.items);
    free(seen.items);
}

static void join_row(struct call_row *sum, const struct call_row *row, const rank_list *ranks)
{
    sum->calls += row->calls;
    sum->bytes += row->bytes;
    sum->live_at_peak += row->live_at_peak;
    for (int bin = 0; bin < SIZE_BINS; bin++)
        sum->size_bins[bin] += row->size_bins[bin];
    spread_join(&sum->time, ranks, &row->time);
    sum->is_repeat = row->is_repeat;
}

/* A path takes kilobytes of JSON, so the light ones are gathered, for each function that they call,
 * under the empty path. */
static void fill_paths(struct table *table, const void *context)
{
    const struct listed_calls *calls = context;
    const struct model *model = calls->analysis.model;
    call_rows rows = rows_of(calls);
    struct call_table rest = {0};
    ARRAY_EACH (row, rows) {
        if (table->row_count < USUAL_PATHS || calls->analysis.settings->shows_all_rows) {
            table_add_row(table, NULL);
            put_call_cells(table, model, calls->listing, *row);
        } else {
            join_row(call_table_row(&rest, (*row)->group, (*row)->function, 0), *row,
                     &model->overview.ranks);
        }
    }
    ARRAY_EACH (row, rest.rows) {
        table_add_row(table, NULL);
        put_call_cells(table, model, calls->listing, row);
    }
    free(rest.rows.items);
    map_free(&rest.row_numbers);
    free(rows.items);
}

static struct spread heap_peak(const struct model *model)
{
    return measures_total(&model->overview.measures, HEAP_PEAK_SCALAR);
}

static char *caption_of(const struct model *model, const struct call_listing *listing)
{
    size_t ranks = model->overview.ranks.count;
    AUTO_FREE char *peak = listing->group == CALLS_HEAP
                               ? formatted("; the heap's peak was about %.1f MB",
                                           heap_peak(model).sum / 1e6 / (double)ranks)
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
    table->label_heading = xstrdup(listing->has_regions      ? "Region"
                                   : listing->by == BY_STAGE ? "Stage < Its Callers"
                                                             : "Function");
    table->is_left_out_if_empty = true;
    add_call_columns(table, listing);
    table_defer(table, listing->by == BY_PATH ? fill_paths : fill_calls, &calls, sizeof calls);
    return table;
}

/* Counts are of the whole run, so a window has none. */
static bool has_counts(const struct model *model, enum call_group group)
{
    return model_has_calls(model, group) && !model->selection.window.is_set;
}

/* Samples stand in for MPI's calls only where those were not counted. */
static bool is_shown(const struct model *model, const struct call_listing *listing)
{
    return listing->title && (listing->by == BY_SAMPLED_SITE) != has_counts(model, listing->group);
}

void add_call_summaries(const struct analysis *analysis, table_list *tables)
{
    const struct model *model = analysis->model;
    double least_seconds = SUMMARY_SHARE * model->overview.wall.max;
    TABLE_EACH (listing, listings)
        if (listing->by == BY_FILE && has_counts(model, CALLS_IO))
            add_io_by_file(model, tables, NULL, SUMMARY_ROWS, least_seconds);
        else if (listing->is_summary && is_shown(model, listing))
            add_listing(tables, NULL,
                        (struct listed_calls){*analysis, listing, SUMMARY_ROWS, least_seconds});
}

static void add_limits(const struct model *model, table_list *tables, enum call_group group)
{
    if (!overview_has_group(&model->overview, group))
        tables_add_remark(tables, "Only MPI-IO was counted; for other I/O, run prun -g io.");
    else if (group == CALLS_MPI && !measures_total(&model->overview.measures, "mpi_calls").sum)
        tables_add_remark(
            tables, "No MPI call was counted. If the program has its MPI linked in statically, "
                    "only samples can show its calls.");
    else if (group < COUNT_OF(blind_spots) && blind_spots[group])
        tables_add_remark(tables, blind_spots[group]);
    if (model->selection.regions.count)
        tables_add_remark(
            tables,
            "Call sites do not tell their region; -O runtime-report has each region's calls.");
}

static char *absence_of(const struct model *model, enum call_group group)
{
    const char *name = call_group_name(group);
    return overview_has_group(&model->overview, group)
               ? formatted("the counts of -g %s are of the whole run; report them without --window",
                           name)
               : formatted("this run did not count these calls; for that, run prun -g %s", name);
}

static void add_group(const struct analysis *analysis, table_list *tables, enum call_group group)
{
    const struct model *model = analysis->model;
    bool is_counted = has_counts(model, group);
    size_t most_rows = analysis->settings->shows_all_rows ? SIZE_MAX : USUAL_ROWS;
    const char *main_key = NULL;
    TABLE_EACH (listing, listings) {
        main_key = listing->group == group && listing->is_main ? listing->key : main_key;
        if (listing->group != group || (!is_counted && listing->by != BY_SAMPLED_SITE) ||
            (listing->is_for_windows && !model->selection.window.is_set))
            continue;
        struct table *table = add_listing(tables, listing->key,
                                          (struct listed_calls){*analysis, listing, most_rows, 0});
        table->is_listed =
            !is_by_size(listing) && !is_sampled_io(listing) && !listing->is_for_windows;
        table->is_main = listing->is_main || listing->is_for_windows;
        table->is_for_programs = !is_shown(model, listing);
        if (listing->by == BY_FILE)
            add_io_by_file(model, tables, "io.patterns", most_rows, 0)->is_listed = true;
    }
    if (is_counted) {
        add_limits(model, tables, group);
        return;
    }
    struct table *table = table_new(tables, main_key, NULL, 1);
    table->absence = absence_of(model, group);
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
    if (!has_counts(analysis->model, CALLS_HEAP))
        return;
    struct table *table = list_new(tables, analysis->model, "heap");
    table->is_record = true;
    TABLE_COLUMN(table, .key = "peak_bytes", .kind = COLUMN_SPREAD, .unit = UNIT_BYTES);
    table_add_row(table, NULL);
    struct spread peak = heap_peak(analysis->model);
    table_put_spread(table, &peak, &overview->ranks);
}
