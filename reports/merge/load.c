#include "reports/merge/load.h"

#include <dirent.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "base/terminal.h"
#include "format/folder.h"
#include "reports/merge/batch_cache.h"
#include "reports/merge/finish.h"
#include "reports/merge/model_merge.h"
#include "reports/merge/rank_facts.h"
#include "reports/merge/rank_merge.h"
#include "reports/merge/window.h"
#include "symbolize/generated_names.h"

/* Fewer are merged faster than a reader can notice. */
enum { LEAST_CACHED_RANKS = 100, MOST_THREADS = 16, MOST_RANKS_KEPT_WHOLE = 20000 };

/* A batch with more frames than this can take 200 MB, so only a few such are made at once. */
enum { LARGE_BATCH_FRAMES = 100000, MOST_LARGE_BATCHES = 3 };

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

static rank_list list_ranks(const char *experiment, struct gathered_ranks *gathered)
{
    AUTO_FREE char *top = concat(experiment, "/" FOLDER_RANKS, NULL);
    rank_list thousands = {0}, ranks = {0};
    list_numbered(top, "", &thousands);
    ARRAY_EACH (thousand, thousands) {
        AUTO_FREE char *path = formatted("%s/%u", top, *thousand);
        list_numbered(path, RANK_FILE_SUFFIX, &ranks);
    }
    free(thousands.items);
    gathered_ranks_free(gathered);
    *gathered = gathered_ranks_find(experiment);
    ARRAY_EACH (rank, ranks)
        gathered_ranks_leave_out(gathered, *rank);
    ARRAY_EACH (rank, gathered->ranks)
        *ARRAY_ADD(ranks) = *rank;
    ARRAY_SORT(ranks, compare_ranks);
    /* A file that is replaced while its folder is read can be listed twice. */
    size_t kept = 0;
    ARRAY_EACH (rank, ranks)
        if (!kept || *rank != ranks.items[kept - 1])
            ranks.items[kept++] = *rank;
    ranks.count = kept;
    return ranks;
}

/* `window` may be NULL. */
static struct error *read_rank(const struct model *whole, unsigned rank,
                               const struct window_dates *window, struct profile *profile)
{
    AUTO_BYTES struct bytes file = {0};
    struct error *error = rank_file_read(whole->folder, &whole->gathered, rank, &file);
    if (error || (error = profile_decode(&file, profile)))
        return error;
    generated_names_tidy(profile);
    error = profile_decode_epochs(&file, profile);
    if (window)
        return error ? error : window_narrow(window, profile);
    /* Damaged epochs cost only the time axis. */
    if (error_discard(error))
        profile->epochs.count = 0;
    return NULL;
}

struct error *load_rank_file(const struct model *model, unsigned rank, struct profile *profile)
{
    return read_rank(model, rank, NULL, profile);
}

struct loading {
    struct model *model;
    struct window_dates window;
    rank_list present;
    ARRAY(rank_list) batches; /* which borrow from `present` */
    bool only_caches;
    _Atomic size_t next_batch;
    size_t stride;
    _Atomic size_t ranks_done;
    _Atomic int write_error;

    /* A thread waits until it is its batch's turn to join the whole, so that few are in memory. */
    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    size_t turn;
};

/* Returns once fewer than `ahead` batches before this one have yet to be handed in. */
static void wait_for_turn(struct loading *loading, size_t number, size_t ahead)
{
    pthread_mutex_lock(&loading->lock);
    while (number >= loading->turn + ahead * loading->stride)
        pthread_cond_wait(&loading->turn_changed, &loading->lock);
    pthread_mutex_unlock(&loading->lock);
}

static void add_ranks(struct loading *loading, struct model *model, const rank_list *ranks,
                      size_t batch_number)
{
    const struct window_dates *window = model->selection.window.is_set ? &loading->window : NULL;
    struct rank_state *merge = rank_merge_begin(model);
    ARRAY_EACH (rank, *ranks) {
        struct profile profile = {0};
        AUTO_FREE struct error *error = read_rank(loading->model, *rank, window, &profile);
        if (model->resolved.stacks.count + profile.nodes.count > LARGE_BATCH_FRAMES)
            wait_for_turn(loading, batch_number, MOST_LARGE_BATCHES);
        if (error)
            rank_notes_add(&model->overview.damaged, error->message, *rank);
        else
            rank_merge_add(merge, *rank, &profile);
        profile_free(&profile);
        progress_show("ranks merged", ++loading->ranks_done, loading->present.count);
    }
    rank_merge_end(merge);
}

