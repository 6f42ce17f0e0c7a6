/* -O load_balance: which ranks and hosts are the slowest and the fastest, and in what. */
#include <math.h>

#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"
#include "reports/model/hosts.h"

/* Of a longer list, this many at each end are shown. */
enum { AT_EACH_END = 4 };

struct balance {
    struct analysis analysis;
    const struct program *program;
    unsigned kind;
};

static char *rank_text(const struct model *model, unsigned rank)
{
    return formatted("%u on %s", rank, host_of_rank(model, rank));
}

static void put_balance(struct table *table, const struct balance *balance,
                        const struct time_row *row)
{
    const struct model *model = balance->analysis.model;
    struct spread time = spread_over(row->time, &balance->program->ranks);
    double mean = time.sum / (double)table->ranks;
    AUTO_FREE char *slowest = rank_text(model, time.max_rank);
    AUTO_FREE char *fastest = rank_text(model, time.min_rank);
    table_put_text(table, function_name(model, row->subject));
    table_put_spread(table, &time, &balance->program->ranks);
    table_put_number(table, time.max);
    table_put_number(table, time.min);
    bool is_noise = row->samples > 0 &&
                    imbalance_is_noise(mean, time.max, table->ranks, time_row_sample_weight(row));
    table_put_number(table, imbalance_percent(mean, MAX(time.max, mean), table->ranks))->is_noise =
        is_noise;
    table_put_number(table, is_noise);
    table_put_text(table, slowest);
    table_put_text(table, fastest);
}

static void fill_functions(struct table *table, const void *context)
{
    const struct balance *balance = context;
    const struct time_table *times = &balance->program->tables[balance->kind];
    time_rows rows = time_table_sorted(times);
    bool shows_all = balance->analysis.settings->shows_all_rows;
    AUTO_LABELS struct labels labels = labels_new(balance->analysis.model);
    ARRAY_EACH (row, rows)
        if (shows_all || !time_row_is_small(times, *row, 1))
            labels_show(&labels, (*row)->subject);
    size_t hidden = 0;
    ARRAY_EACH (row, rows) {
        bool is_hidden = !shows_all && time_row_is_small(times, *row, 1);
        hidden += is_hidden;
        table_add_row(table, xstrdup(label_of(&labels, (*row)->subject)))->is_hidden = is_hidden;
        put_balance(table, balance, *row);
    }
    free(rows.items);
    note_small_rows(table, hidden);
}

static void add_functions(const struct analysis *analysis, table_list *tables,
                          const struct program *program, unsigned kind)
{
    const struct model *model = analysis->model;
    bool is_regions = kind == TABLE_REGIONS;
    AUTO_FREE char *more = concat(is_regions ? "" : "; ~ marks what sampling noise could give",
                                  model->programs.count > 1 ? "; program " : "",
                                  model->programs.count > 1 ? program->name : "", NULL);
    struct table *table =
        measured_table(tables, model, is_regions ? "region_balance" : "function_balance",
                       is_regions ? "Load Balance by Region" : "Load Balance by Function",
                       kind == CLOCK_CPU ? CLOCK_CPU : CLOCK_WALL, more);
    struct column self = spread_column(model, "self", "Mean");
    self.is_sampled &= !is_regions;
    table->label_heading = xstrdup(is_regions ? "Region" : "Function");
    name_program(table, model, program);
    add_name_column(table);
    table_add_column(table, self);
    table_add_column(table, statistic_column(model, NULL, "Max"));
    table_add_column(table, statistic_column(model, NULL, "Min"));
    TABLE_COLUMN(table, "imbalance_percent", "Imb.%", .kind = COLUMN_PERCENT);
    TABLE_COLUMN(table, .key = "imbalance_is_noise", .kind = COLUMN_FLAG);
    TABLE_COLUMN(table, .heading = "Slowest Rank");
    TABLE_COLUMN(table, .heading = "Fastest Rank");
    struct balance balance = {*analysis, program, kind};
    table_defer(table, fill_functions, &balance, sizeof balance);
}

/* Row `index` of `count`, the slowest first. Returns false for one that nobody will see. */
static bool add_ranked_row(struct table *table, const struct analysis *analysis, char *label,
                           size_t index, size_t count)
{
    bool is_hidden = !analysis->settings->shows_all_rows && !analysis->settings->shows_ranks &&
                     count > 3 * (size_t)AT_EACH_END && index >= AT_EACH_END &&
                     index < count - AT_EACH_END;
    if (is_hidden && index == AT_EACH_END)
        table_add_row(table,
                      formatted("... %zu more; -T shows all", count - 2 * (size_t)AT_EACH_END))
            ->is_remark = true;
    if (is_hidden && analysis->is_for_people) {
        free(label);
        return false;
    }
    const char *end = count < 2            ? ""
                      : !index             ? " (slowest)"
                      : index + 1 == count ? " (fastest)"
                                           : "";
    table_add_row(table, reconcat(label, label, end, NULL))->is_hidden = is_hidden;
    return true;
}

static int compare_by_work(const void *left, const void *right)
{
    const struct rank_summary *a = *(const struct rank_summary *const *)left;
    const struct rank_summary *b = *(const struct rank_summary *const *)right;
    return a->times.work != b->times.work ? COMPARE(b->times.work, a->times.work) : COMPARE(a, b);
}

