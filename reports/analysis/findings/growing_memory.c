/* Memory that keeps growing, and when it would fill a node. */
#include <math.h>

#include "reports/analysis/caveats.h"
#include "reports/analysis/findings/over_time.h"

/* The ranks that share a limit on their memory: that of their host, or of a control group on it. */
struct node {
    const struct rank_summary *first_rank;
    double bytes; /* in use at the end */
    double bytes_per_second;
};

static double seconds_until_full(const struct node *node)
{
    double limit = node->first_rank->memory.limit_bytes;
    return limit > 0 && node->bytes_per_second > 0
               ? MAX(limit - node->bytes, 0) / node->bytes_per_second
               : INFINITY;
}

static char *bytes_text(double bytes)
{
    return bytes >= 999.5e6 ? formatted("%.1f GB", bytes / 1e9)
           : bytes >= 1e6   ? formatted("%.3g MB", bytes / 1e6)
                            : formatted("%.0f kB", bytes / 1e3);
}

static char *duration_text(double seconds)
{
    static const double MINUTE = 60, HOUR = 3600, DAY = 86400;
    return seconds < 2 * MINUTE ? formatted("%.0f s", seconds)
           : seconds < 2 * HOUR ? formatted("%.0f minutes", seconds / MINUTE)
           : seconds < 2 * DAY  ? formatted("%.0f hours", seconds / HOUR)
                                : formatted("%.0f days", seconds / DAY);
}

static struct node first_to_fill(const struct model *model)
{
    ARRAY(struct node) nodes = {0};
    struct map numbers = {0};
    ARRAY_EACH (summary, model->summaries.ranks) {
        const struct rank_history *rank =
            &model->history.ranks.items[summary - model->summaries.ranks.items];
        uint32_t *number = map_at(&numbers, summary->host, summary->memory_cgroup);
        struct node *node = ARRAY_NUMBERED(nodes, number, .first_rank = summary);
        node->bytes += rank->memory.last_bytes;
        node->bytes_per_second += rank->memory.trend.bytes_per_second;
    }
    struct node first = {.first_rank = model->summaries.ranks.items};
    ARRAY_EACH (node, nodes)
        first = seconds_until_full(node) < seconds_until_full(&first) ? *node : first;
    free(nodes.items);
    map_free(&numbers);
    return first;
}

static char *outlook_text(const struct model *model)
{
    char *const *words = model->summaries.words.words.items;
    struct node node = first_to_fill(model);
    double seconds = seconds_until_full(&node);
    if (isinf(seconds))
        return xstrdup("the size of the node's memory was not recorded");
    AUTO_FREE char *limit = bytes_text(node.first_rank->memory.limit_bytes);
    AUTO_FREE char *duration = duration_text(seconds);
    return formatted("at that rate the job would fill the %s %s %s in about %s more", limit,
                     *words[node.first_rank->memory_cgroup] ? "that it may use on" : "of",
                     words[node.first_rank->host], duration);
}

void find_growing_memory(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    const struct rank_history *fastest = NULL;
    rank_set growing = {0};
    if (time_axis_absence(model))
        return;
    ARRAY_EACH (rank, model->history.ranks) {
        float rate = rank->memory.trend.bytes_per_second;
        if (rate <= 0)
            continue;
        rank_set_append(&growing, model->overview.ranks.items[rank - model->history.ranks.items]);
        fastest = !fastest || rate > fastest->memory.trend.bytes_per_second ? rank : fastest;
    }
    if (!fastest)
        return;
    AUTO_FREE char *ranks = ranks_phrase(&growing);
    AUTO_FREE char *rate = bytes_text(fastest->memory.trend.bytes_per_second);
    AUTO_FREE char *growth = bytes_text(fastest->memory.trend.growth_bytes);
    AUTO_FREE char *outlook = outlook_text(model);
    bool is_one = rank_set_size(&growing) == 1;
    inquiry_add(inquiry, "growing_memory", 0,
                "Memory keeps growing: %s gain%s %s a second to the end (%s in %.1f s), and %s; "
                "%s shows who holds it",
                ranks, is_one ? "s" : " up to", rate, growth, fastest->memory.trend.growth_seconds,
                outlook,
                overview_has_group(&model->overview, CALLS_HEAP) ? "-O heap" : "prun -g heap");
    free(growing.items);
}
