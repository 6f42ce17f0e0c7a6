/* -O peers: who sends how much to whom, and how much of that leaves its host. */
#include <math.h>

#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"

enum { USUAL_ROWS = 25, USUAL_ROWS_FOR_PROGRAMS = 100000 };

#define NO_HOST UINT32_MAX

enum reach { SAME_RANK, SAME_HOST, OTHER_HOST, UNKNOWN_REACH, REACH_COUNT };

static const struct {
    const char *key;
    const char *label;
} reaches[REACH_COUNT] = {{"same_rank", "To the rank itself"},
                          {"same_host", "Within a host"},
                          {"other_host", "Between hosts"},
                          {"unknown", "Not known"}};

/* An index into the summaries' words. */
static uint32_t host_number(const struct model *model, unsigned rank)
{
    size_t index = rank_list_find(&model->overview.ranks, rank);
    return index < model->summaries.ranks.count ? model->summaries.ranks.items[index].host
                                                : NO_HOST;
}

static enum reach reach_of(const struct model *model, const struct peer_pair *pair)
{
    uint32_t from = host_number(model, pair->from), to = host_number(model, pair->to);
    return from == NO_HOST || to == NO_HOST ? UNKNOWN_REACH
           : pair->from == pair->to         ? SAME_RANK
           : from == to                     ? SAME_HOST
                                            : OTHER_HOST;
}

static void add_amount_columns(struct table *table)
{
    TABLE_COLUMN(table, "messages", "Messages", COLUMN_COUNT, .position = 3);
    TABLE_COLUMN(table, "bytes", "Bytes", COLUMN_BYTES, .position = 2);
    TABLE_COLUMN(table, .heading = "Bytes%", .kind = COLUMN_PERCENT, .position = 1);
    TABLE_COLUMN(table, .heading = "Bytes/\nMessage", .kind = COLUMN_BYTES, .is_statistic = true,
                 .position = 4);
}

static void put_amounts(struct table *table, const struct model *model, double messages,
                        double bytes)
{
    table_put_number(table, messages);
    table_put_number(table, bytes);
    table_put_number(table, percent_of(bytes, model->peers.bytes.sum));
    table_put_number(table, bytes / messages);
}

static void note_ranks(struct table *table, const struct model *model)
{
    const rank_list *ranks = &model->overview.ranks;
    struct spread bytes = spread_over(model->peers.bytes, ranks);
    struct spread partners = spread_over(model->peers.partners, ranks);
    AUTO_FREE char *mean = count_text(bytes.sum / (double)ranks->count);
    AUTO_FREE char *most = count_text(bytes.max);
    if (ranks->count > 1 && bytes.sum > 0)
        table_add_note(table,
                       "A rank moves %s bytes on average, and rank %u most, with %s. A rank has "
                       "%.1f partners on average, and at most %.0f.",
                       mean, bytes.max_rank, most, partners.sum / (double)ranks->count,
                       partners.max);
    if (model->peers.counting_ranks < ranks->count)
        table_add_note(table, "Only %zu of the %zu ranks counted their messages.",
                       model->peers.counting_ranks, ranks->count);
}

static void fill_traffic(struct table *table, const void *context)
{
    const struct model *model = ((const struct analysis *)context)->model;
    const struct peer_table *peers = &model->peers;
    /* What no pair accounts for stays unknown. */
    double messages[REACH_COUNT] = {[UNKNOWN_REACH] = peers->messages.sum};
    double bytes[REACH_COUNT] = {[UNKNOWN_REACH] = peers->bytes.sum};
    ARRAY_EACH (pair, peers->pairs) {
        enum reach reach = reach_of(model, pair);
        messages[reach] += (double)pair->messages;
        messages[UNKNOWN_REACH] -= (double)pair->messages;
        bytes[reach] += (double)pair->bytes;
        bytes[UNKNOWN_REACH] -= (double)pair->bytes;
    }
    for (enum reach reach = 0; reach < REACH_COUNT; reach++) {
        table_add_row(table, xstrdup(reaches[reach].label))->is_hidden =
            !messages[reach] && (reach == SAME_RANK || reach == UNKNOWN_REACH);
        table_put_text(table, reaches[reach].key);
        put_amounts(table, model, messages[reach], MAX(bytes[reach], 0));
    }
    if (messages[UNKNOWN_REACH] > 0)
        table_add_note(table, "Not known: messages to a process that is not among these ranks%s.",
                       peers->has_lost_pairs ? ", and those of pairs beyond the million largest"
                                             : "");
    note_ranks(table, model);
    table_add_note(table, "Not counted: collectives, of which -O mpi has the bytes.");
}

static size_t most_rows(const struct analysis *analysis)
{
    return analysis->settings->shows_all_rows ? SIZE_MAX
           : analysis->is_for_people          ? USUAL_ROWS
                                              : USUAL_ROWS_FOR_PROGRAMS;
}

static void note_omitted(struct table *table, size_t all)
{
    table->omitted_rows = all - table->row_count;
    if (table->omitted_rows)
        table_add_hint(table, "Not shown: %zu more; -O peers -T shows all.", table->omitted_rows);
}

static char *rank_label(const struct model *model, unsigned rank, bool names_host)
{
    if (rank == UNKNOWN_PEER)
        return xstrdup("another job");
    const char *host =
        names_host ? model->summaries.words.words.items[host_number(model, rank)] : "";
    return formatted("%u%s%s", rank, names_host ? " on " : "", host);
}

