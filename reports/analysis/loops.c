/* -O loops: time by loop, and what the machine code of each is made of. */
#include <math.h>

#include "base/text.h"
#include "reports/analysis/labels.h"
#include "reports/analysis/loop_places.h"
#include "reports/analysis/measure.h"
#include "symbolize/loop_nest.h"

static const double SMALL_SHARE = 0.01;

static const struct {
    const char *key;
    const char *reason;
} unread_states[CODE_STATES] = {
    [CODE_PARTLY_DECODED] = {"undecodable",
                             "it has instructions that could not be decoded; a newer "
                             "Capstone may know them"},
    [CODE_TOO_LARGE] = {"too_large", "a function has over 2 MB of machine code"},
    [CODE_UNKNOWN_CPU] = {"unknown_cpu", "it is for neither x86-64 nor aarch64"},
    [CODE_NOT_IN_FILE] = {"not_in_file", "the file does not say where those functions' code is"},
    [CODE_FILE_MISSING] = {"file_missing",
                           "it has changed since the run, or is not on this machine; "
                           "report once where it is"},
};

static enum clock_kind clock_of(const struct analysis *analysis)
{
    return chosen_clock(analysis->model, analysis->settings, CLOCK_WALL);
}

static void add_content_columns(struct table *table)
{
    TABLE_COLUMN(table, .key = "last_line", .kind = COLUMN_INTEGER);
    TABLE_COLUMN(table, .key = "address", .is_identity = true);
    TABLE_COLUMN(table, .key = "vector_share", .kind = COLUMN_RATIO);
    TABLE_COLUMN(table, .heading = "Vector%", .kind = COLUMN_PERCENT, .is_statistic = true);
    TABLE_COLUMN(table, .key = "vector_bits", .kind = COLUMN_INTEGER);
    TABLE_COLUMN(table, .heading = "Bits");
    TABLE_COLUMN(table, .key = "scalable", .kind = COLUMN_FLAG);
    TABLE_COLUMN(table, .key = "divisions", .kind = COLUMN_INTEGER);
    TABLE_COLUMN(table, .key = "gathers", .kind = COLUMN_INTEGER);
    TABLE_COLUMN(table, .key = "calls", .kind = COLUMN_INTEGER);
    TABLE_COLUMN(table, .key = "undecoded", .kind = COLUMN_FLAG);
}

static void put_contents(struct table *table, const struct model *model,
                         const struct loop_row *loop)
{
    AUTO_FREE char *address = loop_site(model, loop)->file ? NULL : loop_place_text(model, loop);
    table_put_number(table, address ? NAN : (double)loop->last_line);
    table_put_text(table, address);
    if (!loop->time[CLOCK_WALL].seen && !loop->time[CLOCK_CPU].seen)
        return;
    table_put_number(table, loop_vector_share(loop));
    table_put_number(table, 100 * loop_vector_share(loop));
    double bits = loop_vector_bits(loop), cpu_bits = loop_table_cpu_bits(&model->loops);
    bool is_scalable = bits == SCALABLE_BITS;
    AUTO_FREE char *width = is_scalable ? xstrdup("SVE")
                            : bits > 0  ? formatted("%.0f", bits)
                                        : NULL;
    table_put_number(table, !is_scalable ? bits : cpu_bits > 0 ? cpu_bits : NAN);
    table_put_text(table, width);
    table_put_number(table, is_scalable);
    table_put_number(table, loop->divisions);
    table_put_number(table, loop->gathers);
    table_put_number(table, loop->calls);
    table_put_number(table, loop->undecoded > 0);
}

/* ---- The code that could not be read ---- */

struct unread_module {
    const char *name;
    enum code_state state;
    double amounts[CLOCK_KINDS];
};

typedef ARRAY(struct unread_module) unread_modules;

static int compare_unread(const void *left, const void *right)
{
    const struct unread_module *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->state, b->state);
}

