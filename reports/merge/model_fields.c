#include "reports/merge/model_fields.h"

#include "reports/model/contexts.h"

/* These describe a member of the struct that TYPE names. */
#define FIELD(member, ...)                                                       \
    {                                                                            \
        offsetof(TYPE, member), sizeof(((TYPE *)0)->member), .kind = __VA_ARGS__ \
    }
#define NUMBER(member, bound) FIELD(member, FIELD_NUMBER, .limit = (bound))
#define REFERENCE(member, to) FIELD(member, FIELD_REFERENCE, .list = (to))
#define SUM(member) FIELD(member, FIELD_SUM)
#define SPREAD(member) FIELD(member, FIELD_SPREAD)
#define SERIES(member, merge) FIELD(member, FIELD_SERIES, .limit = (merge))
#define FLAGS(member) FIELD(member, FIELD_FLAGS)
#define LIST(member, type) FIELD(member, FIELD_LIST, .record = &(type))
#define IN_PLACE(member, type) FIELD(member, FIELD_RECORD, .record = &(type))
#define FIELDS(...)                                            \
    .size = sizeof(TYPE), (const struct field[]){__VA_ARGS__}, \
    sizeof((struct field[]){__VA_ARGS__}) / sizeof(struct field)

/* Defines the `number` of a type whose records lie in one of the model's arrays. */
#define NUMBER_IN(name, array, first)                                           \
    static uint32_t name(const struct record_search *search, const void *found) \
    {                                                                           \
        return (first) + ((const TYPE *)found - search->model->array.items);    \
    }

/* clang-format off */

/* ---- The overview ---- */

struct word {
    char *text;
};

#define TYPE struct word
static void *find_word(const struct record_search *search)
{
    struct word_table *table = search->owner;
    uint32_t number = word_table_add(table, ((const TYPE *)search->like)->text);
    return &table->words.items[number];
}

static uint32_t word_number(const struct record_search *search, const void *found)
{
    return (char *const *)found - ((const struct word_table *)search->owner)->words.items;
}

static void *find_file(const struct record_search *search)
{
    uint32_t number = call_tables_file(&search->model->calls, ((const TYPE *)search->like)->text);
    return &search->model->calls.files.words.items[number];
}

static const struct record_type
    host = {FIELDS(FIELD(text, FIELD_TEXT)), .find = find_word},
    summary_word = {FIELDS(FIELD(text, FIELD_TEXT)), .find = find_word, LIST_OF_WORDS, word_number},
    file = {FIELDS(FIELD(text, FIELD_TEXT)), .find = find_file, LIST_OF_FILES, word_number};
#undef TYPE

#define TYPE struct word_table
static const struct record_type hosts = {FIELDS(LIST(words, host))},
                                summary_words = {FIELDS(LIST(words, summary_word))},
                                files = {FIELDS(LIST(words, file))};
#undef TYPE

#define TYPE struct rank_note
static void *find_note(const struct record_search *search)
{
    return rank_notes_find(search->owner, ((const TYPE *)search->like)->text);
}

static const struct record_type note = {
    FIELDS(FIELD(text, FIELD_TEXT), FIELD(ranks, FIELD_RANK_SET), FIELD(details, FIELD_JSON)),
    .find = find_note};
#undef TYPE

static const struct record_type notes = {
    sizeof(rank_notes), &(const struct field){0, sizeof(rank_notes), FIELD_LIST, .record = &note},
    .field_count = 1};

#define TYPE struct overview_event
static void *find_event(const struct record_search *search)
{
    return overview_event_named(search->owner, ((const TYPE *)search->like)->name);
}

NUMBER_IN(event_number, overview.events, 0)

static const struct record_type event = {
    FIELDS(FIELD(name, FIELD_TEXT), FIELD(reason, FIELD_OPTIONAL_TEXT),
           FIELD(counting_ranks, FIELD_COUNT), SUM(total), SUM(magnitude), SUM(unsampled),
           FIELD(least_running_share, FIELD_MIN), FIELD(most_throttled_share, FIELD_MAX)),
    .find = find_event, LIST_OF_EVENTS, event_number, .most = MAX_COUNTERS};
#undef TYPE

