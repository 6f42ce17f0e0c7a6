#include "reports/page/page_names.h"

#include <math.h>

#include "base/text.h"
#include "reports/analysis/labels.h"
#include "reports/analysis/loop_places.h"
#include "reports/model/source_text.h"

enum { LINES_AROUND = 2, LONGEST_LISTED_LOOP = 80 };

uint32_t page_function_number(struct page_names *names, uint32_t function)
{
    uint32_t *number = map_at(&names->function_numbers, function, 0);
    if (!*number) {
        *ARRAY_ADD(names->functions) = function;
        *number = names->functions.count;
    }
    return *number - 1;
}

uint32_t page_file_number(struct page_names *names, const char *path)
{
    return word_table_add(&names->files, path);
}

void page_want_line(struct page_names *names, const struct site *site)
{
    *ARRAY_ADD(names->hot_lines) =
        (struct source_line){page_file_number(names, site->file), site->line};
}

static json_t *function_json(const struct model *model, struct labels *labels, uint32_t number)
{
    if (number == NO_FUNCTION)
        return json_pack("{ss ss}", "label", "[in none of the program's own functions]", "group",
                         "ETC");
    const struct function *function = model_function(model, number);
    json_t *item = json_pack("{so so}", "label", text_to_json(label_of(labels, number)), "group",
                             text_to_json(model->catalog.groups->names.items[function->group]));
    if (strcmp(function->name, label_of(labels, number)) != 0)
        json_object_set_new(item, "name", text_to_json(function->name));
    if (number < model->profiles.count && model->profiles.items[number].calls > 0)
        json_object_set_new(
            item, "calls",
            json_real(model->profiles.items[number].calls / (double)model->overview.ranks.count));
    return item;
}

static json_t *loop_text(const struct loop_row *loop)
{
    double share = loop_vector_share(loop), bits = loop_vector_bits(loop);
    AUTO_FREE char *contents = loop_contents_text(loop);
    AUTO_FREE char *width = bits > SCALABLE_BITS ? formatted("%.0f-bit ", bits) : xstrdup("");
    AUTO_FREE char *vectors = isnan(share) ? xstrdup("")
                              : share > 0  ? formatted("%.0f%% in %svectors", 100 * share, width)
                                           : xstrdup("scalar");
    return json_sprintf("%s%s%s", vectors, *vectors && *contents ? "; " : "", contents);
}

/* Which of a file's lines the page holds, by their numbers. */
struct wanted_lines {
    bool *is_wanted;
    size_t count;
};

static void want(struct wanted_lines *lines, size_t first, size_t last)
{
    for (size_t number = MAX(first, 1); number <= MIN(last, lines->count); number++)
        lines->is_wanted[number] = true;
}

static bool has_hot_line(const struct page_names *names, uint32_t file, size_t first, size_t last)
{
    ARRAY_EACH (line, names->hot_lines)
        if (line->file == file && first <= line->number && line->number <= last)
            return true;
    return false;
}

static json_t *loops_json(const struct page_names *names, uint32_t file, struct wanted_lines *lines)
{
    json_t *loops = json_array();
    ARRAY_EACH (loop, names->model->loops.rows) {
        const struct site *site = loop_site(names->model, loop);
        uint32_t function = map_get(&names->function_numbers, site->function, 0);
        size_t last = MAX(loop->last_line, site->line);
        if (!function || !site->file || strcmp(site->file, names->files.words.items[file]) != 0 ||
            !has_hot_line(names, file, site->line, last))
            continue;
        want(lines, site->line, last - site->line < LONGEST_LISTED_LOOP ? last : site->line);
        json_array_append_new(loops, json_pack("{si si sI so}", "function", function - 1, "first",
                                               site->line, "last", (json_int_t)last, "text",
                                               loop_text(loop)));
    }
    return loops;
}

static json_t *file_json(const struct page_names *names, uint32_t file)
{
    const char *path = names->files.words.items[file];
    struct source_text text = has_hot_line(names, file, 0, SIZE_MAX)
                                  ? source_text_read(names->model, path)
                                  : (struct source_text){0};
    AUTO_FREE bool *is_wanted = xcalloc(text.lines.count + 1, sizeof *is_wanted);
    struct wanted_lines wanted = {is_wanted, text.lines.count};
    ARRAY_EACH (line, names->hot_lines)
        if (line->file == file)
            want(&wanted, MAX(line->number, LINES_AROUND) - LINES_AROUND,
                 (size_t)line->number + LINES_AROUND);
    json_t *loops = loops_json(names, file, &wanted), *lines = json_object();
    for (size_t number = 1; number <= text.lines.count; number++) {
        AUTO_FREE char *key = is_wanted[number] ? formatted("%zu", number) : NULL;
        if (key)
            json_object_set_new(lines, key, text_to_json(text.lines.items[number - 1]));
    }
    bool is_missing = !text.lines.count && has_hot_line(names, file, 0, SIZE_MAX);
    word_list_free(&text.lines);
    return json_pack("{so sb sb so so}", "path", text_to_json(path), "isMissing", is_missing,
                     "isNewer", text.is_newer, "lines", lines, "loops", loops);
}

void write_page_names(struct json_writer *writer, struct page_names *names)
{
    AUTO_LABELS struct labels labels = labels_of_listed(names->model);
    ARRAY_EACH (function, names->functions)
        labels_show(&labels, *function);
    json_writer_open(writer, "functions", '[');
    ARRAY_EACH (function, names->functions)
        json_writer_put(writer, NULL, function_json(names->model, &labels, *function));
    json_writer_close(writer, ']');
    json_writer_open(writer, "files", '[');
    for (uint32_t file = 0; file < names->files.words.count; file++)
        json_writer_put(writer, NULL, file_json(names, file));
    json_writer_close(writer, ']');
    free(names->functions.items);
    map_free(&names->function_numbers);
    word_table_free(&names->files);
    free(names->hot_lines.items);
}
