#include "reports/load.h"

#include <dirent.h>
#include <sys/stat.h>

#include "format/folder.h"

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

static int compare_ranks(const void *left, const void *right)
{
    return COMPARE(*(const unsigned *)left, *(const unsigned *)right);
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

static void load_rank(struct model *model, unsigned rank)
{
    AUTO_FREE char *path = folder_rank_path(model->folder, rank);
    AUTO_BYTES struct bytes file = {0};
    struct profile profile = {0};
    const char *problem =
        file_read(path, &file) ? profile_decode(&file, &profile) : strerror(errno);
    if (problem)
        rank_notes_add(&model->overview.damaged, problem, rank);
    else
        model_add_rank(model, rank, &profile);
    profile_free(&profile);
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

char *model_load(struct model *model)
{
    rank_list present = list_ranks(model->folder);
    ARRAY_EACH (rank, present)
        load_rank(model, *rank);
    char *problem = NULL;
    if (!present.count)
        problem = why_empty(model->folder);
    else if (!model->overview.ranks.count)
        problem = formatted("no rank's file in '%s' can be used: %s", model->folder,
                            model->overview.damaged.items[0].text);
    else
        overview_find_missing(&model->overview, &present);
    free(present.items);
    return problem;
}