#define TYPE struct measure
static void *find_measure(const struct record_search *search)
{
    return measures_row(&search->model->overview.measures, search->like);
}

static const struct record_type measure = {
    FIELDS(FIELD(name, FIELD_TEXT), FIELD(label, FIELD_TEXT), NUMBER(unit, MEASURE_UNITS),
           NUMBER(is_scalar, 2), NUMBER(is_exact, 2), FLAGS(is_of_whole_run),
           SUM(ranks), SUM(samples), SPREAD(total)),
    .find = find_measure};
#undef TYPE

#define TYPE struct overview
static const struct record_type overview = {
    FIELDS(FIELD(first, FIELD_JSON), IN_PLACE(hosts, hosts),
           IN_PLACE(damaged, notes), IN_PLACE(endings, notes), IN_PLACE(warnings, notes),
           IN_PLACE(injections, notes), IN_PLACE(affinities, notes),
           FIELD(ranks_ended, FIELD_COUNT), FIELD(start, FIELD_MIN), FIELD(end, FIELD_MAX),
           FIELD(longest_epoch_ns, FIELD_MAX), SPREAD(wall), SPREAD(paused), FLAGS(call_groups),
           FLAGS(watches_devices),
           FIELD(timeline.ranks, FIELD_COUNT), SUM(timeline.bytes),
           FIELD(timeline.clock_error, FIELD_MAX), FLAGS(timeline.has_unknown_clock),
           FLAGS(timeline.is_thinned),
           LIST(events, event), LIST(measures, measure))};
#undef TYPE

/* ---- The catalog ---- */

#define TYPE struct catalog_module
static uint32_t module_number(const struct record_search *search, const void *module)
{
    return catalog_module(&search->model->catalog, &((const TYPE *)module)->identity);
}

static void *find_module(const struct record_search *search)
{
    uint32_t number = module_number(search, search->like);
    return search->model->catalog.modules.items[number];
}

static const struct record_type module = {
    FIELDS(FIELD(identity.path, FIELD_TEXT), FIELD(identity.id, FIELD_TEXT),
           NUMBER(identity.flags, 0), FLAGS(lacks_names), FLAGS(lacks_dwarf_part)),
    .find = find_module, LIST_OF_MODULES, module_number, .is_by_pointer = true};
#undef TYPE

#define TYPE struct function
static void *find_function(const struct record_search *search)
{
    uint32_t number = catalog_function(&search->model->catalog, search->like);
    return &search->model->catalog.functions.items[number];
}

NUMBER_IN(function_number, catalog.functions, 0)

static const struct record_type function = {
    FIELDS(FIELD(name, FIELD_TEXT), NUMBER(key, 0), NUMBER(line, 0), NUMBER(group, 0),
           FIELD(module, FIELD_KEY_WORD), FIELD(file, FIELD_KEY_WORD), FIELD(kind, FIELD_KEY_WORD),
           FIELD(module_path, FIELD_KEY_WORD), FIELD(aliases, FIELD_KEY_WORD)),
    .find = find_function, LIST_OF_FUNCTIONS, function_number};
#undef TYPE

#define TYPE struct site
static void *find_site(const struct record_search *search)
{
    struct catalog *catalog = &search->model->catalog;
    uint32_t number = search->index ? catalog_site_like(catalog, *(const TYPE *)search->like) : 0;
    return &catalog->sites.items[number];
}

NUMBER_IN(site_number, catalog.sites, 0)

static const struct record_type site = {
    FIELDS(REFERENCE(function, LIST_OF_FUNCTIONS), FIELD(file, FIELD_KEY_WORD), NUMBER(line, 0)),
    .find = find_site, LIST_OF_SITES, site_number, .has_root = true};
#undef TYPE

/* ---- Amounts on stacks ---- */

#define TYPE struct context
static void *find_context(const struct record_search *search)
{
    uint32_t number = search->index ? context_like(search->model, search->like) : 0;
    return &search->model->contexts.items[number];
}

NUMBER_IN(context_number, contexts, 0)