static unread_modules unread_modules_of(const struct model *model)
{
    unread_modules modules = {0};
    struct map numbers = {0};
    ARRAY_EACH (code, model->loops.code)
        for (unsigned state = CODE_DECODED + 1; state < CODE_STATES; state++) {
            const char *name = model_function(model, code->function)->module;
            const double *amounts = code->unread[state];
            if (!name || (amounts[CLOCK_WALL] == 0 && amounts[CLOCK_CPU] == 0))
                continue;
            uint32_t *number = map_at(&numbers, state, hash_text(1, name));
            struct unread_module *module = ARRAY_NUMBERED(modules, number, name, .state = state);
            for (int clock = 0; clock < CLOCK_KINDS; clock++)
                module->amounts[clock] += amounts[clock];
        }
    map_free(&numbers);
    ARRAY_SORT(modules, compare_unread);
    return modules;
}

static void fill_unread(struct table *table, const void *context)
{
    unread_modules modules = unread_modules_of(((const struct analysis *)context)->model);
    ARRAY_EACH (module, modules) {
        table_add_row(table, NULL);
        table_put_text(table, module->name);
        table_put_text(table, unread_states[module->state].key);
        TABLE_EACH (amount, module->amounts)
            table_put_number(table, *amount / (double)table->ranks);
    }
    free(modules.items);
}

static void add_unread_list(const struct analysis *analysis, table_list *tables)
{
    struct table *table = list_new(tables, analysis->model, "unread_code");
    TABLE_COLUMN(table, .key = "module");
    TABLE_COLUMN(table, .key = "reason");
    table_add_column(table, amount_column(analysis->model, "time", NULL));
    table_add_column(table, amount_column(analysis->model, "cpu_time", NULL));
    defer_to(table, fill_unread, analysis);
}

/* ---- The nests, for people ---- */

struct ranked_loop {
    const struct loop_row *row;
    uint32_t outer;
    double amounts[2]; /* what it is sorted by, and then by */
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked_loop *a = left, *b = right;
    int order = COMPARE(a->outer, b->outer);
    order = order ? order : COMPARE(b->amounts[0], a->amounts[0]);
    order = order ? order : COMPARE(b->amounts[1], a->amounts[1]);
    return order ? order : COMPARE(a->row, b->row);
}

struct nest_printer {
    struct table *table;
    const struct analysis *analysis;
    struct labels labels;
    double whole;
    struct ranked_loop *loops; /* by outer loop; amounts with the loops inside. Ends with no row */
    uint32_t *first_inner;     /* by row: an index into `loops` */
    size_t hidden;
};

static void rank_nests(struct nest_printer *printer)
{
    const struct loop_table *table = &printer->analysis->model->loops;
    size_t count = table->rows.count;
    struct ranked_loop *loops = xcalloc(count, sizeof *loops);
    for (size_t number = count - 1; number; number--) {
        const struct loop_row *row = &table->rows.items[number];
        const struct spread *own = &row->time[clock_of(printer->analysis)];
        struct ranked_loop *loop = &loops[number - 1];
        *loop = (struct ranked_loop){
            row, row->outer, {loop->amounts[0] + own->sum, MAX(loop->amounts[1], own->max)}};
        if (row->outer) {
            double *outer = loops[row->outer - 1].amounts;
            outer[0] += loop->amounts[0];
            outer[1] = MAX(outer[1], loop->amounts[1]);
        }
    }
    qsort(loops, count - 1, sizeof *loops, compare_ranked);
    printer->loops = loops;
    printer->first_inner = xcalloc(count, sizeof *printer->first_inner);
    for (size_t i = count - 1; i--;)
        printer->first_inner[loops[i].outer] = i;
}

static bool is_small(const struct nest_printer *printer, const struct ranked_loop *loop)
{
    double least = SMALL_SHARE * printer->whole;
    return !printer->analysis->settings->shows_all_rows && loop->amounts[0] < least &&
           loop->amounts[1] * (double)printer->table->ranks < least;
}

