#include "reports/merge/rank_threads.h"

static bool is_selected(const struct selection *selection, const struct thread_identity *identity)
{
    const char *const names[] = {identity->name, identity->process_name, identity->program};
    bool is_wanted = !selection_filters_threads(selection) ||
                     rank_set_contains(&selection->threads, identity->number);
    TABLE_EACH (name, names)
        is_wanted = is_wanted || (*name && name_matches(&selection->thread_names, *name));
    return is_wanted;
}

static void add_thread_row(struct model *model, const struct profile_thread *thread,
                           const struct thread_identity *identity)
{
    struct catalog *catalog = &model->catalog;
    struct thread_row *row = thread_table_row(&model->threads, identity->number);
    row->lifetime += (double)thread->lifetime_ns / 1e9;
    if (identity->number == OTHER_THREADS)
        return;
    row->name = catalog_common_word(catalog, row->name, identity->name);
    row->process_name = catalog_common_word(catalog, row->process_name, identity->process_name);
    if (!row->process && identity->program)
        row->process = catalog_word(catalog, identity->program);
}

struct thread_use *rank_threads_begin(struct model *model, const struct profile *profile)
{
    AUTO_FREE struct thread_identity *identities = thread_identities_of(profile);
    struct thread_use *uses = xcalloc(profile->threads.count + 1, sizeof *uses);
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct profile_thread *thread = &profile->threads.items[i];
        uses[i] =
            (struct thread_use){identities[i], thread_class_of(thread),
                                .is_selected = is_selected(&model->selection, &identities[i])};
        model->threads.has_selected |= uses[i].is_selected && thread->lifetime_ns;
        add_thread_row(model, thread, &identities[i]);
    }
    return uses;
}

static enum pool_kind kind_of(const struct profile_thread *thread,
                              const struct thread_identity *identity)
{
    return thread->flags & THREAD_MAIN     ? POOL_MAIN_THREAD
           : thread->flags & THREAD_POOL   ? POOL_REST
           : identity->is_in_main_process  ? POOL_THREADS
           : thread->flags & THREAD_LEADER ? POOL_PROCESSES
                                           : POOL_PROCESS_THREADS;
}

/* Returns the number of its pool's row. */
static size_t add_to_pool(struct model *model, const struct profile_thread *thread,
                          const struct thread_use *use)
{
    struct catalog *catalog = &model->catalog;
    const struct thread_identity *identity = &use->identity;
    /* A first thread's name is its process's. A number in a program's name counts no workers. */
    const char *name = thread->flags & THREAD_LEADER ? NULL : identity->name;
    const char *process = identity->process_name
                              ? pool_pattern_of(catalog, identity->process_name)
                              : catalog_common_word(catalog, NULL, identity->program);
    struct pool *pool =
        pool_table_row(&model->pools, (struct pool_key){kind_of(thread, identity), process,
                                                        pool_pattern_of(catalog, name)});
    pool->process_name = catalog_common_word(catalog, pool->process_name, process_label(identity));
    pool->thread_name = catalog_common_word(catalog, pool->thread_name, name);
    pool->is_named |= name || (identity->process_name && !identity->is_in_main_process);
    pool->threads++;
    pool->waiting += use->selected_waiting;
    pool->busiest = MAX(pool->busiest, use->selected_cpu);
    pool->idlest = MIN(pool->idlest, use->selected_cpu);
    return pool - model->pools.rows.items;
}

void rank_pools_add(const struct rank_state *rank)
{
    struct model *model = rank->model;
    sparse_amounts cpu = {0};
    ARRAY_EACH (thread, rank->profile->threads) {
        const struct thread_use *use = &rank->uses[thread - rank->profile->threads.items];
        if (use->selected_cpu + use->selected_waiting <= 0)
            continue;
        size_t number = add_to_pool(model, thread, use);
        *SPARSE_TOUCH(cpu, number) += use->selected_cpu;
    }
    SPARSE_EACH (number, cpu)
        spread_add(&model->pools.rows.items[*number].cpu, &model->overview.ranks,
                   cpu.items[*number]);
    sparse_free(&cpu.raw);
}