static const struct record_type context = {
    FIELDS(REFERENCE(parent, LIST_OF_CONTEXTS), REFERENCE(function, LIST_OF_FUNCTIONS),
           REFERENCE(site, LIST_OF_SITES), NUMBER(is_system_inline, 2),
           NUMBER(is_interpreters, 2),
           SUM(self), SUM(computing_seconds), SUM(samples), SPREAD(exclusive), SPREAD(inclusive)),
    .find = find_context, LIST_OF_CONTEXTS, context_number, .has_root = true};
#undef TYPE

#define TYPE struct position
static void *find_position(const struct record_search *search)
{
    return model_position_at(search->model, ((const TYPE *)search->like)->context);
}

static const struct record_type position = {
    FIELDS(REFERENCE(context, LIST_OF_CONTEXTS), FIELD(ranks, FIELD_RANK_SET)),
    .find = find_position};
#undef TYPE

#define TYPE struct function_profile
static void *find_profile(const struct record_search *search)
{
    return model_profile_of(search->model, search->index);
}

static const struct record_type profile = {
    FIELDS(FLAGS(is_listed), SUM(samples), SUM(calls), SUM(serial_seconds), SPREAD(self),
           SPREAD(total), SPREAD(charged), SPREAD(cpu_charged), SPREAD(waiting),
           SPREAD(device_total), SPREAD(device_idle), SPREAD(charged_idle),
           FIELD(events, FIELD_EVENTS)),
    .find = find_profile, .index_list = LIST_OF_FUNCTIONS};
#undef TYPE

#define TYPE struct sampled_address
static void *find_address(const struct record_search *search)
{
    const TYPE *like = search->like;
    return model_address_at(search->model, like->module, like->address);
}

static const struct record_type address = {
    FIELDS(REFERENCE(module, LIST_OF_MODULES), NUMBER(address, 0), SUM(samples), SUM(amounts)),
    .find = find_address};
#undef TYPE

#define TYPE struct python_time
static void *find_python_time(const struct record_search *search)
{
    return python_time_like(&search->model->python, search->like);
}

static const struct record_type python_time = {
    FIELDS(REFERENCE(site, LIST_OF_SITES), REFERENCE(module, LIST_OF_SITES), NUMBER(is_import, 2),
           SUM(main_thread), SUM(other_threads)),
    .find = find_python_time};
#undef TYPE

#define TYPE struct time_row
#define AMOUNTS \
    SPREAD(time), FIELD(greatest_share, FIELD_MAX), SUM(samples), SUM(periods), SUM(calls), SUM(in_calls), \
    FIELD(events, FIELD_EVENTS), FLAGS(is_throttled)

static void *find_time_row(const struct record_search *search)
{
    return time_table_row(search->owner, ((const TYPE *)search->like)->subject);
}

static const struct record_type
    total_row = {FIELDS(AMOUNTS)},
    function_row = {FIELDS(REFERENCE(subject, LIST_OF_FUNCTIONS), AMOUNTS), .find = find_time_row},
    line_row = {FIELDS(REFERENCE(subject, LIST_OF_SITES), AMOUNTS), .find = find_time_row};
#undef AMOUNTS
#undef TYPE

#define TYPE struct time_table
static const struct record_type
    function_table = {FIELDS(IN_PLACE(total, total_row), LIST(rows, function_row))},
    line_table = {FIELDS(IN_PLACE(total, total_row), LIST(rows, line_row))};
#undef TYPE

#define TYPE struct program
static void *find_program(const struct record_search *search)
{
    return model_program_named(search->model, ((const TYPE *)search->like)->name);
}

NUMBER_IN(program_number, programs, 0)

static const struct record_type program = {
    FIELDS(FIELD(name, FIELD_WORD), FIELD(ranks, FIELD_RANKS), SUM(other_threads_cpu),
           IN_PLACE(tables, function_table)),
    .find = find_program, LIST_OF_PROGRAMS, program_number};
#undef TYPE

#define TYPE struct library
static void *find_library(const struct record_search *search)
{
    return library_table_row(&search->model->libraries, search->like);
}

static const struct record_type library = {
    FIELDS(FIELD(path, FIELD_WORD), FIELD(loaded_path, FIELD_WORD), FLAGS(is_path_real),
           SPREAD(time), SPREAD(cpu_time)),
    .find = find_library};
#undef TYPE

/* ---- Loops ---- */

