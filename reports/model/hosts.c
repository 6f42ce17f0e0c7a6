#include "reports/model/hosts.h"

const char *host_of_rank(const struct model *model, unsigned rank)
{
    size_t index = rank_list_find(&model->overview.ranks, rank);
    const struct rank_summaries *summaries = &model->summaries;
    return index < summaries->ranks.count
               ? summaries->words.words.items[summaries->ranks.items[index].host]
               : "";
}

static int compare_by_work(const void *left, const void *right)
{
    const struct host *a = left, *b = right;
    return a->work != b->work ? COMPARE(b->work, a->work) : strcmp(a->name, b->name);
}

host_list hosts_of(const struct model *model)
{
    const word_list *words = &model->summaries.words.words;
    AUTO_FREE struct host *sums = xcalloc(words->count + 1, sizeof *sums);
    ARRAY_EACH (summary, model->summaries.ranks) {
        struct host *sum = &sums[summary->host];
        sum->ranks++;
        sum->wall += summary->times.wall;
        sum->work += summary->times.work;
        sum->mpi += summary->times.mpi;
    }
    host_list hosts = {0};
    for (size_t i = 0; i < words->count; i++) {
        double ranks = (double)sums[i].ranks;
        if (sums[i].ranks)
            *ARRAY_ADD(hosts) = (struct host){words->items[i], sums[i].ranks, sums[i].wall / ranks,
                                              sums[i].work / ranks, sums[i].mpi / ranks};
    }
    ARRAY_SORT(hosts, compare_by_work);
    return hosts;
}

static double fullness(const struct memory_pool *pool)
{
    return pool->peak_bytes / MAX(pool->limit_bytes, 1);
}

struct memory_pool fullest_memory_pool(const struct model *model)
{
    char *const *words = model->summaries.words.words.items;
    ARRAY(struct memory_pool) pools = {0};
    struct map numbers = {0};
    ARRAY_EACH (summary, model->summaries.ranks) {
        uint32_t *number = map_at(&numbers, summary->host, summary->memory_cgroup);
        struct memory_pool *pool = ARRAY_NUMBERED(pools, number, .host = words[summary->host],
                                                  .limit_bytes = summary->memory.limit_bytes,
                                                  .is_cgroup = *words[summary->memory_cgroup]);
        pool->ranks++;
        pool->peak_bytes += summary->memory.peak_bytes;
    }
    struct memory_pool fullest = {.host = ""};
    ARRAY_EACH (pool, pools)
        if (!fullest.ranks || fullness(pool) > fullness(&fullest))
            fullest = *pool;
    free(pools.items);
    map_free(&numbers);
    return fullest;
}
