#include "launcher/watch/generated/generated_code.h"

#include "base/proc.h"
#include "launcher/job/segment_reading.h"
#include "launcher/watch/generated/jit_objects.h"
#include "launcher/watch/generated/map_names.h"
#include "shm/generated_code.h"

typedef ARRAY(uint32_t) entry_list;

struct jit_process {
    uint32_t image;
    bool has_begun;
    bool has_ended;
    entry_list arrivals; /* entries of the tree that have no site yet */
    struct code_sites sites;
    struct map_names maps;
    struct jit_objects objects;
};

static struct {
    const struct segment *segment;
    struct jit_process *processes[SHM_MAX_CODE_SPACES];
    size_t running;
    uint32_t entries_seen;
    entry_list blank_entries; /* that had no key yet when they were seen */
    const char *map_problem;
} rank;

void generated_code_start(const struct segment *segment)
{
    memset(&rank, 0, sizeof rank);
    rank.segment = segment;
}

static uint32_t space_count(void)
{
    return rank.segment
               ? MIN(atomic_load(&rank.segment->shm->generated.space_count), SHM_MAX_CODE_SPACES)
               : 0;
}

/* NULL unless that is a space which has been filled in. */
static struct jit_process *process_of(uint32_t module)
{
    const struct shm_code_space *space = code_space_of(rank.segment->shm, module);
    if (!space)
        return NULL;
    struct jit_process **process = &rank.processes[module - FIRST_SPACE_MODULE];
    if (!*process && space->image) {
        *process = xcalloc(1, sizeof **process);
        (*process)->image = space->image;
        (*process)->sites = (struct code_sites){.shm = rank.segment->shm, .module = module};
    }
    return *process;
}

static void sort_entry(uint32_t index)
{
    uint64_t key = ((const volatile struct shm_entry *)rank.segment->shm->entries)[index].key;
    struct jit_process *process = process_of(frame_module(key));
    if (!key)
        *ARRAY_ADD(rank.blank_entries) = index;
    else if (process && !process->has_ended)
        *ARRAY_ADD(process->arrivals) = index;
}

static void sort_new_entries(void)
{
    entry_list blank = rank.blank_entries;
    rank.blank_entries = (entry_list){0};
    ARRAY_EACH (index, blank)
        sort_entry(*index);
    free(blank.items);
    for (uint32_t count = shared_entry_count(rank.segment); rank.entries_seen + 1 < count;)
        sort_entry(++rank.entries_seen);
}

static void give_sites(struct jit_process *process, uint32_t end_entry)
{
    size_t kept = 0;
    ARRAY_EACH (entry, process->arrivals) {
        if (*entry >= end_entry) {
            process->arrivals.items[kept++] = *entry;
            continue;
        }
        uint64_t address = frame_address(rank.segment->shm->entries[*entry].key);
        struct code_site *site = sites_find(&process->sites, address);
        if (!site) {
            site = sites_add(&process->sites, address);
            if (!jit_objects_add_site(&process->objects, site))
                map_names_add_site(&process->maps, site);
        }
        *ARRAY_ADD(site->entries) = *entry;
    }
    process->arrivals.count = kept;
}

/* The oldest of the threads that the process still has, or NULL. */
static const struct shm_thread *first_thread(const struct jit_process *process)
{
    const struct shm *shm = rank.segment->shm;
    const struct shm_thread *first = NULL;
    for (uint32_t i = 0; i < MIN(shm->slots_used, SHM_MAX_THREADS); i++)
        if (shm->slot_states[i] != SLOT_FREE && shm->threads[i].image == process->image &&
            (!first || shm->threads[i].id < first->id))
            first = &shm->threads[i];
    return first;
}

static void begin(struct jit_process *process, const struct shm_code_space *space)
{
    int64_t start_ns = space->start_ns ? space->start_ns : process_start_ns(space->pid);
    /* One without a sampler that has ended already was sampled in its last moments only. */
    map_names_start(&process->maps, &process->sites, space->pid,
                    start_ns ? start_ns : clock_ns(CLOCK_MONOTONIC) - NS_PER_SECOND);
    process->objects = (struct jit_objects){.sites = &process->sites, .has_unknown_code = true};
    process->has_begun = true;
    rank.running++;
}

static void end(struct jit_process *process)
{
    map_names_end(&process->maps);
    jit_objects_end(&process->objects);
    process->has_ended = true;
    rank.running--;
}

/* The sites from before the news are named from what was known then. */
static void visit_process(struct jit_process *process, enum generated_visit reason)
{
    struct shm_code_space *space = code_space_of(rank.segment->shm, process->sites.module);
    const struct shm_thread *thread = first_thread(process);
    bool is_over = reason == VISIT_AT_END || !thread;
    if (!process->has_begun)
        begin(process, space);
    uint32_t first_after_news = atomic_exchange(&space->first_entry_after_news, 0);
    bool was_sampled = atomic_exchange(&space->was_sampled, false);
    sort_new_entries();
    give_sites(process, first_after_news ? first_after_news : UINT32_MAX);
    if (thread && (was_sampled || first_after_news || process->objects.has_unknown_code))
        jit_objects_read_news(&process->objects, thread->tid, rank.running);
    /* The file may be about to be written anew. */
    if (allowance_is_due(&process->maps.searching))
        map_names_search(&process->maps, rank.running);
    map_names_read_news(&process->maps, is_over);
    give_sites(process, UINT32_MAX);
    if (is_over || reason == VISIT_TO_SAVE || allowance_is_due(&process->maps.searching))
        map_names_search(&process->maps, rank.running);
    if (process->maps.own.problem)
        rank.map_problem = process->maps.own.problem;
    if (is_over)
        end(process);
}

void generated_code_visit(enum generated_visit reason)
{
    for (uint32_t i = 0, count = space_count(); i < count; i++) {
        struct jit_process *process = process_of(FIRST_SPACE_MODULE + i);
        if (process && !process->has_ended &&
            (reason != VISIT_ON_NEWS ||
             rank.segment->shm->generated.spaces[i].first_entry_after_news))
            visit_process(process, reason);
    }
}

void generated_code_catch_up(uint32_t module)
{
    struct jit_process *process = rank.segment ? process_of(module) : NULL;
    if (!process || process->has_ended)
        return;
    code_space_of(rank.segment->shm, module)->was_sampled = true;
    visit_process(process, VISIT_ON_NEWS);
}

uint64_t generated_code_frame(uint64_t key)
{
    const struct jit_process *process = rank.segment ? process_of(frame_module(key)) : NULL;
    const struct code_site *site = frame_module(key) == REPLACED_CODE_MODULE
                                       ? replaced_site(frame_address(key))
                                   : process ? sites_find(&process->sites, frame_address(key))
                                             : NULL;
    return site && site->frame ? site->frame : frame_key(0, MARKER_GENERATED_CODE);
}

const char *generated_code_map_problem(void)
{
    return rank.map_problem;
}