#define TYPE struct loop_row
static void *find_loop(const struct record_search *search)
{
    struct loop_table *loops = &search->model->loops;
    return search->index ? loop_table_row(loops, search->like) : loops->rows.items;
}

NUMBER_IN(loop_number, loops.rows, 0)

static const struct record_type loop = {
    FIELDS(REFERENCE(site, LIST_OF_SITES), NUMBER(last_line, 0), NUMBER(address, 0),
           REFERENCE(outer, LIST_OF_LOOPS), SPREAD(time), SUM(with_arithmetic), SUM(packed),
           SUM(undecoded), SUM(by_width), FLAGS(uses_extensions), FIELD(divisions, FIELD_MAX),
           FIELD(gathers, FIELD_MAX), FIELD(calls, FIELD_MAX), SUM(scalar_seconds),
           SUM(narrow_seconds)),
    .find = find_loop, LIST_OF_LOOPS, loop_number, .has_root = true};
#undef TYPE

#define TYPE struct code_row
static void *find_code(const struct record_search *search)
{
    return loop_table_code(&search->model->loops, ((const TYPE *)search->like)->function);
}

static const struct record_type code = {
    FIELDS(REFERENCE(function, LIST_OF_FUNCTIONS), SUM(unread), SUM(unoptimised_seconds)),
    .find = find_code};
#undef TYPE

/* ---- Regions and threads ---- */

#define TYPE struct useful_level
static void *find_level(const struct record_search *search)
{
    return efficiency_level(search->owner, ((const TYPE *)search->like)->number);
}

static const struct record_type useful_level = {
    FIELDS(NUMBER(number, 0), SUM(ranks), SUM(useful)), .find = find_level};
#undef TYPE

#define TYPE struct efficiency_sums
static const struct record_type efficiency_sums = {
    FIELDS(SUM(length), FIELD(longest, FIELD_MAX), SUM(useful), FIELD(most_useful, FIELD_MAX),
           SUM(threads_useful), SUM(threads_offered), FLAGS(uses_mpi), FLAGS(has_team),
           LIST(levels, useful_level))};
#undef TYPE

#define TYPE struct region
static void *find_region(const struct record_search *search)
{
    uint32_t number = search->index ? region_child(search->model, search->like) : 0;
    return &search->model->regions.nodes.items[number];
}

NUMBER_IN(region_number, regions.nodes, 0)

static const struct record_type region = {
    FIELDS(REFERENCE(parent, LIST_OF_REGIONS), REFERENCE(function, LIST_OF_FUNCTIONS),
           FIELD(name, FIELD_WORD), NUMBER(id, 0), NUMBER(kind, REGION_KIND_COUNT),
           NUMBER(api, API_COUNT),
           FLAGS(is_throttled), FLAGS(is_on_main_thread), FLAGS(events_are_sampled),
           SUM(calls), SUM(samples), FIELD(events, FIELD_EVENTS), SPREAD(self), SPREAD(total),
           SPREAD(threads_self), SPREAD(threads_total), SPREAD(calls_on_ranks),
           IN_PLACE(efficiency, efficiency_sums)),
    .find = find_region, LIST_OF_REGIONS, region_number, .has_root = true};
#undef TYPE

#define TYPE struct thread_row
static void *find_thread(const struct record_search *search)
{
    return thread_table_row(&search->model->threads, search->index);
}

NUMBER_IN(thread_number, threads.rows, 0)

static const struct record_type thread = {
    FIELDS(SUM(ranks), SPREAD(cpu), SUM(kernel), SUM(openmp), SUM(lifetime), SUM(waiting),
           FIELD(name, FIELD_COMMON_WORD), FIELD(process_name, FIELD_COMMON_WORD),
           FIELD(process, FIELD_OPTIONAL_WORD)),
    .find = find_thread, LIST_OF_THREADS, thread_number, .most = OTHER_THREADS + 1};
#undef TYPE

#define TYPE struct thread_function
static void *find_thread_function(const struct record_search *search)
{
    const TYPE *like = search->like;
    return thread_table_function(&search->model->threads, like->thread, like->function);
}

static const struct record_type thread_function = {
    FIELDS(REFERENCE(thread, LIST_OF_THREADS), REFERENCE(function, LIST_OF_FUNCTIONS), SUM(seconds)),
    .find = find_thread_function};