static void put_amounts(const struct nest_printer *printer, double amount)
{
    table_put_number(printer->table, percent_of(amount, printer->whole));
    table_put_number(printer->table, amount / (double)printer->table->ranks);
}

static char *loop_label(struct nest_printer *printer, const struct loop_row *loop)
{
    const struct model *model = printer->analysis->model;
    AUTO_FREE char *place = loop_place_text(model, loop);
    AUTO_FREE char *contents = loop_contents_text(loop);
    const char *name =
        loop->outer ? "" : label_of(&printer->labels, loop_site(model, loop)->function);
    return concat(place, *name ? "  " : "", name, *contents ? "  (" : "", contents,
                  *contents ? ")" : "", NULL);
}

static void add_nests(struct nest_printer *printer, uint32_t outer, size_t parent, unsigned depth)
{
    const struct model *model = printer->analysis->model;
    struct table *table = printer->table;
    for (const struct ranked_loop *loop = &printer->loops[printer->first_inner[outer]];
         loop->row && loop->outer == outer && loop->amounts[0] != 0; loop++) {
        const struct site *site = loop_site(model, loop->row);
        struct row *row = table_add_row(table, loop_label(printer, loop->row));
        size_t number = row->number;
        row->parent = parent;
        row->indent = depth;
        printer->hidden += row->is_hidden = is_small(printer, loop);
        table_put_text(table, function_name(model, site->function));
        put_site(table, site);
        put_amounts(printer, loop->amounts[0]);
        table_put_spread(table, &loop->row->time[clock_of(printer->analysis)],
                         &model->overview.ranks);
        put_contents(table, model, loop->row);
        if (depth < DEEPEST_LOOP)
            add_nests(printer, loop->row - model->loops.rows.items, number + 1, depth + 1);
    }
}

static struct row *add_rest(const struct nest_printer *printer, const char *name, double amount)
{
    struct row *row = table_add_row(printer->table, xstrdup(name));
    table_put_text(printer->table, name);
    put_site(printer->table, &(struct site){0});
    put_amounts(printer, amount);
    return row;
}

/* Returns their amount. */
static double note_unread(const struct nest_printer *printer)
{
    unread_modules modules = unread_modules_of(printer->analysis->model);
    double sum = 0;
    ARRAY_EACH (module, modules) {
        double amount = module->amounts[clock_of(printer->analysis)];
        sum += amount;
        if (amount != 0 &&
            (printer->analysis->settings->shows_all_rows || amount >= SMALL_SHARE * printer->whole))
            table_add_note(printer->table,
                           "The loops of %s are not known for %.1f%% of the total: %s.",
                           module->name, percent_of(amount, printer->whole),
                           unread_states[module->state].reason);
    }
    free(modules.items);
    return sum;
}

static void fill_nests(struct table *table, const void *context)
{
    const struct analysis *analysis = context;
    const struct model *model = analysis->model;
    struct nest_printer printer = {table, analysis, labels_new(model),
                                   .whole = model->lines[clock_of(analysis)].total.time.sum};
    rank_nests(&printer);
    double in_loops = 0;
    bool lacks_lines = false;
    for (const struct ranked_loop *loop = printer.loops; loop->row && !loop->outer; loop++) {
        in_loops += loop->amounts[0];
        if (loop->amounts[0] == 0 || is_small(&printer, loop))
            continue;
        const struct site *site = loop_site(model, loop->row);
        labels_show(&printer.labels, site->function);
        lacks_lines |= !site->file && model_function(model, site->function)->group == GROUP_USER;
    }
    add_rest(&printer, "Total", printer.whole)->level = 0;
    add_nests(&printer, 0, 0, 0);
    double unread = note_unread(&printer);
    if (unread != 0)
        add_rest(&printer, "[code that could not be read]", unread);
    add_rest(&printer, "[other]", MAX(printer.whole - in_loops - unread, 0));
    note_small_rows(table, printer.hidden);
    note_other_threads(table, analysis);
    if (lacks_lines)
        table_add_note(table, "A loop without line numbers has its address. Build with -g to get "
                              "its lines, and one row for all the compiler's versions of it.");
    if (in_loops != 0 && loop_table_cpu_bits(&model->loops))
        table_add_note(table, "The CPU has vectors of %u bits.",
                       loop_table_cpu_bits(&model->loops));
    labels_free(&printer.labels);
    free(printer.loops);
    free(printer.first_inner);
}

