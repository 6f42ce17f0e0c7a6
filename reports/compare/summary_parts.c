#include "reports/compare/summary_parts.h"

#include "base/libraries.h"
#include "base/map.h"
#include "reports/compare/summary_reader.h"
#include "reports/model/catalog.h"
#include "reports/model/rank_summaries.h"

/* A report has each amount for the main thread, and for all threads. */
struct amount_keys {
    const char *charged;
    const char *self;
    const char *total;
    const char *region_total;
};

static const struct amount_keys main_thread_keys = {"charged", "self", "total", "total"};
static const struct amount_keys all_threads_keys = {"cpu_charged", "cpu_self", "cpu_total",
                                                    "threads_total"};

struct parts_reader {
    struct run_summary *summary;
    struct part_list *list;
    const struct amount_keys *keys;
    bool lacks_charged;
    ARRAY(uint32_t) visited; /* each path's number in the list */
    struct map region_numbers;
};

static uint32_t line_of(const struct record *record)
{
    double line = record_has(record, "line") ? record_number(record, "line") : 0;
    return line > 0 && line < UINT32_MAX ? (uint32_t)line : 0;
}

static void read_function(const struct record *function, void *context)
{
    struct parts_reader *reader = context;
    const char *name = record_text(function, "name");
    const char *module = record_optional_text(function, "module");
    const char *file = record_optional_text(function, "file");
    AUTO_FREE char *stable = stable_function_name(name);
    /* Older reports have no roll-up, and then in none of their rows. */
    if (!function->number)
        reader->lacks_charged = !record_has(function, reader->keys->charged);
    else if (reader->lacks_charged && record_has(function, reader->keys->charged))
        record_reject(function, reader->keys->charged, "also in the first function");
    struct run_part part = {
        .name = stable,
        .group = record_text(function, "group"),
        .place = file ? file_name(file) : module,
        .line = line_of(function),
        .is_startup = is_startup_name(name) || (module && library_is(module, LOADERS)),
        .amount = record_spread(function,
                                reader->lacks_charged ? reader->keys->self : reader->keys->charged,
                                SPREAD_MEAN)};
    run_summary_add_part(reader->summary, reader->list, part);
}

static void read_path(const struct record *node, void *context)
{
    struct parts_reader *reader = context;
    AUTO_FREE char *name = stable_function_name(record_text(node, "name"));
    struct run_part part = {.name = name,
                            .group = record_text(node, "group"),
                            .parent = node->parent ? reader->visited.items[node->parent - 1] : 0,
                            .amount = record_spread(node, reader->keys->self, SPREAD_MEAN),
                            .inclusive = record_spread(node, reader->keys->total, SPREAD_MEAN)};
    const char *file = record_optional_text(node, "file");
    part.place = file ? file_name(file) : NULL;
    part.line = line_of(node);
    uint32_t number = run_summary_add_part(reader->summary, reader->list, part);
    *ARRAY_ADD(reader->visited) = number;
    if (!record_has(node, "omitted"))
        return;
    double omitted = reader->keys == &main_thread_keys ? record_number(node, "omitted") : 0;
    if (omitted > 0)
        run_summary_add_part(reader->summary, reader->list,
                             (struct run_part){SMALL_PATHS_NAME, .group = "ETC", .parent = number,
                                               .amount = omitted, .inclusive = omitted});
}

/* The report gives only the main thread's amount in the callees that it left out. That of all
 * threads is what a path has beyond its own and its listed callees'. */
static void add_omitted_paths(struct parts_reader *reader)
{
    size_t count = reader->list->parts.count;
    AUTO_FREE double *rest = xcalloc(count + 1, sizeof *rest);
    for (size_t i = 0; i < count; i++) {
        const struct run_part *part = &reader->list->parts.items[i];
        rest[i + 1] += part->inclusive - part->amount;
        rest[part->parent] -= part->inclusive;
    }
    for (uint32_t number = 1; number <= count; number++)
        if (rest[number] > 1e-9 * reader->list->parts.items[number - 1].inclusive)
            run_summary_add_part(reader->summary, reader->list,
                                 (struct run_part){SMALL_PATHS_NAME, .group = "ETC",
                                                   .parent = number, .amount = rest[number],
                                                   .inclusive = rest[number]});
}

/* A report leaves out the code that starts a process or a thread, unless a sample happened to hit
 * it. So that paths match whether one did or not, its callees become roots. */
static void cut_off_start_code(struct part_list *paths)
{
    AUTO_FREE bool *is_start_code = xcalloc(paths->parts.count + 1, sizeof *is_start_code);
    ARRAY_EACH (path, paths->parts) {
        struct run_part *caller = path->parent ? &paths->parts.items[path->parent - 1] : NULL;
        /* In a stripped program, only this callee tells the entry point. */
        if (caller && !caller->parent && starts_with(path->name, "__libc_start_main"))
            is_start_code[path->parent] = true;
        if (caller && is_start_code[path->parent]) {
            caller->inclusive -= path->inclusive;
            path->parent = 0;
        }
        is_start_code[path - paths->parts.items + 1] =
            !path->parent && *path->name != '[' && strcmp(path->group, "ETC") == 0;
    }
}