#undef TYPE

#define TYPE struct pool
static void *find_pool(const struct record_search *search)
{
    return pool_table_row(&search->model->pools, ((const TYPE *)search->like)->key);
}

static const struct record_type pool = {
    FIELDS(NUMBER(key.kind, POOL_KINDS), FIELD(key.process, FIELD_KEY_WORD),
           FIELD(key.thread, FIELD_KEY_WORD), FIELD(process_name, FIELD_COMMON_WORD),
           FIELD(thread_name, FIELD_COMMON_WORD), FLAGS(is_named), SUM(threads), SUM(waiting),
           SPREAD(cpu), FIELD(busiest, FIELD_MAX), FIELD(idlest, FIELD_MIN)),
    .find = find_pool};
#undef TYPE

/* ---- Counted calls ---- */

#define TYPE struct path_step
static void *find_path(const struct record_search *search)
{
    struct model *model = search->model;
    const TYPE *like = search->like;
    uint32_t number = path_tree_extend(&model->calls.paths, like->parent, like->function);
    return &model->calls.paths.steps.items[number - 1];
}

NUMBER_IN(path_number, calls.paths.steps, 1)

static const struct record_type path = {
    FIELDS(REFERENCE(parent, LIST_OF_PATHS), REFERENCE(function, LIST_OF_FUNCTIONS)),
    .find = find_path, LIST_OF_PATHS, path_number};
#undef TYPE

#define TYPE struct call_edge
static void *find_edge(const struct record_search *search)
{
    call_tables_add_edge(&search->model->calls, *(const TYPE *)search->like);
    return NULL;
}

static const struct record_type edge = {
    FIELDS(NUMBER(group, CALL_GROUP_COUNT), REFERENCE(site, LIST_OF_SITES), NUMBER(address, 0),
           REFERENCE(callee, LIST_OF_FUNCTIONS)),
    .find = find_edge};
#undef TYPE

#define TYPE struct call_row
#define CALLS(place_field) \
    FIELDS(NUMBER(group, CALL_GROUP_COUNT), REFERENCE(function, LIST_OF_FUNCTIONS), place_field, \
           REFERENCE(through, LIST_OF_PATHS), NUMBER(has_outer_site, 2), \
           SUM(calls), SUM(repeated_calls), SUM(bytes), SUM(live_at_peak), SUM(size_bins), \
           SPREAD(time), SUM(other_threads_seconds), SUM(busiest_thread), SUM(mean_thread), \
           FIELD(most_threads, FIELD_MAX)), \
    .find = find_call_row

static void *find_call_row(const struct record_search *search)
{
    struct model *model = search->model;
    enum call_key key = (const struct call_table *)search->owner - model->calls.by;
    return call_tables_row(&model->calls, key, search->like);
}

static const struct record_type row_by_function = {CALLS(NUMBER(place, 1))},
                                row_by_site = {CALLS(REFERENCE(place, LIST_OF_SITES))},
                                row_by_file = {CALLS(REFERENCE(place, LIST_OF_FILES))},
                                row_by_path = {CALLS(REFERENCE(place, LIST_OF_PATHS))};
#undef CALLS
#undef TYPE

#define TYPE struct call_table
static const struct record_type by_function = {FIELDS(LIST(rows, row_by_function))},
                                by_site = {FIELDS(LIST(rows, row_by_site))},
                                by_file = {FIELDS(LIST(rows, row_by_file))},
                                by_path = {FIELDS(LIST(rows, row_by_path))};
#undef TYPE

#define TYPE struct call_tables
static const struct record_type call_tables = {
    FIELDS(IN_PLACE(files, files), LIST(paths.steps, path), LIST(edges, edge),
           IN_PLACE(by[BY_FUNCTION], by_function), IN_PLACE(by[BY_SITE], by_site),
           IN_PLACE(by[BY_SAMPLED_SITE], by_site), IN_PLACE(by[BY_FILE], by_file),
           IN_PLACE(by[BY_PATH], by_path),
           FLAGS(has_small_paths), FLAGS(has_too_many_sites), FLAGS(has_sites_only))};
#undef TYPE

