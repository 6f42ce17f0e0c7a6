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

struct error *load_rank_file(const char *folder, unsigned rank, struct profile *profile)
{
    AUTO_FREE char *path = folder_rank_path(folder, rank);
    AUTO_BYTES struct bytes file = {0};
    return file_read(path, &file) ? profile_decode(&file, profile) : error_from_errno("%m");
}

struct batch {
    rank_list ranks; /* borrowed */
    struct bytes written;
    bool is_ready;
};

struct loading {
    struct model *model;
    rank_list present;
    ARRAY(struct batch) batches;
    bool only_caches;
    _Atomic size_t next_batch;
    size_t stride;
    _Atomic size_t ranks_done;
    _Atomic int write_error;

    /* Batches go into the whole as soon as it is their turn, so that few wait in memory. */
    pthread_mutex_t lock;
    size_t batches_absorbed;
    bool has_bad_batch;
};

/* Once some paths are folded, the last ranks' are too. */
static void fold_evenly(struct model *model)
{
    if (model->has_small_paths || model_tree_is_full(model))
        model_fold_small_paths(model, model->overview.ranks.count);
}

static void add_ranks(struct loading *loading, struct model *model, const rank_list *ranks)
{
    ARRAY_EACH (rank, *ranks) {
        struct profile profile = {0};
        AUTO_FREE struct error *error = load_rank_file(model->folder, *rank, &profile);
        if (error)
            rank_notes_add(&model->overview.damaged, error->message, *rank);
        else
            model_add_rank(model, *rank, &profile);
        profile_free(&profile);
        progress_show("ranks merged", ++loading->ranks_done, loading->present.count);
    }
    fold_evenly(model);
}

static void make_batch(struct loading *loading, struct batch *batch)
{
    const struct model *whole = loading->model;
    uint64_t fingerprint = batch_fingerprint(whole, &batch->ranks);
    if (batch_cache_read(whole, &batch->ranks, fingerprint, &batch->written)) {
        loading->ranks_done += batch->ranks.count;
        return;
    }
    struct model model = model_new(whole->catalog.names, whole->catalog.groups, &whole->selection);
    add_ranks(loading, &model, &batch->ranks);
    batch->written = model_write(&model);
    if ((loading->only_caches || loading->present.count >= LEAST_CACHED_RANKS) &&
        !batch_cache_write(&model, &batch->ranks, fingerprint, &batch->written))
        loading->write_error = errno;
    model_free(&model);
}

static void hand_in(struct loading *loading, struct batch *batch)
{
    if (loading->only_caches) {
        bytes_free(&batch->written);
        return;
    }
    pthread_mutex_lock(&loading->lock);
    batch->is_ready = true;
    while (loading->batches_absorbed < loading->batches.count &&
           loading->batches.items[loading->batches_absorbed].is_ready) {
        struct bytes *written = &loading->batches.items[loading->batches_absorbed++].written;
        loading->has_bad_batch = loading->has_bad_batch || !model_absorb(loading->model, written);
        bytes_free(written);
        if (!loading->has_bad_batch)
            fold_evenly(loading->model);
    }
    pthread_mutex_unlock(&loading->lock);
}

static void *make_batches(void *argument)
{
    struct loading *loading = argument;
    for (size_t at;
         (at = atomic_fetch_add(&loading->next_batch, loading->stride)) < loading->batches.count;) {
        make_batch(loading, &loading->batches.items[at]);
        hand_in(loading, &loading->batches.items[at]);
    }
    return NULL;
}

static void make_batches_in_threads(struct loading *loading)
{
    cpu_set_t cores;
    size_t wanted =
        sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : MOST_THREADS;
    wanted = MIN(MIN(wanted, MOST_THREADS), loading->batches.count / loading->stride);
    pthread_t helpers[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < wanted &&
           pthread_create(&helpers[started], NULL, make_batches, loading) == 0)
        started++;
    make_batches(loading);
    while (started)
        pthread_join(helpers[--started], NULL);
}

static struct error *why_empty(const char *folder)
{
    AUTO_FREE char *mark = concat(folder, "/" FOLDER_RUN_FILE, NULL);
    struct stat status;
    if (stat(folder, &status) != 0 || (S_ISDIR(status.st_mode) && access(folder, R_OK | X_OK) != 0))
        return error_new("cannot read '%s': %s; give the folder that prun named at the end", folder,
                         strerror(errno));
    if (access(mark, F_OK) == 0)
        return error_new("'%s' holds no rank's profile yet; if the job has just started, try again",
                         folder);
    return error_new("'%s' is not a prun experiment; give the folder that prun named at the end, "
                     "such as app+1234",
                     folder);
}

static struct error *plan(struct loading *loading)
{
    const rank_set *wanted = &loading->model->selection.ranks;
    rank_list all = list_ranks(loading->model->folder);
    ARRAY_EACH (rank, all)
        if (!wanted->count || rank_set_contains(wanted, *rank))
            *ARRAY_ADD(loading->present) = *rank;
    ARRAY_EACH (rank, loading->present) {
        if (rank == loading->present.items ||
            *rank / RANKS_PER_FOLDER != rank[-1] / RANKS_PER_FOLDER)
            ARRAY_ADD(loading->batches)->ranks.items = rank;
        loading->batches.items[loading->batches.count - 1].ranks.count++;
    }
    struct error *error =
        !all.count ? why_empty(loading->model->folder)
        : loading->present.count
            ? NULL
            : error_new("--ranks names none of the ranks in '%s', which are from %u to %u",
                        loading->model->folder, all.items[0], all.items[all.count - 1]);
    free(all.items);
    return error;
}

static void loading_free(struct loading *loading)
{
    progress_clear();
    free(loading->batches.items);
    free(loading->present.items);
}

static struct error *merge_all(struct loading *loading, struct model *model)
{
    if (model->keeps_rank_values && loading->present.count > MOST_RANKS_KEPT_WHOLE)
        return error_new("a row for each of %zu ranks is too much; choose at most %d with --ranks, "
                         "as in 0-%u:%zu",
                         loading->present.count, MOST_RANKS_KEPT_WHOLE,
                         loading->present.items[loading->present.count - 1],
                         loading->present.count / MOST_RANKS_KEPT_WHOLE + 1);
    if (model->keeps_rank_values) {
        add_ranks(loading, model, &loading->present);
        return NULL;
    }
    make_batches_in_threads(loading);
    return loading->has_bad_batch ? error_new("the merged ranks in '%s/" FOLDER_MERGED
                                              "' make no sense; remove that folder",
                                              model->folder)
                                  : NULL;
}

struct error *model_load(struct model *model)
{
    struct loading loading = {.model = model, .stride = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct error *error = plan(&loading);
    if (!error)
        error = merge_all(&loading, model);
    if (!error && !model->overview.ranks.count)
        error = error_new("no rank's file in '%s' can be used: %s", model->folder,
                          model->overview.damaged.count ? model->overview.damaged.items[0].text
                                                        : "none was read");
    if (!error)
        overview_find_missing(&model->overview, &loading.present, &model->selection.ranks);
    loading_free(&loading);
    return error;
}

struct error *model_merge_batches(struct model *model, unsigned task, unsigned tasks,
                                  size_t *batch_count)
{
    struct loading loading = {
        .model = model, .only_caches = true, .next_batch = task, .stride = tasks};
    struct error *error = plan(&loading);
    make_batches_in_threads(&loading);
    if (loading.write_error)
        error = error_new("cannot write to '%s/" FOLDER_MERGED "': %s", model->folder,
                          strerror(loading.write_error));
    *batch_count = loading.batches.count;
    loading_free(&loading);
    return error;
}
