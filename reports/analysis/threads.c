/* -O threads: what each thread did with its time. */
#include "reports/cli/output.h"
#include "reports/render/grid.h"
#include "symbolize/demangle.h"

void write_threads_view(const struct report *report, const struct view *view)
{
    (void)view;
    FILE *out = report->out;
    const struct model *model = report->model;
    static const char *const headings[] = {"Thread",    "CPU Time", "Max",  "Kernel",
                                           "In OpenMP", "Off CPU",  "Ranks"};
    print_title(out, "Threads");
    fputs("In seconds; mean over the ranks that have the thread. Thread 0 is the main "
          "one\n\n",
          out);
    grid lines = {0};
    grid_add_line(&lines, -1, xstrdup("Most CPU Time In"));
    TABLE_EACH (heading, headings)
        grid_add_cell(&lines, xstrdup(*heading));
    ARRAY_EACH (row, model->threads.rows) {
        size_t number = row - model->threads.rows.items;
        if (row->top_function == NO_FUNCTION)
            continue;
        AUTO_FREE char *name = shorten_name(model->catalog.functions.items[row->top_function].name);
        grid_add_line(&lines, 1,
                      formatted("%s (%.0f%%)", name, 100 * row->top_seconds / row->cpu.sum));
        grid_add_cell(&lines,
                      number == OTHER_THREADS ? xstrdup("others") : formatted("%zu", number));
        const double seconds[] = {row->cpu.sum / row->ranks, row->cpu.max, row->kernel / row->ranks,
                                  row->openmp / row->ranks};
        TABLE_EACH (value, seconds)
            grid_add_cell(&lines, formatted("%.6f", *value));
        grid_add_cell(&lines,
                      number == OTHER_THREADS
                          ? xstrdup("--")
                          : formatted("%.6f", MAX(row->lifetime - row->cpu.sum, 0) / row->ranks));
        grid_add_cell(&lines, count_text(row->ranks));
    }
    grid_print(out, &lines);
}