#define TYPE struct peer_pair
static void *add_peer_pair(const struct record_search *search)
{
    peer_table_add(search->owner, *(const TYPE *)search->like);
    return NULL;
}

static const struct record_type peer_pair = {
    FIELDS(NUMBER(from, UNKNOWN_PEER + 1), NUMBER(to, UNKNOWN_PEER + 1), NUMBER(messages, 0),
           NUMBER(bytes, 0)),
    .find = add_peer_pair};
#undef TYPE

#define TYPE struct peer_table
static const struct record_type peer_table = {
    FIELDS(FIELD(counting_ranks, FIELD_COUNT), SPREAD(partners), SPREAD(messages), SPREAD(bytes),
           LIST(pairs, peer_pair), FLAGS(has_lost_pairs))};
#undef TYPE

#define TYPE struct file_group
static void *find_file_group(const struct record_search *search)
{
    uint32_t number = file_groups_add(&search->model->files, ((const TYPE *)search->like)->pattern);
    return &search->model->files.groups.items[number];
}

NUMBER_IN(file_group_number, files.groups, 0)

static const struct record_type file_group = {
    FIELDS(FIELD(pattern, FIELD_TEXT), FLAGS(has_more_files), SUM(ranks), SUM(calls), SUM(bytes),
           SPREAD(time), SPREAD(all_time)),
    .find = find_file_group, LIST_OF_FILE_GROUPS, file_group_number};
#undef TYPE

#define TYPE struct known_file
static void *find_known_file(const struct record_search *search)
{
    file_groups_count(&search->model->files, *(const TYPE *)search->like);
    return NULL;
}

static const struct record_type known_file = {
    FIELDS(REFERENCE(group, LIST_OF_FILE_GROUPS), NUMBER(path_hash, 0)), .find = find_known_file};
#undef TYPE

/* ---- Devices ---- */

#define TYPE struct device_amounts
static const struct record_type device_amounts = {
    FIELDS(SUM(calls), SUM(bytes), SUM(pageable_seconds), SPREAD(time))};
#undef TYPE

#define TYPE struct work_row
static void *find_work(const struct record_search *search)
{
    const TYPE *like = search->like;
    return work_list_row(search->owner, like->function, like->site);
}

static const struct record_type work_row = {
    FIELDS(REFERENCE(function, LIST_OF_FUNCTIONS), REFERENCE(site, LIST_OF_SITES),
           IN_PLACE(amounts, device_amounts)),
    .find = find_work};
#undef TYPE

#define TYPE struct work_list
static const struct record_type work_list = {FIELDS(LIST(rows, work_row))};
#undef TYPE

#define TYPE struct device_row
static void *find_device(const struct record_search *search)
{
    return device_table_row(search->owner, search->like);
}

static const struct record_type device_row = {
    FIELDS(FIELD(host, FIELD_WORD), FIELD(id, FIELD_WORD), FIELD(name, FIELD_WORD),
           NUMBER(number, 0), NUMBER(user, 0), SUM(busy_seconds),
           FIELD(watched_seconds, FIELD_MAX), FIELD(peak_bytes, FIELD_MAX)),
    .find = find_device};
#undef TYPE

#define TYPE struct device_table
static const struct record_type device_table = {
    FIELDS(IN_PLACE(kernels, work_list), IN_PLACE(by_site, work_list),
           IN_PLACE(directions, device_amounts),
           LIST(devices, device_row))};
#undef TYPE

/* ---- The history ---- */

#define TYPE struct function_history
static void *find_function_history(const struct record_search *search)
{
    return history_of_function(search->owner, ((const TYPE *)search->like)->function, true);
}

static const struct record_type function_history = {
    FIELDS(REFERENCE(function, LIST_OF_FUNCTIONS), SERIES(wall, MERGE_SUM), SERIES(cpu, MERGE_SUM),
           SERIES(late, MERGE_SUM)),
    .find = find_function_history};
#undef TYPE

#define TYPE struct rank_history
static void *add_rank_history(const struct record_search *search)
{
    *ARRAY_ADD(search->model->history.ranks) = *(const TYPE *)search->like;
    return NULL;
}

