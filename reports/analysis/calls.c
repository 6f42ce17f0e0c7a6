/* The views of wrapped calls: mpi, omp, pthread, io and heap. Each is a few tables, described here
 * as data. */
#include "reports/cli/output.h"
#include "reports/render/grid.h"
#include "symbolize/demangle.h"

/* The default report leaves out calls that take less of the wall time than this. */
static const double SUMMARY_SHARE = 0.001;

enum { USUAL_ROWS = 25, SUMMARY_ROWS = 6 };

enum column {
    END,
    TIME,
    MAX_TIME,
    CALLS,
    BYTES,
    BYTES_PER_CALL,
    RATE,
    AT_PEAK,
    THREADS,
    IDLE,
    IDLE_SHARE,
    BINS
};

static const char *const headings[] = {[TIME] = "Time",
                                       [MAX_TIME] = "Max Time",
                                       [CALLS] = "Calls",
                                       [BYTES] = "Bytes",
                                       [BYTES_PER_CALL] = "Bytes/Call",
                                       [RATE] = "MB/s",
                                       [AT_PEAK] = "Live at Peak",
                                       [THREADS] = "Threads",
                                       [IDLE] = "Imb. Time",
                                       [IDLE_SHARE] = "Imb. Time%",
                                       [BINS] = "<16B",
                                       "<256B",
                                       "<4KiB",
                                       "<64KiB",
                                       "<1MiB",
                                       "<16MiB",
                                       "More"};

static const struct listing {
    enum call_group group;
    enum call_key key;
    bool regions;
    bool is_summary; /* the default report has it too */
    const char *title;
    enum column columns[SIZE_BINS + 2];
} listings[] = {
    {CALLS_MPI,
     BY_FUNCTION,
     false,
     false,
     "MPI Functions",
     {TIME, MAX_TIME, CALLS, BYTES, BYTES_PER_CALL}},
    {CALLS_MPI,
     BY_SITE,
     false,
     true,
     "MPI Call Sites",
     {TIME, MAX_TIME, CALLS, BYTES, BYTES_PER_CALL}},
    {CALLS_MPI,
     BY_SITE,
     false,
     false,
     "MPI Calls by Message Size",
     {BINS, BINS + 1, BINS + 2, BINS + 3, BINS + 4, BINS + 5, BINS + 6}},
    {CALLS_MPI, BY_SAMPLED_SITE, false, true, "MPI Call Sites, from Samples", {TIME, MAX_TIME}},
    {CALLS_OMP,
     BY_SITE,
     true,
     true,
     "OpenMP Parallel Regions, with Imbalance between Threads",
     {TIME, MAX_TIME, CALLS, THREADS, IDLE, IDLE_SHARE}},
    {CALLS_OMP, BY_SITE, false, false, "OpenMP Waits inside Regions", {TIME, MAX_TIME, CALLS}},
    {CALLS_PTHREAD,
     BY_SITE,
     false,
     true,
     "Waits for Locks, Conditions and Threads",
     {TIME, MAX_TIME, CALLS}},
    {CALLS_IO,
     BY_FILE,
     false,
     true,
     "I/O by File",
     {TIME, MAX_TIME, CALLS, BYTES, BYTES_PER_CALL, RATE}},
    {CALLS_IO,
     BY_SITE,
     false,
     false,
     "I/O Call Sites",
     {TIME, MAX_TIME, CALLS, BYTES, BYTES_PER_CALL, RATE}},
    {CALLS_HEAP, BY_SITE, false, true, "Heap Call Sites", {AT_PEAK, CALLS, BYTES, BYTES_PER_CALL}},
};

static char *cell_text(enum column column, const struct call_row *row, double ranks)
{
    if (!row->bytes && (column == BYTES || column == BYTES_PER_CALL || column == RATE))
        return xstrdup("--");
    switch (column) {
    case TIME:
        return formatted("%.6f", row->time.sum / ranks);
    case MAX_TIME:
        return formatted("%.6f", row->time.max);
    case CALLS:
        return formatted("%.1f", row->calls / ranks);
    case BYTES:
        return count_text(row->bytes / ranks);
    case BYTES_PER_CALL:
        return count_text(row->bytes / MAX(row->calls, 1));
    case RATE:
        return formatted("%.1f", row->bytes / 1e6 / MAX(row->time.sum, 1e-9));
    case AT_PEAK:
        return count_text(row->live_at_peak / ranks);
    case THREADS:
        return count_text(row->most_threads);
    case IDLE:
        return formatted("%.6f", (row->busiest_thread - row->mean_thread) / ranks);
    case IDLE_SHARE:
        return formatted("%.1f%%", imbalance_percent(row->mean_thread, row->busiest_thread,
                                                     (size_t)row->most_threads));
    default:
        return formatted("%.1f", row->size_bins[column - BINS] / ranks);
    }
}