static struct model model_like(const struct model *model, const struct selection *selection)
{
    return model_new(model->catalog.names, model->catalog.groups, selection);
}

static struct model make_batch(struct loading *loading, size_t number)
{
    const rank_list *ranks = &loading->batches.items[number];
    const struct model *whole = loading->model;
    uint64_t fingerprint = batch_fingerprint(whole, ranks);
    struct model batch = model_like(whole, &whole->selection);
    if (batch_cache_read(&batch, ranks, fingerprint)) {
        loading->ranks_done += ranks->count;
        return batch;
    }
    model_free(&batch);
    batch = model_like(whole, &whole->selection);
    add_ranks(loading, &batch, ranks, number);
    if ((loading->only_caches || loading->present.count >= LEAST_CACHED_RANKS) &&
        !batch_cache_write(&batch, ranks, fingerprint))
        loading->write_error = errno;
    return batch;
}

static void hand_in(struct loading *loading, size_t number, const struct model *batch)
{
    wait_for_turn(loading, number, 1);
    if (!loading->only_caches)
        model_merge(loading->model, batch);
    pthread_mutex_lock(&loading->lock);
    loading->turn += loading->stride;
    pthread_cond_broadcast(&loading->turn_changed);
    pthread_mutex_unlock(&loading->lock);
}

static void *make_batches(void *argument)
{
    struct loading *loading = argument;
    for (size_t at;
         (at = atomic_fetch_add(&loading->next_batch, loading->stride)) < loading->batches.count;) {
        struct model batch = make_batch(loading, at);
        hand_in(loading, at, &batch);
        model_free(&batch);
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
    rank_list all = list_ranks(loading->model->folder, &loading->model->gathered);
    ARRAY_EACH (rank, all)
        if (!wanted->count || rank_set_contains(wanted, *rank))
            *ARRAY_ADD(loading->present) = *rank;
    ARRAY_EACH (rank, loading->present) {
        if (rank == loading->present.items ||
            *rank / RANKS_PER_FOLDER != rank[-1] / RANKS_PER_FOLDER)
            ARRAY_ADD(loading->batches)->items = rank;
        loading->batches.items[loading->batches.count - 1].count++;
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
    breakdown_expect_ranks(&model->breakdown, loading->present.count);
    if (model->keeps_rank_values || model->breakdown.is_kept ||
        (loading->batches.count == 1 && loading->present.count < LEAST_CACHED_RANKS))
        add_ranks(loading, model, &loading->present, 0);
    else
        make_batches_in_threads(loading);
    return NULL;
}

/* The edges depend on all ranks, so that a window means the same whichever of them are selected. */
static struct error *find_window(struct loading *loading, struct model *model)
{
    struct model whole = model_like(model, &(struct selection){0});
    struct error *error = model_load(&whole);
    if (!error)
        error = window_find_edges(&whole.overview, &model->selection.window, &loading->window);
    model->overview.window = model->selection.window;
    model_free(&whole);
    return error;
}

struct error *model_load(struct model *model)
{
    struct loading loading = {.model = model,
                              .stride = 1,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .turn_changed = PTHREAD_COND_INITIALIZER};
    struct error *error = plan(&loading);
    if (!error && model->selection.window.is_set)
        error = find_window(&loading, model);
    if (!error)
        error = merge_all(&loading, model);
    if (!error && !model->overview.ranks.count)
        error = error_new("no rank's file in '%s' can be used: %s", model->folder,
                          model->overview.damaged.count ? model->overview.damaged.items[0].text
                                                        : "none was read");
    if (!error) {
        overview_find_missing(&model->overview, &loading.present, &model->selection.ranks);
        model_finish(model);
    }
    loading_free(&loading);
    return error;
}

struct error *model_merge_batches(struct model *model, unsigned task, unsigned tasks,
                                  size_t *batch_count)
{
    struct loading loading = {.model = model,
                              .only_caches = true,
                              .next_batch = task,
                              .stride = tasks,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .turn_changed = PTHREAD_COND_INITIALIZER,
                              .turn = task};
    struct error *error = plan(&loading);
    make_batches_in_threads(&loading);
    if (loading.write_error)
        error = error_new("cannot write to '%s/" FOLDER_MERGED "': %s", model->folder,
                          strerror(loading.write_error));
    *batch_count = loading.batches.count;
    loading_free(&loading);
    return error;
}
