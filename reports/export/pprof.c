/* pprof's gzipped protocol buffer, summed over ranks, with a location for each line. */
#include <math.h>
#include <zlib.h>

#include "base/text.h"
#include "reports/analysis/measure.h"
#include "reports/export/exports.h"

enum profile_field {
    SAMPLE_TYPE = 1,
    SAMPLE,
    MAPPING,
    LOCATION,
    FUNCTION,
    STRING,
    TIME = 9,
    DURATION,
    DEFAULT_TYPE = 14
};

struct encoder {
    struct bytes out;
    struct word_table strings;
    struct map ids_in_other_files;
};

static void put_number(struct bytes *message, unsigned field, uint64_t number)
{
    bytes_put_number(message, field << 3);
    bytes_put_number(message, number);
}

/* Empties `inner`. */
static void put_message(struct bytes *message, unsigned field, struct bytes *inner)
{
    bytes_put_number(message, field << 3 | 2);
    bytes_put_number(message, inner->size);
    bytes_append(message, inner->data, inner->size);
    inner->size = 0;
}

static void put_string(struct encoder *encoder, struct bytes *message, unsigned field,
                       const char *text)
{
    AUTO_FREE char *printable = text_printable(text ? text : "");
    put_number(message, field, word_table_add(&encoder->strings, printable));
}

static uint64_t whole(double amount)
{
    return (uint64_t)llround(MIN(MAX(amount, -9e18), 9e18));
}

static void put_types(struct encoder *encoder, const struct report *report)
{
    static const char *const units[MEASURE_UNITS] = {"nanoseconds", "bytes", "count"};
    const char *metric = report->model->selection.metric;
    AUTO_FREE char *of_main = concat(metric ? metric : "", "_main_thread", NULL);
    const char *const names[CLOCK_KINDS] = {metric ? of_main : "wall", metric ? metric : "cpu"};
    AUTO_BYTES struct bytes type = {0};
    TABLE_EACH (name, names) {
        put_string(encoder, &type, 1, *name);
        put_string(encoder, &type, 2, units[model_measure(report->model)->unit]);
        put_message(&encoder->out, SAMPLE_TYPE, &type);
    }
    put_string(encoder, &encoder->out, DEFAULT_TYPE, names[report_clock(report, CLOCK_CPU)]);
}

static void put_function(struct encoder *encoder, const struct model *model, uint32_t id,
                         uint32_t number, const char *file, unsigned line)
{
    const char *name = model_export_name(model, number);
    AUTO_BYTES struct bytes message = {0};
    put_number(&message, 1, id);
    put_string(encoder, &message, 2, name);
    /* Where the two names are equal, pprof takes <module> for a template's arguments and drops it.
     */
    put_string(encoder, &message, 3,
               function_is_python(model_function(model, number)) ? NULL : name);
    put_string(encoder, &message, 4, file);
    put_number(&message, 5, line);
    put_message(&encoder->out, FUNCTION, &message);
}

/* In pprof a line has its function's file, so a function gets an entry for each other file too. */
static uint32_t function_id(struct encoder *encoder, const struct model *model,
                            const struct context *context)
{
    const struct function *function = model_function(model, context->function);
    const char *file = model->catalog.sites.items[context->site].file;
    if (!file || file == function->file)
        return context->function + 1;
    uint32_t *id = map_at(&encoder->ids_in_other_files, context->function, (uintptr_t)file);
    if (!*id) {
        *id = model->catalog.functions.count + encoder->ids_in_other_files.count;
        put_function(encoder, model, *id, context->function, file, 0);
    }
    return *id;
}

static void put_code(struct encoder *encoder, const struct model *model)
{
    AUTO_BYTES struct bytes message = {0};
    AUTO_BYTES struct bytes line = {0};
    /* It says that names and lines are all there, so that pprof looks for no binary. */
    put_number(&message, 1, 1);
    put_string(encoder, &message, 5, model->programs.items[0].name);
    for (unsigned has_field = 7; has_field <= 10; has_field++)
        put_number(&message, has_field, true);
    put_message(&encoder->out, MAPPING, &message);
    ARRAY_EACH (function, model->catalog.functions)
        put_function(encoder, model, function - model->catalog.functions.items + 1,
                     function - model->catalog.functions.items, function->file, function->line);
    for (uint32_t number = 1; number < model->contexts.count; number++) {
        const struct context *context = &model->contexts.items[number];
        put_number(&message, 1, number);
        put_number(&message, 2, 1);
        put_number(&line, 1, function_id(encoder, model, context));
        put_number(&line, 2, model->catalog.sites.items[context->site].line);
        put_message(&message, 4, &line);
        put_message(&encoder->out, LOCATION, &message);
    }
}

static void put_samples(struct encoder *encoder, const struct model *model)
{
    AUTO_BYTES struct bytes sample = {0};
    AUTO_BYTES struct bytes packed = {0};
    for (uint32_t number = 1; number < model->contexts.count; number++) {
        const struct context *context = &model->contexts.items[number];
        if (context->self[CLOCK_WALL] == 0 && context->self[CLOCK_CPU] == 0)
            continue;
        for (uint32_t at = number; at; at = model->contexts.items[at].parent)
            bytes_put_number(&packed, at);
        put_message(&sample, 1, &packed);
        TABLE_EACH (amount, context->self)
            bytes_put_number(&packed, whole(*amount * (measures_seconds(model) ? 1e9 : 1)));
        put_message(&sample, 2, &packed);
        put_message(&encoder->out, SAMPLE, &sample);
    }
}

struct error *write_pprof(const struct report *report)
{
    const struct model *model = report->model;
    struct encoder encoder = {0};
    word_table_add(&encoder.strings, "");
    put_types(&encoder, report);
    put_code(&encoder, model);
    put_samples(&encoder, model);
    put_number(&encoder.out, TIME, whole(model->overview.start * 1e9));
    put_number(&encoder.out, DURATION, whole(model->overview.wall.max * 1e9));
    ARRAY_EACH (word, encoder.strings.words)
        put_message(&encoder.out, STRING,
                    &(struct bytes){(unsigned char *)*word, strlen(*word), 0});
    gzFile file = gzdopen(dup(fileno(report->out)), "w");
    bool is_written =
        file && gzfwrite(encoder.out.data, 1, encoder.out.size, file) == encoder.out.size;
    is_written &= gzclose(file) == Z_OK;
    bytes_free(&encoder.out);
    word_table_free(&encoder.strings);
    map_free(&encoder.ids_in_other_files);
    return is_written ? NULL : error_from_errno("cannot write the profile: %m");
}
