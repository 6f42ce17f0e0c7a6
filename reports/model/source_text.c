#include "reports/model/source_text.h"

#include <sys/stat.h>

#include "base/text.h"
#include "format/folder.h"

enum { LARGEST_SOURCE = 16 << 20, LONGEST_LINE = 400, LINES_AROUND = 2, TAB_WIDTH = 4 };

static char *readable_line(const char *line)
{
    char spaced[LONGEST_LINE + TAB_WIDTH + 1];
    size_t length = 0;
    for (; *line && *line != '\n' && *line != '\r' && length < LONGEST_LINE; line++)
        do
            spaced[length++] = (char)(*line == '\t' ? ' ' : *line);
        while (*line == '\t' && length % TAB_WIDTH);
    spaced[length] = '\0';
    return text_printable(spaced);
}

struct source_text source_text_read(const struct model *model, const char *path)
{
    struct source_text text = {0};
    AUTO_BYTES struct bytes contents = {0};
    struct stat status;
    AUTO_FREE char *copy = folder_source_path(model->folder, path);
    bool is_copied = access(copy, R_OK) == 0;
    path = is_copied ? copy : path;
    if (stat(path, &status) != 0 || status.st_size > LARGEST_SOURCE || !status.st_size ||
        !file_read(path, &contents))
        return text;
    bytes_append(&contents, "", 1);
    for (const char *line = (const char *)contents.data; *line; line += *line == '\n') {
        *ARRAY_ADD(text.lines) = readable_line(line);
        line += strcspn(line, "\n");
    }
    text.is_newer =
        !is_copied && (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9 >
                          model->overview.start;
    return text;
}

static int compare_lines(const void *left, const void *right)
{
    const struct hot_line *a = left, *b = right;
    return a->number != b->number ? COMPARE(a->number, b->number) : COMPARE(!a->row, !b->row);
}

static int compare_functions(const void *left, const void *right)
{
    const struct hot_function *a = left, *b = right;
    return a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(a->function, b->function);
}

hot_functions hot_functions_of(const struct model *model, const struct time_table *lines,
                               double least_share)
{
    hot_functions functions = {0};
    struct map numbers = {0};
    ARRAY_EACH (row, lines->rows) {
        const struct site *site = &model->catalog.sites.items[row->subject];
        if (!site->file || !site->line)
            continue;
        uint32_t *number = map_at(&numbers, site->function, (uintptr_t)site->file);
        struct hot_function *function =
            ARRAY_NUMBERED(functions, number, .function = site->function, .file = site->file);
        function->time += row->time.sum;
        unsigned first = site->line > LINES_AROUND ? site->line - LINES_AROUND : 1;
        for (uint64_t line = first; line <= MIN((uint64_t)site->line + LINES_AROUND, UINT32_MAX);
             line++)
            *ARRAY_ADD(function->lines) = (struct hot_line){line, line == site->line ? row : NULL};
    }
    map_free(&numbers);
    ARRAY_SORT(functions, compare_functions);
    while (functions.count &&
           functions.items[functions.count - 1].time < least_share * lines->total.time.sum)
        free(functions.items[--functions.count].lines.items);
    ARRAY_EACH (function, functions) {
        ARRAY_SORT(function->lines, compare_lines);
        size_t kept = 0;
        ARRAY_EACH (line, function->lines)
            if (!kept || line->number != function->lines.items[kept - 1].number)
                function->lines.items[kept++] = *line;
        function->lines.count = kept;
    }
    return functions;
}

void hot_functions_free(hot_functions *functions)
{
    ARRAY_EACH (function, *functions)
        free(function->lines.items);
    free(functions->items);
}
