#include "launcher/watch/generated/map_names.h"

#include "base/proc.h"
#include "launcher/job/process_facts.h"
#include "launcher/job/segment_reading.h"
#include "shm/tree.h"

enum { MOST_FOREBEARS = 4, MOST_GUESSES = 3 };

static void ignore_line(const struct map_line *line, void *argument)
{
    (void)line, (void)argument;
}

/* The process that it is a copy of, with no exec since; or 0. */
static pid_t forked_from(pid_t pid)
{
    struct task_status status;
    uintptr_t first_sp = proc_is_own() ? process_first_sp(pid) : 0;
    return first_sp && proc_task_status(pid, &status) &&
                   process_first_sp(status.parent) == first_sp &&
                   process_program_inode(status.parent) == process_program_inode(pid)
               ? status.parent
               : 0;
}

void map_names_start(struct map_names *names, struct code_sites *sites, pid_t pid, int64_t start_ns)
{
    *names = (struct map_names){.sites = sites, .own = perf_map_of(pid, start_ns)};
    while (names->inherited.count < MOST_FOREBEARS && (pid = forked_from(pid))) {
        int64_t fork_ns = start_ns;
        struct inherited_map *parent = ARRAY_ADD(names->inherited);
        parent->map = perf_map_of(pid, start_ns = process_start_ns(pid));
        perf_map_read_new(&parent->map, false, ignore_line, NULL);
        parent->position_at_start = perf_map_position(&parent->map);
        parent->ended_before_fork = perf_map_is_older_than(&parent->map, fork_ns);
    }
}

void map_names_end(struct map_names *names)
{
    perf_map_close(&names->own);
    ARRAY_EACH (parent, names->inherited)
        perf_map_close(&parent->map);
    free(names->inherited.items);
    free(names->unsearched.items);
}

void map_names_add_site(struct map_names *names, struct code_site *site)
{
    site->map_position = perf_map_position(&names->own);
    *ARRAY_ADD(names->unsearched) = site;
}

static uint64_t frame_named(struct shm *shm, const char *name)
{
    return named_frame_key(shm, &(struct frame_name){NAMED_GENERATED, name, .file = ""});
}

static bool covers(const struct map_line *line, const site_list *list, size_t index)
{
    return index < list->count &&
           list->items[index]->address - frame_address(line->start) < line->size;
}

/* One reading of a map. */
struct reading {
    struct map_names *names;
    uint64_t position; /* at which it began */
    const struct inherited_map *parent;
    char **found; /* for each of the unsearched sites */
};

static void add_guess(struct shm *shm, struct code_site *site, const char *name)
{
    AUTO_FREE char *others = shared_frame_name(shm, site->frame);
    if (site->guess_count++ > MOST_GUESSES || strcmp(others, name) == 0)
        return;
    AUTO_FREE char *all =
        concat(others, " or ", site->guess_count > MOST_GUESSES ? "..." : name, NULL);
    site->frame = frame_named(shm, all);
}

/* Returns whether the site is still the current one. */
static bool take_new_line(const struct reading *reading, struct code_site *site, const char *name)
{
    struct shm *shm = reading->names->sites->shm;
    if (site->guess_count && site->guessed_at == reading->position) {
        add_guess(shm, site, name);
        return true;
    }
    if (site->frame && !site->is_tentative)
        return site->frame == frame_named(shm, name);
    site->frame = frame_named(shm, name);
    site->is_tentative = false;
    site->guess_count = 1;
    site->guessed_at = reading->position;
    return true;
}

static void visit_new_line(const struct map_line *line, void *argument)
{
    const struct reading *reading = argument;
    struct code_sites *sites = reading->names->sites;
    size_t index = site_list_search(&sites->current, frame_address(line->start));
    while (covers(line, &sites->current, index)) {
        struct code_site *site = sites->current.items[index];
        if (site->is_in_object || take_new_line(reading, site, line->name))
            index++;
        else
            sites_replace(sites, index);
    }
}

/* The child may write through the descriptor that it inherited, or the parent only at exit. */
static void visit_new_inherited_line(const struct map_line *line, void *argument)
{
    const struct code_sites *sites = argument;
    for (size_t index = site_list_search(&sites->current, frame_address(line->start));
         covers(line, &sites->current, index); index++) {
        struct code_site *site = sites->current.items[index];
        if (!site->frame && site->is_searched) {
            site->frame = frame_named(sites->shm, line->name);
            site->is_tentative = true;
        }
    }
}

/* An earlier line may cover these sites too, so whether the new one replaces them is not known yet.
 */
static void replace_unsearched(struct code_sites *sites)
{
    for (size_t index = sites->current.count; index--;) {
        const struct code_site *site = sites->current.items[index];
        if (site->guess_count && !site->is_searched)
            sites_replace(sites, index);
    }
}

void map_names_read_news(struct map_names *names, bool has_ended)
{
    struct reading reading = {names, perf_map_position(&names->own), NULL, NULL};
    perf_map_read_new(&names->own, has_ended, visit_new_line, &reading);
    if (names->unsearched.count && perf_map_position(&names->own) != reading.position)
        replace_unsearched(names->sites);
    ARRAY_EACH (parent, names->inherited)
        perf_map_read_new(&parent->map, has_ended, visit_new_inherited_line, names->sites);
}

static void visit_old_line(const struct map_line *line, void *argument)
{
    const struct reading *reading = argument;
    const struct inherited_map *parent = reading->parent;
    const site_list *list = &reading->names->unsearched;
    for (size_t index = site_list_search(list, frame_address(line->start));
         covers(line, list, index); index++) {
        struct code_site *site = list->items[index];
        bool is_earlier =
            line->position < (parent ? parent->position_at_start : site->map_position);
        bool is_certain = is_earlier && (!parent || parent->ended_before_fork);
        bool has_name = site->frame || reading->found[index];
        if (site->is_in_object ||
            !(is_certain || (is_earlier && !site->frame) || (parent && !has_name)))
            continue;
        reading->found[index] = reconcat(reading->found[index], line->name, NULL);
        site->is_tentative = !is_certain;
    }
}

static int compare_sites(const void *left, const void *right)
{
    return COMPARE((*(struct code_site *const *)left)->address,
                   (*(struct code_site *const *)right)->address);
}

void map_names_search(struct map_names *names, size_t sharers)
{
    site_list *list = &names->unsearched;
    if (!list->count)
        return;
    allowance_begin(&names->searching);
    ARRAY_SORT(*list, compare_sites);
    AUTO_FREE char **found = xcalloc(list->count, sizeof *found);
    for (size_t i = names->inherited.count; i--;) {
        const struct inherited_map *parent = &names->inherited.items[i];
        perf_map_read_again(&parent->map, visit_old_line,
                            &(struct reading){names, 0, parent, found});
    }
    perf_map_read_again(&names->own, visit_old_line, &(struct reading){names, 0, NULL, found});
    for (size_t i = 0; i < list->count; i++) {
        if (found[i])
            list->items[i]->frame = frame_named(names->sites->shm, found[i]);
        list->items[i]->is_searched = true;
        free(found[i]);
    }
    list->count = 0;
    allowance_end(&names->searching, sharers);
}
