#include "reports/merge/load.h"

#include <dirent.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "base/terminal.h"
#include "format/folder.h"
#include "reports/merge/batch_cache.h"
#include "reports/merge/exchange.h"
#include "reports/model/small_paths.h"

/* Fewer are merged faster than a reader can notice. */
enum { LEAST_CACHED_RANKS = 100, MOST_THREADS = 16, MOST_RANKS_KEPT_WHOLE = 20000 };

/* Adds the number in each name that is digits and then `suffix`. */
static void list_numbered(const char *path, const char *suffix, rank_list *numbers)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char *end;
        unsigned long number = strtoul(entry->d_name, &end, 10);
        if (end > entry->d_name && number < MAX_RANKS && strcmp(end, suffix) == 0)
            *ARRAY_ADD(*numbers) = number;
    }
    closedir(folder);
}

static rank_list list_ranks(const char *experiment)
{
    AUTO_FREE char *top = concat(experiment, "/" FOLDER_RANKS, NULL);
    rank_list thousands = {0}, ranks = {0};
    list_numbered(top, "", &thousands);
    ARRAY_EACH (thousand, thousands) {
        AUTO_FREE char *path = formatted("%s/%u", top, *thousand);
        list_numbered(path, RANK_FILE_SUFFIX, &ranks);
    }
    free(thousands.items);
    ARRAY_SORT(ranks, compare_ranks);
    /* A file that is replaced while its folder is read can be listed twice. */
    size_t kept = 0;
    ARRAY_EACH (rank, ranks)
        if (!kept || *rank != ranks.items[kept - 1])
            ranks.items[kept++] = *rank;
    ranks.count = kept;
    return ranks;
}

const char *load_rank_file(const char *folder, unsigned rank, struct profile *profile)
{
    AUTO_FREE char *path = folder_rank_path(folder, rank);
    AUTO_BYTES struct bytes file = {0};
    return file_read(path, &file) ? profile_decode(&file, profile) : strerror(errno);
}

struct share {
    rank_list ranks; /* borrowed */
    struct bytes written;
    bool is_ready;
};

struct merge {
    struct model *model;
    rank_list present;
    ARRAY(struct share) shares;
    bool only_caches;
    _Atomic size_t next_share;
    size_t stride;
    _Atomic size_t ranks_done;
    _Atomic int write_error;

    /* Shares go into the whole as soon as it is their turn, so that few wait in memory. */
    pthread_mutex_t lock;
    size_t shares_absorbed;
    bool has_bad_share;
};

/* Once some paths are folded, the last ranks' are too. */
static void fold_evenly(struct model *model)
{
    if (model->has_small_paths || model_tree_is_full(model))
        model_fold_small_paths(model, model->overview.ranks.count);
}

static void add_ranks(struct merge *merge, struct model *model, const rank_list *ranks)
{
    ARRAY_EACH (rank, *ranks) {
        struct profile profile = {0};
        const char *problem = load_rank_file(model->folder, *rank, &profile);
        if (problem)
            rank_notes_add(&model->overview.damaged, problem, *rank);
        else
            model_add_rank(model, *rank, &profile);
        profile_free(&profile);
        progress_show("ranks merged", ++merge->ranks_done, merge->present.count);
    }
    fold_evenly(model);
}

static void make_share(struct merge *merge, struct share *share)
{
    const struct model *whole = merge->model;
    uint64_t fingerprint = share_fingerprint(whole, &share->ranks);
    if (share_cache_read(whole, &share->ranks, fingerprint, &share->written)) {
        merge->ranks_done += share->ranks.count;
        return;
    }
    struct model model = model_new(whole->catalog.names, whole->catalog.groups, &whole->selection);
    add_ranks(merge, &model, &share->ranks);
    share->written = model_write(&model);
    if ((merge->only_caches || merge->present.count >= LEAST_CACHED_RANKS) &&
        !share_cache_write(&model, &share->ranks, fingerprint, &share->written))
        merge->write_error = errno;
    model_free(&model);
}

static void hand_in(struct merge *merge, struct share *share)
{
    if (merge->only_caches) {
        bytes_free(&share->written);
        return;
    }
    pthread_mutex_lock(&merge->lock);
    share->is_ready = true;
    while (merge->shares_absorbed < merge->shares.count &&
           merge->shares.items[merge->shares_absorbed].is_ready) {
        struct bytes *written = &merge->shares.items[merge->shares_absorbed++].written;
        merge->has_bad_share = merge->has_bad_share || !model_absorb(merge->model, written);
        bytes_free(written);
        if (!merge->has_bad_share)
            fold_evenly(merge->model);
    }
    pthread_mutex_unlock(&merge->lock);
}

