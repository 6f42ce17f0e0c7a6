#include "reports/model/thread_identity.h"

#include "reports/model/thread_table.h"

static int compare_start(const void *left, const void *right)
{
    const struct profile_thread *a = *(const struct profile_thread *const *)left;
    const struct profile_thread *b = *(const struct profile_thread *const *)right;
    return COMPARE(a->order, b->order);
}

struct thread_identity *thread_identities_of(const struct profile *profile)
{
    const struct profile_thread *threads = profile->threads.items, *main = NULL;
    struct thread_identity *identities = xcalloc(profile->threads.count + 1, sizeof *identities);
    ARRAY(const struct profile_thread *) sorted = {0};
    ARRAY_EACH (thread, profile->threads) {
        *ARRAY_ADD(sorted) = thread;
        main = thread->flags & THREAD_MAIN ? thread : main;
    }
    ARRAY_SORT(sorted, compare_start);
    /* After an exec, the same id has a new first thread. */
    struct map leaders = {0};
    uint32_t last = 0;
    ARRAY_EACH (entry, sorted) {
        const struct profile_thread *thread = *entry;
        uint32_t *known = map_at(&leaders, thread->flags & THREAD_POOL, thread->pid);
        if (!*known || (thread->flags & (THREAD_LEADER | THREAD_MAIN)))
            *known = thread - threads + 1;
        const struct profile_thread *leader = &threads[*known - 1];
        last += !(thread->flags & (THREAD_MAIN | THREAD_POOL));
        identities[thread - threads] = (struct thread_identity){
            thread->name,
            thread->program ? file_name(profile->modules.items[thread->program - 1].path) : NULL,
            leader->flags & THREAD_LEADER ? leader->name : NULL,
            leader,
            leader == main,
            .number = thread->flags & THREAD_MAIN   ? 0
                      : thread->flags & THREAD_POOL ? OTHER_THREADS
                                                    : MIN(last, OTHER_THREADS)};
    }
    map_free(&leaders);
    free(sorted.items);
    return identities;
}