static void put_rank(struct table *table, const struct model *model,
                     const struct rank_summary *summary)
{
    table_put_number(table, model->overview.ranks.items[summary - model->summaries.ranks.items]);
    table_put_text(table, model->summaries.words.words.items[summary->host]);
}

static void fill_ranks(struct table *table, const void *context)
{
    const struct model *model = ((const struct analysis *)context)->model;
    ARRAY(const struct rank_summary *) sorted = {0};
    ARRAY_EACH (summary, model->summaries.ranks)
        *ARRAY_ADD(sorted) = summary;
    ARRAY_SORT(sorted, compare_by_work);
    for (size_t i = 0; i < sorted.count; i++) {
        const struct rank_summary *summary = sorted.items[i];
        unsigned rank = model->overview.ranks.items[summary - model->summaries.ranks.items];
        if (!add_ranked_row(table, context, rank_text(model, rank), i, sorted.count))
            continue;
        put_rank(table, model, summary);
        table_put_number(table, summary->times.work);
        table_put_number(table, summary->times.mpi);
        table_put_number(table, summary->times.wall);
    }
    free(sorted.items);
}

static void fill_hosts(struct table *table, const void *context)
{
    host_list hosts = hosts_of(((const struct analysis *)context)->model);
    ARRAY_EACH (host, hosts) {
        char *label =
            formatted("%s, %zu rank%s", host->name, host->ranks, plural((double)host->ranks));
        if (!add_ranked_row(table, context, label, host - hosts.items, hosts.count))
            continue;
        table_put_text(table, host->name);
        table_put_number(table, (double)host->ranks);
        table_put_number(table, host->work);
        table_put_number(table, host->mpi);
        table_put_number(table, host->wall);
    }
    free(hosts.items);
}

static void add_time_columns(struct table *table)
{
    TABLE_COLUMN(table, "work", "Work", COLUMN_SECONDS, .is_sampled = true);
    TABLE_COLUMN(table, "mpi", "MPI", COLUMN_SECONDS, .is_sampled = true);
    TABLE_COLUMN(table, "wall", "Wall", .kind = COLUMN_SECONDS);
}

static void add_rank_columns(struct table *table)
{
    TABLE_COLUMN(table, .key = "rank", .kind = COLUMN_INTEGER, .is_identity = true);
    TABLE_COLUMN(table, .key = "host");
}

static void add_ranks_and_hosts(const struct analysis *analysis, table_list *tables)
{
    struct table *ranks = table_new(tables, "ranks", "Ranks", 1);
    ranks->caption =
        xstrdup("In seconds; work is the main thread's time outside MPI, and with a core");
    ranks->label_heading = xstrdup("Rank");
    add_rank_columns(ranks);
    add_time_columns(ranks);
    defer_to(ranks, fill_ranks, analysis);

    struct table *hosts = table_new(tables, "hosts", "Hosts", 1);
    hosts->caption = xstrdup("In seconds; mean over the host's ranks");
    hosts->label_heading = xstrdup("Host");
    TABLE_COLUMN(hosts, .key = "host", .is_identity = true);
    TABLE_COLUMN(hosts, .key = "ranks", .kind = COLUMN_COUNT, .is_statistic = true);
    add_time_columns(hosts);
    defer_to(hosts, fill_hosts, analysis);
}

static void fill_rank_list(struct table *table, const void *context)
{
    const struct model *model = ((const struct analysis *)context)->model_in_time;
    ARRAY_EACH (summary, model->summaries.ranks) {
        const double times[] = {summary->times.wall, summary->times.work, summary->times.mpi,
                                summary->times.queued};
        table_add_row(table, NULL);
        put_rank(table, model, summary);
        /* A summary holds floats, whose further digits mean nothing. */
        TABLE_EACH (seconds, times)
            table_put_number(table, round(*seconds * 1e6) / 1e6);
    }
}

static struct table *add_rank_list(const struct analysis *analysis, table_list *tables)
{
    static const char *const keys[] = {"wall", "work", "mpi", "waiting_for_core"};
    struct table *table = list_new(tables, analysis->model, "per_rank");
    add_rank_columns(table);
    TABLE_EACH (key, keys)
        TABLE_COLUMN(table, .key = *key, .kind = COLUMN_SECONDS);
    defer_to(table, fill_rank_list, analysis);
    return table;
}

void analyse_load_balance(const struct analysis *analysis, table_list *tables)
{
    const struct model *model = analysis->model;
    size_t first = tables->count;
    ARRAY_EACH (program, model->programs) {
        if (regions_exist(model))
            add_functions(analysis, tables, program, TABLE_REGIONS);
        add_functions(analysis, tables, program,
                      chosen_clock(model, analysis->settings, CLOCK_WALL));
    }
    if (measures_time(model))
        add_ranks_and_hosts(analysis, tables);
    for (size_t i = first; i < tables->count; i++)
        tables->items[i]->is_repeat = model->overview.ranks.count == 1;
    add_rank_list(analysis, tables)->is_main = measures_time(model);
}
