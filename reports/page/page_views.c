#include "reports/page/page_views.h"

#include "base/text.h"
#include "reports/analysis/header.h"
#include "reports/analysis/time_axis/phase_cuts.h"
#include "reports/merge/load.h"
#include "reports/page/page_tables.h"

/* The tables of a phase take one more reading of every rank. */
enum { MOST_RANKS_READ_FOR_PHASES = 2000, MOST_ROWS_IN_PHASE = 200 };

static bool is_shown(const struct report *report, const struct view *view)
{
    if (!report->settings->names_views)
        return !(view->needs & NEEDS_TIMELINE) ||
               (report->model->overview.timeline.ranks && regions_exist(report->model));
    ARRAY_EACH (named, report->settings->views)
        if (*named == view)
            return true;
    return false;
}

static void write_view(struct json_writer *writer, const struct view *view,
                       const struct analysis *analysis, size_t most_rows)
{
    table_list tables = view_tables(view, analysis);
    write_page_tables(writer, view->name, &tables, analysis->settings->names_views, most_rows);
    tables_free(&tables);
}

void write_page_views(struct json_writer *writer, const struct report *report)
{
    struct analysis analysis = report_analysis(report, true);
    table_list header = header_tables(&analysis);
    json_writer_open(writer, "tables", '[');
    write_page_tables(writer, "run", &header, true, MOST_PAGE_ROWS);
    tables_free(&header);
    for (const struct view *view = views; view->name; view++)
        if (is_shown(report, view))
            write_view(writer, view, &analysis, MOST_PAGE_ROWS);
    json_writer_close(writer, ']');
}

/* The others are about time itself, or would read all timelines once more. */
static bool is_shown_for_phases(const struct report *report, const struct view *view)
{
    return is_shown(report, view) && view_is_at_hand(view) && (view->heeds & HEEDS_WINDOW) &&
           ((view->heeds & HEEDS_THREADS) || view->analyse == analyse_summary);
}

static void write_phase_tables(struct json_writer *writer, const struct report *report,
                               struct epoch_range phase)
{
    const struct model *whole = report->model;
    struct selection selection = whole->selection;
    selection.window = (struct time_window){true, time_axis_edge(whole, phase.first),
                                            time_axis_edge(whole, phase.end)};
    struct model model = model_new(whole->catalog.names, whole->catalog.groups, &selection);
    if (!error_discard(model_load(&model))) {
        struct analysis analysis = {&model, &model, &model, report->settings,
                                    .is_for_people = true};
        json_writer_open(writer, "tables", '[');
        for (const struct view *view = views; view->name; view++)
            if (is_shown_for_phases(report, view))
                write_view(writer, view, &analysis, MOST_ROWS_IN_PHASE);
        json_writer_close(writer, ']');
    }
    model_free(&model);
}

static void write_phases(struct json_writer *writer, const struct report *report)
{
    const struct model *model = report->model_in_time;
    AUTO_FREE struct epoch_profile *profile =
        epoch_profile_of(model, chosen_clock(model, report->settings, time_axis_clock(model)));
    phase_list phases = phases_cut(profile);
    size_t ranks = MAX(model->overview.ranks.count, model->overview.ranks_expected);
    bool has_tables = phases.count > 1 && report->model == model &&
                      phases.count * ranks <= MOST_RANKS_READ_FOR_PHASES;
    json_writer_open(writer, "phases", '[');
    ARRAY_EACH (phase, phases) {
        json_writer_open(writer, NULL, '{');
        json_writer_put_members(writer,
                                json_pack("{so si si}", "name",
                                          json_sprintf("%c", phase_letter(phase - phases.items)),
                                          "first", phase->first, "end", phase->end));
        if (has_tables)
            write_phase_tables(writer, report, *phase);
        json_writer_close(writer, '}');
    }
    json_writer_close(writer, ']');
    free(phases.items);
}

void write_page_axis(struct json_writer *writer, const struct report *report)
{
    const struct model *model = report->model;
    if (time_axis_absence(model)) {
        json_writer_put(writer, "axis", text_to_json(time_axis_absence(model)));
        return;
    }
    json_t *edges = json_array(), *memory = json_array();
    uint32_t epochs = history_grid(&model->history)->count;
    for (uint32_t epoch = 0; epoch <= epochs; epoch++)
        json_array_append_new(edges, json_real(time_axis_edge(model, epoch)));
    for (uint32_t epoch = 0; epoch < epochs; epoch++)
        json_array_append_new(memory,
                              json_real(model->history.peaks[HISTORY_MEMORY].values[epoch]));
    json_writer_open(writer, "axis", '{');
    json_writer_put(writer, "edges", edges);
    json_writer_put(writer, "memory", memory);
    write_phases(writer, report);
    json_writer_close(writer, '}');
}
