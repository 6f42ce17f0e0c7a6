/* -O load_balance: which ranks and hosts are the slowest and the fastest, and in what. */
#include "reports/analysis/cells.h"
#include "reports/model/hosts.h"

/* Of a longer list, this many at each end are shown. */
enum { AT_EACH_END = 4 };

static char *rank_text(const struct model *model, unsigned rank)
{
    return formatted("%u on %s", rank, host_of_rank(model, rank));
}

static void add_row(grid *lines, const struct model *model, const struct program *program,
                    const struct time_row *row)
{
    size_t ranks = program->ranks.count;
    struct spread time = spread_over(row->time, &program->ranks);
    double mean = time.sum / (double)ranks;
    bool is_noise =
        row->samples > 0 && imbalance_is_noise(mean, time.max, ranks, time.sum / row->samples);
    const double amounts[] = {mean, time.max, time.min};
    TABLE_EACH (amount, amounts)
        grid_add_cell(lines, amount_text(model, *amount));
    grid_add_cell(lines, formatted("%s%.1f%%", is_noise ? "~" : "",
                                   imbalance_percent(mean, MAX(time.max, mean), ranks)));
    grid_add_cell(lines, rank_text(model, time.max_rank));
    grid_add_cell(lines, rank_text(model, time.min_rank));
}

static void print_functions(const struct report *report, const struct program *program,
                            unsigned kind)
{
    const struct model *model = report->model;
    const struct time_table *table = &program->tables[kind];
    AUTO_FREE char *more =
        concat(kind == TABLE_REGIONS ? "" : "; ~ marks what sampling noise could give",
               model->programs.count > 1 ? "; program " : "",
               model->programs.count > 1 ? program->name : "", NULL);
    print_heading(report->out, model,
                  kind == TABLE_REGIONS ? "Load Balance by Region" : "Load Balance by Function",
                  kind == CLOCK_CPU ? CLOCK_CPU : CLOCK_WALL, more);
    grid lines = {0};
    grid_add_headings(
        &lines, kind == TABLE_REGIONS ? "Region" : "Function",
        (const char *[]){"Mean", "Max", "Min", "Imb.%", "Slowest Rank", "Fastest Rank", NULL});
    time_rows rows = time_table_sorted(table);
    size_t hidden = 0;
    ARRAY_EACH (row, rows) {
        if (!report->settings->shows_all_rows && time_row_is_small(table, *row, 1)) {
            hidden++;
            continue;
        }
        grid_add_line(&lines, 1, row_label(model_function(model, (*row)->subject)));
        add_row(&lines, model, program, *row);
    }
    free(rows.items);
    grid_print(report->out, &lines);
    print_hidden_count(report->out, hidden);
}

/* Adds a line for the gap if this is its first. */
static bool is_in_gap(const struct report *report, grid *lines, size_t index, size_t count)
{
    bool shows_all = report->settings->shows_all_rows || report->settings->shows_ranks;
    if (shows_all || count <= 3 * (size_t)AT_EACH_END || index < AT_EACH_END ||
        index >= count - AT_EACH_END)
        return false;
    if (index == AT_EACH_END)
        grid_add_line(lines, 1,
                      formatted("... %zu more; -T shows all", count - 2 * (size_t)AT_EACH_END));
    return true;
}

static void add_times(grid *lines, char *label, size_t index, size_t count, const double times[3])
{
    const char *end = count < 2            ? ""
                      : !index             ? " (slowest)"
                      : index + 1 == count ? " (fastest)"
                                           : "";
    grid_add_line(lines, 1, reconcat(label, label, end, NULL));
    for (int i = 0; i < 3; i++)
        grid_add_cell(lines, formatted("%.6f", times[i]));
}

static int compare_by_work(const void *left, const void *right)
{
    const struct rank_summary *a = *(const struct rank_summary *const *)left;
    const struct rank_summary *b = *(const struct rank_summary *const *)right;
    return a->times.work != b->times.work ? COMPARE(b->times.work, a->times.work) : COMPARE(a, b);
}

static const char *const HEADINGS[] = {"Work", "MPI", "Wall", NULL};

static void print_ranks(const struct report *report)
{
    const struct model *model = report->model;
    ARRAY(const struct rank_summary *) sorted = {0};
    ARRAY_EACH (summary, model->summaries.ranks)
        *ARRAY_ADD(sorted) = summary;
    ARRAY_SORT(sorted, compare_by_work);
    print_title(report->out, "Ranks");
    print_paragraph(report->out, "",
                    "In seconds; work is the main thread's time outside MPI, and with a core");
    grid lines = {0};
    grid_add_headings(&lines, "Rank", HEADINGS);
    for (size_t i = 0; i < sorted.count; i++) {
        const struct summary_times *times = &sorted.items[i]->times;
        if (!is_in_gap(report, &lines, i, sorted.count))
            add_times(&lines,
                      rank_text(model, model->overview.ranks
                                           .items[sorted.items[i] - model->summaries.ranks.items]),
                      i, sorted.count, (double[]){times->work, times->mpi, times->wall});
    }
    fputc('\n', report->out);
    grid_print(report->out, &lines);
    free(sorted.items);
}

static void print_hosts(const struct report *report)
{
    host_list hosts = hosts_of(report->model);
    print_title(report->out, "Hosts");
    fputs("In seconds; mean over the host's ranks\n\n", report->out);
    grid lines = {0};
    grid_add_headings(&lines, "Host", HEADINGS);
    for (size_t i = 0; i < hosts.count; i++) {
        const struct host *host = &hosts.items[i];
        if (!is_in_gap(report, &lines, i, hosts.count))
            add_times(
                &lines,
                formatted("%s, %zu rank%s", host->name, host->ranks, plural((double)host->ranks)),
                i, hosts.count, (double[]){host->work, host->mpi, host->wall});
    }
    grid_print(report->out, &lines);
    free(hosts.items);
}

void write_load_balance_view(const struct report *report, const struct view *view)
{
    (void)view;
    ARRAY_EACH (program, report->model->programs) {
        if (regions_exist(report->model))
            print_functions(report, program, TABLE_REGIONS);
        print_functions(report, program, report_clock(report, CLOCK_WALL));
    }
    if (report->model->selection.event)
        return;
    print_ranks(report);
    print_hosts(report);
}