/* ---- The list, for programs ---- */

static void fill_list(struct table *table, const void *context)
{
    const struct model *model = ((const struct analysis *)context)->model;
    const struct loop_row *rows = model->loops.rows.items;
    ARRAY(struct ranked_loop) loops = {0};
    ARRAY_EACH (row, model->loops.rows)
        if (row->site && (row->time[CLOCK_CPU].sum != 0 || row->time[CLOCK_WALL].sum != 0))
            *ARRAY_ADD(loops) =
                (struct ranked_loop){row, 0, {row->time[CLOCK_WALL].sum, row->time[CLOCK_CPU].sum}};
    ARRAY_SORT(loops, compare_ranked);
    ARRAY_EACH (loop, loops) {
        const struct site *site = loop_site(model, loop->row);
        json_t *nest = json_array();
        for (uint32_t outer = loop->row->outer; outer; outer = rows[outer].outer) {
            AUTO_FREE char *place = loop_place_text(model, &rows[outer]);
            json_array_insert_new(nest, 0, text_to_json(place));
        }
        table_add_row(table, NULL);
        table_put_text(table, function_name(model, site->function));
        table_put_text(table, model_function(model, site->function)->module);
        put_site(table, site);
        table_put_number(table, 1 + (double)json_array_size(nest));
        table_put_nested(table, nest);
        TABLE_EACH (time, loop->row->time)
            table_put_spread(table, time, &model->overview.ranks);
        put_contents(table, model, loop->row);
    }
    free(loops.items);
}

static void add_list(const struct analysis *analysis, table_list *tables)
{
    struct table *table = list_new(tables, analysis->model, "loops");
    table->is_main = true;
    TABLE_COLUMN(table, .key = "function", .is_identity = true);
    TABLE_COLUMN(table, .key = "module");
    TABLE_COLUMN(table, .key = "file", .is_identity = true);
    TABLE_COLUMN(table, .key = "first_line", .kind = COLUMN_INTEGER, .is_identity = true);
    TABLE_COLUMN(table, .key = "depth", .kind = COLUMN_INTEGER);
    TABLE_COLUMN(table, .key = "inside", .kind = COLUMN_NESTED);
    table_add_column(table, spread_column(analysis->model, "time", NULL));
    table_add_column(table, spread_column(analysis->model, "cpu_time", NULL));
    add_content_columns(table);
    defer_to(table, fill_list, analysis);
}

void analyse_loops(const struct analysis *analysis, table_list *tables)
{
    const struct model *model = analysis->model;
    struct table *table = measured_table(
        tables, model, "loop_profile", "Profile by Loop", clock_of(analysis),
        "; a loop has the loops inside it, but not the functions that it calls. Vector% is the "
        "packed share of its own floating-point arithmetic");
    table->label_heading = xstrdup("Loop and Function");
    table->is_tree = true;
    add_name_column(table);
    add_site_columns(table);
    table_add_column(table, percent_column(model));
    table_add_column(table, amount_column(model, "total", amount_heading(model)));
    table_add_column(table, spread_column(model, "self", "Self"));
    add_content_columns(table);
    defer_to(table, fill_nests, analysis);
    add_list(analysis, tables);
    add_unread_list(analysis, tables);
}