/* Where a run waited for a core is up to the machine, so all such waits become one path. */
static void gather_core_waits(struct part_list *paths)
{
    ARRAY_EACH (path, paths->parts)
        if (strcmp(path->name, WAITING_FOR_CORE_NAME) == 0)
            for (; path->parent; path->parent = paths->parts.items[path->parent - 1].parent)
                paths->parts.items[path->parent - 1].inclusive -= path->inclusive;
}

/* Older reports have all threads' time rolled up only in the call tree. */
static void charge_functions_by_paths(struct run_summary *summary, struct part_list *functions,
                                      const struct part_list *paths)
{
    struct map numbers = {0};
    ARRAY_EACH (function, functions->parts) {
        uint32_t *number = map_at(&numbers, 0, hash_text(0, function->name));
        *number = *number ? *number : function - functions->parts.items + 1;
        function->amount = 0;
    }
    ARRAY_EACH (path, paths->parts) {
        uint32_t *number = map_at(&numbers, 0, hash_text(0, path->name));
        if (!*number)
            *number = run_summary_add_part(summary, functions,
                                           (struct run_part){path->name, .group = path->group});
        functions->parts.items[*number - 1].amount += path->amount;
    }
    map_free(&numbers);
}

static uint32_t region_named(struct parts_reader *reader, uint32_t parent, const char *name)
{
    uint32_t *number = map_at(&reader->region_numbers, parent, hash_text(0, name));
    if (!*number)
        *number =
            run_summary_add_part(reader->summary, reader->list,
                                 (struct run_part){name, .parent = parent, .state = PART_ON_PATH});
    return *number;
}

static void read_region(const struct record *region, void *context)
{
    struct parts_reader *reader = context;
    const json_t *name, *path = record_nested(region, "path");
    /* Some tools write a list of one as its item. */
    uint32_t number = json_is_string(path) ? region_named(reader, 0, json_string_value(path)) : 0;
    size_t level;
    json_array_foreach (path, level, name) {
        number = json_is_string(name) ? region_named(reader, number, json_string_value(name)) : 0;
        if (!number)
            break;
    }
    if (!number) {
        record_reject(region, "path", "a list of names");
        return;
    }
    struct run_part *part = &reader->list->parts.items[number - 1];
    if (record_has(region, "throttled") && record_flag(region, "throttled"))
        part->state = PART_NOT_MEASURED;
    else
        part->amount += record_spread(region, reader->keys->region_total, SPREAD_MEAN);
    part->state = part->state == PART_ON_PATH ? PART_MEASURED : part->state;
}

/* NULL if the report has no such list. */
static struct part_list *read_list(struct parts_reader *reader, struct report_source *source,
                                   const char *report_key, record_visitor *visitor,
                                   struct part_list like)
{
    if (!source_has(source, report_key))
        return NULL;
    reader->list = run_summary_add_list(reader->summary, like.subject);
    reader->list->whole = like.whole;
    reader->list->sample_weight = like.sample_weight;
    source_each(source, report_key, visitor, reader);
    return reader->list;
}

void summary_read_parts(struct run_summary *summary, struct report_source *source,
                        struct part_measure measure)
{
    /* A report in time has the CPU time of all threads too. */
    bool is_cpu = strcasecmp(measure.name, CPU_MEASURE) == 0 && measure.is_of_all_threads;
    bool has_measure = strcasecmp(source_metric(source), measure.name) == 0 ||
                       (is_cpu && source_is_in_time(source));
    const struct run_total *wall = summary->totals.items;
    const struct run_total *total = run_summary_total(summary, measure.name);
    if (!total || (total->is_scalar && total != wall) || !has_measure)
        return;
    struct parts_reader reader = {summary, .keys = measure.is_of_all_threads ? &all_threads_keys
                                                                             : &main_thread_keys};
    struct part_list like = {{FUNCTIONS_KEY, .quantity = total->quantity},
                             total->amount,
                             .sample_weight = is_cpu ? wall->sample_weight : total->sample_weight};
    struct part_list *functions = read_list(&reader, source, "functions", read_function, like);
    like.subject.key = PATHS_KEY;
    like.subject.is_tree = true;
    struct part_list *paths = read_list(&reader, source, "calltree", read_path, like);
    if (paths && measure.is_of_all_threads) {
        add_omitted_paths(&reader);
        if (reader.lacks_charged)
            charge_functions_by_paths(summary, functions, paths);
    }
    if (paths) {
        gather_core_waits(paths);
        cut_off_start_code(paths);
    }
    /* Regions are timed by the clock on the wall, also where those of all threads are added up. */
    like.subject.key = REGIONS_KEY;
    like.subject.has_core_waits = total == wall || is_cpu;
    like.sample_weight = like.subject.has_core_waits ? 0 : like.sample_weight;
    if (!like.subject.has_core_waits || source_is_in_time(source))
        read_list(&reader, source, "regions", read_region, like);
    free(reader.visited.items);
    map_free(&reader.region_numbers);
}
