/* Reads the runs that are to be compared. */
#include <dirent.h>
#include <sys/stat.h>

#include "base/text.h"
#include "format/folder.h"
#include "reports/compare/comparison.h"
#include "reports/merge/load.h"
#include "reports/merge/selection_check.h"
#include "reports/render/json_values.h"

struct reading {
    struct comparison *comparison;
    const struct groups *groups;
    const struct selection *selection;
    json_t *reports;
};

/* Of many runs, only what is compared stays in memory. */
static void keep(const struct reading *reading, const json_t *report)
{
    static const char *const keys[] = {"run", "quality", "functions", "regions", "calltree"};
    json_t *kept = json_object();
    TABLE_EACH (key, keys)
        json_object_set(kept, *key, json_object_get(report, *key));
    json_array_append_new(reading->reports, kept);
}

static void check_filter(struct comparison *comparison, const struct model *model)
{
    struct error *error = selection_check(model);
    comparison->filter_fits |= !error;
    if (comparison->filter_error)
        free(error);
    else
        comparison->filter_error = error;
}

static struct error *read_experiment(const struct reading *reading, const char *folder)
{
    struct name_library names = name_library_of(folder);
    struct model model = model_new(&names, reading->groups, reading->selection);
    struct error *error = model_load(&model);
    if (!error) {
        json_auto_t *report = report_json(&model, false);
        keep(reading, report);
        check_filter(reading->comparison, &model);
    }
    name_library_close(&names);
    model_free(&model);
    return error;
}

/* Editors and shells put a byte-order mark in front. The file may be a pipe. */
static struct error *load_json(const char *path, json_t **value)
{
    AUTO_FCLOSE FILE *file = fopen(path, "re");
    if (!file)
        return error_from_errno("cannot read '%s': %m", path);
    int first = getc(file);
    if ((first == 0xff && getc(file) == 0xfe) || (first == 0xfe && getc(file) == 0xff))
        return error_new("'%s' starts with the byte-order mark of UTF-16; convert it with "
                         "iconv -f UTF-16 -t UTF-8",
                         path);
    if (first == 0x1f && getc(file) == 0x8b)
        return error_new("'%s' is compressed; unpack it with gunzip", path);
    if (first != 0xef || getc(file) != 0xbb || getc(file) != 0xbf)
        ungetc(first, file);
    /* JSON has one kind of number, and tools write 1 as 1.0 or 1e20 in full. */
    json_error_t error;
    *value = json_loadf(file, JSON_DECODE_INT_AS_REAL, &error);
    return *value ? NULL
                  : error_new("'%s' is neither an experiment nor JSON (line %d: %s); make one with "
                              "prun-report --format json",
                              path, error.line, error.text);
}

static struct error *read_report(const struct reading *reading, const char *path)
{
    const struct selection *selection = reading->selection;
    if (selection_filters_time(selection) || selection->ranks.count)
        return error_new("'%s' is a finished report, which cannot be filtered; give its experiment",
                         path);
    json_auto_t *report = NULL;
    struct error *error = load_json(path, &report);
    if (error)
        return error;
    if (fact_number(report, "schema") > JSON_SCHEMA_VERSION)
        return error_new("a newer prun wrote '%s'; use that release's prun-report", path);
    if (!json_is_array(json_object_get(report, "functions")) ||
        !json_is_number(json_object_get(json_object_get(report, "run"), "wall_seconds")))
        return error_new(
            "'%s' is not the report of one run; make one with prun-report --format json", path);
    keep(reading, report);
    if (!reading->comparison->saved_report)
        reading->comparison->saved_report = xstrdup(path);
    return NULL;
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

static struct error *read_folder_of_runs(const struct reading *reading, const char *folder)
{
    struct dirent **entries = NULL;
    size_t before = json_array_size(reading->reports);
    struct error *error = NULL;
    for (int i = 0, count = scandir(folder, &entries, NULL, versionsort); i < count; i++) {
        AUTO_FREE char *path = concat(folder, "/", entries[i]->d_name, NULL);
        const char *suffix = strrchr(entries[i]->d_name, '.');
        if (!error && entries[i]->d_name[0] != '.')
            error = is_experiment(path)                          ? read_experiment(reading, path)
                    : suffix && strcasecmp(suffix, ".json") == 0 ? read_report(reading, path)
                                                                 : NULL;
        free(entries[i]);
    }
    free(entries);
    return error || json_array_size(reading->reports) > before ? error
                                                               : read_experiment(reading, folder);
}

static struct error *read_path(const struct reading *reading, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || is_experiment(path))
        return read_experiment(reading, path);
    return S_ISDIR(status.st_mode) ? read_folder_of_runs(reading, path)
                                   : read_report(reading, path);
}

struct error *comparison_read(struct comparison *comparison, const char *word,
                              const struct groups *groups, const struct selection *selection)
{
    struct reading reading = {comparison, groups, selection, json_array()};
    *ARRAY_ADD(comparison->sides) = (struct side){xstrdup(word), reading.reports};
    if (access(word, F_OK) == 0 || !word[strspn(word, ", ")])
        return read_path(&reading, word);
    AUTO_FREE char *copy = xstrdup(word);
    struct error *error = NULL;
    for (char *rest = copy; rest && !error;) {
        const char *path = text_trim(strsep(&rest, ","));
        error = *path ? read_path(&reading, path) : NULL;
    }
    return error || json_array_size(reading.reports) ? error : read_path(&reading, word);
}