static void *make_shares(void *argument)
{
    struct merge *merge = argument;
    for (size_t at;
         (at = atomic_fetch_add(&merge->next_share, merge->stride)) < merge->shares.count;) {
        make_share(merge, &merge->shares.items[at]);
        hand_in(merge, &merge->shares.items[at]);
    }
    return NULL;
}

static void make_shares_in_threads(struct merge *merge)
{
    cpu_set_t cores;
    size_t wanted =
        sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : MOST_THREADS;
    wanted = MIN(MIN(wanted, MOST_THREADS), merge->shares.count / merge->stride);
    pthread_t helpers[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, make_shares, merge) == 0)
        started++;
    make_shares(merge);
    while (started)
        pthread_join(helpers[--started], NULL);
}

static char *why_empty(const char *folder)
{
    AUTO_FREE char *mark = concat(folder, "/" FOLDER_RUN_FILE, NULL);
    struct stat status;
    if (stat(folder, &status) != 0 || (S_ISDIR(status.st_mode) && access(folder, R_OK | X_OK) != 0))
        return formatted("cannot read '%s': %s; give the folder that prun named at the end", folder,
                         strerror(errno));
    if (access(mark, F_OK) == 0)
        return formatted("'%s' holds no rank's profile yet; if the job has just started, try again",
                         folder);
    return formatted("'%s' is not a prun experiment; give the folder that prun named at the end, "
                     "such as app+1234",
                     folder);
}

static char *plan(struct merge *merge)
{
    const rank_set *wanted = &merge->model->selection.ranks;
    rank_list all = list_ranks(merge->model->folder);
    ARRAY_EACH (rank, all)
        if (!wanted->count || rank_set_contains(wanted, *rank))
            *ARRAY_ADD(merge->present) = *rank;
    ARRAY_EACH (rank, merge->present) {
        if (rank == merge->present.items || *rank / RANKS_PER_FOLDER != rank[-1] / RANKS_PER_FOLDER)
            ARRAY_ADD(merge->shares)->ranks.items = rank;
        merge->shares.items[merge->shares.count - 1].ranks.count++;
    }
    char *problem =
        !all.count ? why_empty(merge->model->folder)
        : merge->present.count
            ? NULL
            : formatted("--ranks names none of the ranks in '%s', which are from %u to %u",
                        merge->model->folder, all.items[0], all.items[all.count - 1]);
    free(all.items);
    return problem;
}

static void merge_free(struct merge *merge)
{
    progress_clear();
    free(merge->shares.items);
    free(merge->present.items);
}

static char *merge_all(struct merge *merge, struct model *model)
{
    if (model->keeps_rank_values && merge->present.count > MOST_RANKS_KEPT_WHOLE)
        return formatted("a row for each of %zu ranks is too much; choose at most %d with --ranks, "
                         "as in 0-%u:%zu",
                         merge->present.count, MOST_RANKS_KEPT_WHOLE,
                         merge->present.items[merge->present.count - 1],
                         merge->present.count / MOST_RANKS_KEPT_WHOLE + 1);
    if (model->keeps_rank_values) {
        add_ranks(merge, model, &merge->present);
        return NULL;
    }
    make_shares_in_threads(merge);
    return merge->has_bad_share ? formatted("the merged ranks in '%s/" FOLDER_MERGED
                                            "' make no sense; remove that folder",
                                            model->folder)
                                : NULL;
}

char *model_load(struct model *model)
{
    struct merge merge = {.model = model, .stride = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    char *problem = plan(&merge);
    if (!problem)
        problem = merge_all(&merge, model);
    if (!problem && !model->overview.ranks.count)
        problem = formatted("no rank's file in '%s' can be used: %s", model->folder,
                            model->overview.damaged.count ? model->overview.damaged.items[0].text
                                                          : "none was read");
    if (!problem)
        overview_find_missing(&model->overview, &merge.present, &model->selection.ranks);
    merge_free(&merge);
    return problem;
}

char *model_merge_shares(struct model *model, unsigned task, unsigned tasks, size_t *share_count)
{
    struct merge merge = {.model = model, .only_caches = true, .next_share = task, .stride = tasks};
    char *problem = plan(&merge);
    make_shares_in_threads(&merge);
    if (merge.write_error)
        problem = formatted("cannot write to '%s/" FOLDER_MERGED "': %s", model->folder,
                            strerror(merge.write_error));
    *share_count = merge.shares.count;
    merge_free(&merge);
    return problem;
}