static const struct record_type rank_history = {
    FIELDS(NUMBER(grid.first, 0), NUMBER(grid.count, MAX_EPOCHS + 1), NUMBER(grid.shift, 0),
           FIELD(useful, FIELD_BYTES), FIELD(memory, FIELD_FLOAT)),
    .find = add_rank_history};
#undef TYPE

#define TYPE struct history
static const struct record_type history = {
    FIELDS(LIST(functions, function_history), SERIES(sums, MERGE_SUM), SERIES(peaks, MERGE_MAX),
           LIST(ranks, rank_history))};
#undef TYPE

/* ---- The ranks' summaries ---- */

#define TYPE struct summary_row
static void *add_summary_row(const struct record_search *search)
{
    *ARRAY_ADD(search->model->summaries.rows) = *(const TYPE *)search->like;
    return NULL;
}

static const struct record_type summary_row = {
    FIELDS(REFERENCE(function, LIST_OF_FUNCTIONS), FIELD(seconds, FIELD_FLOAT)),
    .find = add_summary_row};
#undef TYPE

#define TYPE struct rank_summary
static void *add_summary(const struct record_search *search)
{
    TYPE *summary = ARRAY_ADD(search->model->summaries.ranks);
    *summary = *(const TYPE *)search->like;
    summary->first_row = summary == search->model->summaries.ranks.items
                             ? 0
                             : summary[-1].first_row + summary[-1].row_count;
    return NULL;
}

static const struct record_type summary = {
    FIELDS(REFERENCE(host, LIST_OF_WORDS), REFERENCE(affinity, LIST_OF_WORDS),
           REFERENCE(memory_cgroup, LIST_OF_WORDS), FIELD(memory, FIELD_FLOAT),
           REFERENCE(program, LIST_OF_PROGRAMS), NUMBER(row_count, 0), FIELD(times, FIELD_FLOAT)),
    .find = add_summary};
#undef TYPE

/* ---- The whole. A list comes before those that refer to it. ---- */

#define TYPE struct model
const struct record_type model_record = {
    FIELDS(FIELD(overview.ranks, FIELD_RANKS), IN_PLACE(overview, overview),
           LIST(catalog.modules, module), LIST(catalog.functions, function),
           LIST(catalog.sites, site),
           LIST(contexts, context), LIST(positions, position),
           FIELD(oldest_position_date, FIELD_MIN), LIST(profiles, profile),
           LIST(addresses, address), IN_PLACE(lines, line_table), LIST(programs, program),
           SUM(samples), SUM(periods), SUM(cut_samples), SPREAD(waiting_for_core), SUM(unsampled_others_cpu),
           LIST(python.rows, python_time),
           SPREAD(activities), LIST(libraries.rows, library),
           LIST(loops.rows, loop), LIST(loops.code, code), FLAGS(loops.cpu_widths),
           LIST(regions.nodes, region), FLAGS(regions.are_sampled),
           LIST(threads.rows, thread), LIST(threads.functions, thread_function),
           FLAGS(threads.has_selected), LIST(pools.rows, pool),
           IN_PLACE(calls, call_tables), IN_PLACE(peers, peer_table),
           IN_PLACE(devices, device_table),
           LIST(files.groups, file_group), LIST(files.known, known_file),
           IN_PLACE(history, history),
           IN_PLACE(summaries.words, summary_words), LIST(summaries.ranks, summary),
           LIST(summaries.rows, summary_row))};
#undef TYPE

/* clang-format on */

bool model_is_consistent(const struct model *model)
{
    const struct overview *facts = &model->overview;
    size_t rows = 0;
    bool is_sound = facts->ranks.count && model->summaries.ranks.count == facts->ranks.count &&
                    json_is_object(facts->first) && facts->hosts.words.count;
    ARRAY_EACH (each, model->summaries.ranks)
        rows += each->row_count;
    ARRAY_EACH (each, model->history.ranks)
        is_sound &= epoch_grid_is_sound(&each->grid);
    ARRAY_EACH (each, model->programs)
        is_sound &= each->ranks.count > 0;
    ARRAY_EACH (each, model->catalog.modules)
        is_sound &= module_id_is_valid((*each)->identity.id);
    ARRAY_EACH (each, model->catalog.functions)
        is_sound &= each->group < model->catalog.groups->names.count;
    return is_sound && rows == model->summaries.rows.count;
}
