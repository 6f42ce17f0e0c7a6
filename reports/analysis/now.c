/* -O now: where the ranks that have not ended by themselves were last seen. For a hung job. */
#include <time.h>

#include "base/text.h"
#include "reports/analysis/caveats.h"
#include "reports/cli/output.h"
#include "symbolize/demangle.h"

enum { MOST_STACKS = 8, MOST_FRAMES = 12 };

static void print_stack(FILE *out, const struct model *model, uint32_t context, bool whole)
{
    if (!context)
        fputs("    (no stack yet)\n", out);
    for (size_t shown = 0; context; context = model->contexts.items[context].parent) {
        const struct function *function =
            &model->catalog.functions.items[model->contexts.items[context].function];
        if (!whole && shown++ == MOST_FRAMES) {
            fputs("    ...\n", out);
            return;
        }
        AUTO_FREE char *name = shorten_name(function->name);
        AUTO_FREE char *printable = text_printable(name);
        fprintf(out, "    %s\n", printable);
        if (!whole && strcmp(name, "main") == 0)
            return;
    }
}

void write_now_view(const struct report *report, const struct view *view)
{
    (void)view;
    FILE *out = report->out;
    const struct model *model = report->model;
    const struct report_settings *settings = report->settings;
    if (!model->positions.count) {
        fputs("\nEvery rank has ended by itself.\n", out);
        return;
    }
    fprintf(out,
            "\nWhere the Ranks Were Last Seen\nThe main thread, innermost function first; the "
            "oldest save is %.0f s old\n",
            MAX((double)time(NULL) - model->oldest_position_date, 0));
    ARRAY_EACH (position, model->positions) {
        if (!settings->shows_all_rows && position == model->positions.items + MOST_STACKS) {
            fprintf(out, "\nNot shown: %zu more; -O now -T shows all.\n",
                    model->positions.count - MOST_STACKS);
            return;
        }
        AUTO_FREE char *phrase = ranks_phrase(&position->ranks);
        fprintf(out, "\n  %s:\n", phrase);
        print_stack(out, model, position->context, settings->shows_all_rows);
    }
}