static char *label_of(const struct model *model, const struct listing *listing,
                      const struct call_row *row)
{
    const struct function *functions = model->catalog.functions.items;
    const char *name = functions[row->function].name;
    if (listing->key == BY_FUNCTION)
        return xstrdup(name);
    if (listing->key == BY_FILE)
        return formatted("%s %s", name, model->calls.files.words.items[row->place]);
    const struct site *site = &model->catalog.sites.items[row->place];
    AUTO_FREE char *caller = site->function == NO_FUNCTION
                                 ? xstrdup("[unknown place]")
                                 : shorten_name(functions[site->function].name);
    AUTO_FREE char *line =
        site->file ? formatted(" (%s:%u)", file_name(site->file), site->line) : xstrdup("");
    return listing->regions ? concat(caller, line, NULL)
                            : formatted("%s in %s%s", name, caller, line);
}

static void print_listing(FILE *out, const struct model *model, const struct listing *listing,
                          size_t most_rows, double least_seconds)
{
    call_rows rows =
        call_tables_select(&model->calls, listing->key, listing->group, listing->regions);
    size_t ranks = model->overview.ranks.count, shown = 0, hidden = 0;
    grid lines = {0};
    grid_add_line(&lines, -1, xstrdup(listing->regions ? "Region" : "Function"));
    for (const enum column *column = listing->columns; *column; column++)
        if (*column != MAX_TIME || ranks > 1)
            grid_add_cell(&lines, xstrdup(headings[*column]));
    ARRAY_EACH (row, rows) {
        if (listing->columns[0] == BINS && !(*row)->bytes)
            continue;
        if (shown == most_rows ||
            (listing->group != CALLS_HEAP && (*row)->time.max < least_seconds)) {
            hidden++;
            continue;
        }
        shown++;
        grid_add_line(&lines, 1, label_of(model, listing, *row));
        for (const enum column *column = listing->columns; *column; column++)
            if (*column != MAX_TIME || ranks > 1)
                grid_add_cell(&lines, cell_text(*column, *row, (double)ranks));
    }
    free(rows.items);
    if (!shown) {
        grid_free(&lines);
        return;
    }
    print_title(out, "%s", listing->title);
    fprintf(out, "%s%s",
            listing->key == BY_SAMPLED_SITE ? "The main thread's wall time"
                                            : "Summed over a rank's threads",
            ranks > 1 ? "; mean over ranks" : "");
    if (listing->group == CALLS_HEAP)
        fprintf(out, "; the heap's peak was about %.1f MB",
                model->overview.heap_peak.sum / 1e6 / (double)ranks);
    fputs("\n\n", out);
    grid_print(out, &lines);
    if (hidden)
        fprintf(out, "Not shown: %zu more; -O %s -T shows all.\n", hidden,
                call_group_name(listing->group));
}

static bool applies(const struct model *model, const struct listing *listing)
{
    return (listing->key == BY_SAMPLED_SITE) !=
           overview_has_group(&model->overview, listing->group);
}

void write_call_summaries(FILE *out, const struct model *model)
{
    TABLE_EACH (listing, listings)
        if (listing->is_summary && applies(model, listing))
            print_listing(out, model, listing, SUMMARY_ROWS,
                          SUMMARY_SHARE * model->overview.wall.max);
}

void write_calls_view(const struct report *report, const struct view *view)
{
    FILE *out = report->out;
    const struct model *model = report->model;
    const char *group = view->name;
    bool has_counts = false;
    TABLE_EACH (listing, listings) {
        if (strcmp(call_group_name(listing->group), group) != 0 || !applies(model, listing))
            continue;
        has_counts |= listing->key != BY_SAMPLED_SITE;
        print_listing(out, model, listing, report->settings->shows_all_rows ? SIZE_MAX : USUAL_ROWS,
                      0);
    }
    if (has_counts && model->selection.regions.count)
        fputs("\nCall sites do not tell their region; -O runtime-report has each region's calls.\n",
              out);
    if (!has_counts)
        fprintf(out, "\nThis run did not count these calls; for that, run prun -g %s.\n", group);
}
