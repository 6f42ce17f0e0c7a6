#include "reports/compare/run_paths.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/text.h"
#include "format/folder.h"

static void add(run_paths *paths, const char *path, bool is_saved_report)
{
    *ARRAY_ADD(*paths) = (struct run_path){xstrdup(path), is_saved_report};
}

static bool has_entry(const char *folder, const char *name)
{
    AUTO_FREE char *path = concat(folder, "/", name, NULL);
    return access(path, F_OK) == 0;
}

static bool is_experiment(const char *path)
{
    return has_entry(path, FOLDER_RUN_FILE) || has_entry(path, FOLDER_RANKS);
}

static void add_folder_of_runs(run_paths *paths, const char *folder)
{
    struct dirent **entries = NULL;
    size_t before = paths->count;
    for (int i = 0, count = scandir(folder, &entries, NULL, versionsort); i < count; i++) {
        const char *name = entries[i]->d_name, *suffix = strrchr(name, '.');
        AUTO_FREE char *path = concat(folder, "/", name, NULL);
        if (*name != '.' && (is_experiment(path) || (suffix && strcasecmp(suffix, ".json") == 0)))
            add(paths, path, !is_experiment(path));
        free(entries[i]);
    }
    free(entries);
    if (paths->count == before)
        add(paths, folder, false);
}

static void add_path(run_paths *paths, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || is_experiment(path))
        add(paths, path, false);
    else if (S_ISDIR(status.st_mode))
        add_folder_of_runs(paths, path);
    else
        add(paths, path, true);
}

run_paths run_paths_of(const char *word)
{
    run_paths paths = {0};
    AUTO_FREE char *copy = xstrdup(word);
    for (char *rest = access(word, F_OK) == 0 ? NULL : copy; rest;) {
        const char *path = text_trim(strsep(&rest, ","));
        if (*path)
            add_path(&paths, path);
    }
    if (!paths.count)
        add_path(&paths, word);
    return paths;
}

void run_paths_free(run_paths *paths)
{
    ARRAY_EACH (run, *paths)
        free(run->path);
    free(paths->items);
}
