#include "reports/compare/run_loading.h"

#include <math.h>

#include "reports/analysis/run_facts.h"
#include "reports/compare/summary_reader.h"
#include "reports/compare/summary_views.h"
#include "reports/merge/load.h"
#include "reports/merge/selection_check.h"

/* A view's columns do not depend on the run, so a model without ranks can give them. */
static void read_view_lists(const struct run_loader *loader, struct run_summary *summary,
                            struct report_source *source)
{
    struct name_library names = name_library_of(source->name);
    struct model blank = model_new(&names, loader->groups, &(struct selection){0});
    blank.overview.call_groups = ~0U;
    struct analysis analysis = {&blank, &blank, &blank, &loader->settings, .is_for_programs = true};
    ARRAY_EACH (view, loader->settings.views) {
        /* The lists of one report are in one metric, and the blank model's are in time. */
        if (((*view)->heeds & HEEDS_METRIC) &&
            (loader->selection.metric || !source_is_in_time(source)))
            continue;
        table_list shapes = view_tables(*view, &analysis);
        summary_read_view_lists(summary, source, *view, &shapes);
        tables_free(&shapes);
    }
    name_library_close(&names);
    model_free(&blank);
}

static void read_views(const struct run_loader *loader, struct run_summary *summary,
                       struct report_source *source, struct analysis analysis)
{
    /* A row that was left out for being small would read as zero. */
    struct report_settings settings = loader->settings;
    settings.shows_all_rows = true;
    analysis.settings = &settings;
    analysis.is_for_people = true; /* for the rows' labels */
    ARRAY_EACH (view, settings.views) {
        table_list tables = view_tables(*view, &analysis);
        summary_read_view(summary, source, *view, &tables);
        tables_free(&tables);
    }
}

/* `analysis` is NULL for a saved report. */
static struct error *summarise(const struct run_loader *loader, struct report_source *source,
                               const struct analysis *analysis, struct run_summary **summary)
{
    *summary = summary_read(source);
    if (!*summary)
        return source->error;
    summary_read_parts(*summary, source, loader->measure);
    if (analysis && !loader->has_saved_report)
        read_views(loader, *summary, source, *analysis);
    else
        read_view_lists(loader, *summary, source);
    return source->error;
}

/* A window's edges move to those of epochs, which differ from run to run. */
static double window_excess(const struct time_window *asked, const struct overview *overview)
{
    const struct time_window *used = &overview->window;
    /* An end that falls short by more than an epoch is the run's own. */
    double end = asked->to - used->to > overview->longest_epoch_ns / 1e9 ? used->to : asked->to;
    return asked->is_set && end > asked->from ? (used->to - used->from) / (end - asked->from) - 1
                                              : 0;
}

static struct error *summarise_models(const struct run_loader *loader,
                                      const struct analysis *analysis, struct run_summary **summary)
{
    json_auto_t *facts = run_facts_json(analysis->model);
    table_list tables = listed_tables(analysis);
    struct report_source source = {analysis->model->folder, facts, .tables = &tables};
    struct error *error = summarise(loader, &source, analysis, summary);
    if (*summary)
        (*summary)->window_excess =
            window_excess(&loader->selection.window, &analysis->model->overview);
    tables_free(&tables);
    return error;
}

/* Every run must have the metric, though not every name of the filters. */
static struct error *check_metric(struct model *model)
{
    struct selection whole = model->selection;
    model->selection = (struct selection){.metric = whole.metric};
    struct error *error = error_within(model->folder, selection_check(model));
    model->selection = whole;
    return error;
}

static bool is_scalar(const struct model *model)
{
    const char *name = model->selection.metric;
    const struct measure *measure = name ? measures_find(&model->overview.measures, name) : NULL;
    return measure && measure->is_scalar;
}

static void check_filter(struct run_loader *loader, const struct model *model)
{
    struct error *error = selection_check(model);
    loader->filter_fits |= !error;
    if (loader->filter_error)
        free(error);
    else
        loader->filter_error = error;
}

/* It gives neither an error nor a summary if it changed the loader, and must be called again. */
static struct error *load_experiment(struct run_loader *loader, const char *folder,
                                     struct run_summary **summary)
{
    unsigned needs = 0;
    ARRAY_EACH (view, loader->settings.views)
        needs |= (*view)->needs;
    struct selection by_line = loader->selection, in_time = loader->selection;
    by_line.by_line = true;
    in_time.metric = NULL;
    struct name_library names = name_library_of(folder);
    struct model models[3] = {model_new(&names, loader->groups, &loader->selection)};
    struct model *last = models;
    struct report_settings usual = {.clock = CLOCK_NOT_CHOSEN};
    struct analysis analysis = {models, models, models, &usual, .is_for_programs = true};
    if (needs & NEEDS_LINES)
        *(analysis.model_by_line = ++last) = model_new(&names, loader->groups, &by_line);
    if ((needs & NEEDS_TIME) && loader->selection.metric)
        *(analysis.model_in_time = ++last) = model_new(&names, loader->groups, &in_time);
    struct error *error = NULL;
    for (struct model *model = models; model <= last && !error; model++)
        error = model_load(model);
    /* No model can hold a scalar in time's place, and the summary has it anyway. */
    if (!error && is_scalar(models))
        loader->selection.metric = NULL;
    else if (!error && !(error = check_metric(models))) {
        check_filter(loader, models);
        error = summarise_models(loader, &analysis, summary);
    }
    name_library_close(&names);
    for (struct model *model = models; model <= last; model++)
        model_free(model);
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

static struct error *load_saved_report(const struct run_loader *loader, const char *path,
                                       struct run_summary **summary)
{
    if (selection_filters_time(&loader->selection) || loader->selection.ranks.count)
        return error_new("'%s' is a finished report, which cannot be filtered; give its experiment",
                         path);
    json_auto_t *report = NULL;
    struct error *error = load_json(path, &report);
    if (error)
        return error;
    if (json_number_value(json_object_get(report, "schema")) > JSON_SCHEMA_VERSION)
        return error_new("a newer prun wrote '%s'; use that release's prun-report", path);
    struct report_source source = {path, .objects = report};
    if (!source_has(&source, "run") || !source_has(&source, "functions"))
        return error_new("'%s' is not the report of one run, which has the keys run and functions; "
                         "make one with prun-report --format json",
                         path);
    return summarise(loader, &source, NULL, summary);
}

struct error *run_load(struct run_loader *loader, const struct run_path *run,
                       struct run_summary **summary)
{
    if (run->is_saved_report)
        return load_saved_report(loader, run->path, summary);
    struct error *error = load_experiment(loader, run->path, summary);
    return error || *summary ? error : load_experiment(loader, run->path, summary);
}