static void fill_pairs(struct table *table, const void *context)
{
    const struct analysis *analysis = context;
    const struct model *model = analysis->model;
    for (size_t i = 0; i < MIN(model->peers.pairs.count, most_rows(analysis)); i++) {
        const struct peer_pair *pair = &model->peers.pairs.items[i];
        enum reach reach = reach_of(model, pair);
        AUTO_FREE char *from = rank_label(model, pair->from, reach == OTHER_HOST);
        AUTO_FREE char *to = rank_label(model, pair->to, reach == OTHER_HOST);
        table_add_row(table, concat(from, " to ", to, NULL));
        table_put_number(table, pair->from == UNKNOWN_PEER ? NAN : (double)pair->from);
        table_put_number(table, pair->to == UNKNOWN_PEER ? NAN : (double)pair->to);
        put_amounts(table, model, (double)pair->messages, (double)pair->bytes);
        table_put_number(table, reach == UNKNOWN_REACH ? NAN : (double)(reach == OTHER_HOST));
    }
    note_omitted(table, model->peers.pairs.count);
}

struct host_traffic {
    const char *name;
    double sent;
    double received;
    double within;
};

static int compare_hosts(const void *left, const void *right)
{
    const struct host_traffic *a = left, *b = right;
    return a->sent != b->sent ? COMPARE(b->sent, a->sent) : strcmp(a->name, b->name);
}

static void fill_hosts(struct table *table, const void *context)
{
    const struct analysis *analysis = context;
    const struct model *model = analysis->model;
    const word_list *words = &model->summaries.words.words;
    AUTO_FREE struct host_traffic *hosts = xcalloc(words->count + 1, sizeof *hosts);
    ARRAY_EACH (summary, model->summaries.ranks)
        hosts[summary->host].name = words->items[summary->host];
    ARRAY_EACH (pair, model->peers.pairs) {
        uint32_t from = host_number(model, pair->from), to = host_number(model, pair->to);
        if (from == NO_HOST || to == NO_HOST)
            continue;
        *(from == to ? &hosts[from].within : &hosts[from].sent) += (double)pair->bytes;
        hosts[to].received += from == to ? 0 : (double)pair->bytes;
    }
    size_t count = 0;
    for (size_t i = 0; i < words->count; i++)
        if (hosts[i].name)
            hosts[count++] = hosts[i];
    qsort(hosts, count, sizeof *hosts, compare_hosts);
    for (size_t i = 0; i < MIN(count, most_rows(analysis)); i++) {
        table_add_row(table, xstrdup(hosts[i].name));
        table_put_text(table, hosts[i].name);
        table_put_number(table, hosts[i].sent);
        table_put_number(table, hosts[i].received);
        table_put_number(table, hosts[i].within);
    }
    note_omitted(table, count);
}

/* NULL if it has them. */
static const char *why_no_peers(const struct model *model)
{
    if (!overview_has_group(&model->overview, CALLS_MPI))
        return "this run did not count who sends to whom; for that, run prun -g mpi";
    if (!model->peers.counting_ranks)
        return "this run has no peers, since an earlier prun recorded it or prun does not know "
               "its MPI; for them, run this version's prun -g mpi";
    return model->selection.window.is_set
               ? "the counts of peers are of the whole run; report them without --window"
               : NULL;
}

static struct table *add_table(const struct analysis *analysis, table_list *tables, const char *key,
                               const char *title, void (*fill)(struct table *, const void *))
{
    const char *absence = why_no_peers(analysis->model);
    struct table *table = table_new(tables, key, title, 1);
    list_unless_absent(table, absence, fill, analysis);
    return table;
}

void analyse_peers(const struct analysis *analysis, table_list *tables)
{
    struct table *table =
        add_table(analysis, tables, "mpi.traffic", "How Far Messages Go", fill_traffic);
    table->caption = xstrdup("Point-to-point and one-sided messages, summed over ranks");
    table->label_heading = xstrdup("Reach");
    TABLE_COLUMN(table, .key = "reach", .is_identity = true);
    add_amount_columns(table);

    table = add_table(analysis, tables, "mpi.peers", "Who Sends to Whom", fill_pairs);
    table->caption = xstrdup("By the ranks of MPI_COMM_WORLD, whatever the communicator");
    table->label_heading = xstrdup("Ranks");
    table->is_main = table->is_left_out_if_empty = true;
    table->is_for_programs = table->absence;
    TABLE_COLUMN(table, .key = "from", .kind = COLUMN_INTEGER, .is_identity = true);
    TABLE_COLUMN(table, .key = "to", .kind = COLUMN_INTEGER, .is_identity = true);
    add_amount_columns(table);
    TABLE_COLUMN(table, .key = "leaves_host", .kind = COLUMN_FLAG);

    table = add_table(analysis, tables, "mpi.hosts", "Messages by Host", fill_hosts);
    table->caption = xstrdup("Bytes to other hosts, from other hosts, and among the host's ranks");
    table->label_heading = xstrdup("Host");
    table->is_for_programs = table->absence || analysis->model->overview.hosts.words.count < 2;
    TABLE_COLUMN(table, .key = "host", .is_identity = true);
    TABLE_COLUMN(table, "bytes_out", "Bytes Out", COLUMN_BYTES, .position = 1);
    TABLE_COLUMN(table, "bytes_in", "Bytes In", COLUMN_BYTES, .position = 2);
    TABLE_COLUMN(table, "bytes_within", "Bytes Within", COLUMN_BYTES, .position = 3);
}
