#include "launcher/watch/main_thread.h"

#include "base/map.h"

/* Forking and exiting alone can take this much CPU time. */
enum { IDLE_FORK_MS = 20, MPI_FLAGS = SLOT_LOADED_MPI | SLOT_STARTED_MPI };

/* One program's life in a process. */
struct candidate {
    struct watched_thread *leader;
    struct candidate *parent; /* or NULL */
    uint32_t flags;           /* of any of its threads */
    uint64_t own_ms;
    uint64_t descendants_ms;
    uint64_t workers_ms; /* the part of that which counts as its own */
};

typedef ARRAY(struct candidate) candidate_list;

static int compare_starts(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return COMPARE(a->leader->copy.start_ns, b->leader->copy.start_ns);
}

/* Parents come before their children. */
static candidate_list list_candidates(const struct watch *watch)
{
    candidate_list candidates = {0};
    ARRAY_EACH (thread, watch->threads)
        if (thread_is_leader(*thread))
            ARRAY_ADD(candidates)->leader = *thread;
    ARRAY_SORT(candidates, compare_starts);
    struct map by_pid = {0}, by_image = {0};
    ARRAY_EACH (candidate, candidates) {
        const struct watched_thread *leader = candidate->leader;
        uint32_t parent = map_get(&by_pid, 0, leader->identity.parent);
        candidate->parent = parent ? &candidates.items[parent - 1] : NULL;
        *map_at(&by_pid, 0, leader->copy.pid) = *map_at(&by_image, 0, leader->copy.image) =
            candidate - candidates.items + 1;
    }
    for (size_t i = 0; candidates.count > 1 && i < watch->threads.count; i++) {
        const struct watched_thread *thread = watch->threads.items[i];
        uint32_t number = map_get(&by_image, 0, thread->copy.image);
        if (!number)
            continue;
        candidates.items[number - 1].own_ms += thread_cpu_ns(thread) / NS_PER_MS;
        candidates.items[number - 1].flags |= thread_latest(thread)->flags;
    }
    map_free(&by_pid);
    map_free(&by_image);
    return candidates;
}

static int64_t end_of(const struct watched_thread *leader, int64_t now_ns)
{
    return leader->slot && !leader->waits.is_gone ? now_ns
                                                  : MAX(leader->end_ns, leader->waits.alive_ns);
}

/* A daemon is forked as well, but its parent soon leaves it. */
static bool works_for_parent(const struct candidate *child, int64_t now_ns)
{
    int64_t start_ns = child->leader->copy.start_ns;
    return (child->flags & SLOT_WORKER) && end_of(child->parent->leader, now_ns) - start_ns >=
                                               (end_of(child->leader, now_ns) - start_ns) / 2;
}

static void credit_parents(const candidate_list *candidates)
{
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    for (size_t i = candidates->count; i--;) {
        const struct candidate *child = &candidates->items[i];
        if (!child->parent)
            continue;
        uint64_t family_ms = child->own_ms + child->descendants_ms;
        child->parent->descendants_ms += family_ms;
        /* The one more puts the parent first even if it has used no time itself. */
        child->parent->workers_ms += works_for_parent(child, now_ns) ? family_ms + 1 : 0;
    }
}

static uint64_t score_of(const struct candidate *candidate)
{
    uint64_t cpu_ms = MIN(candidate->own_ms + candidate->workers_ms, UINT32_MAX);
    bool is_idle_fork = (candidate->flags & SLOT_FORKED) && cpu_ms < IDLE_FORK_MS;
    return (uint64_t)(candidate->flags & MPI_FLAGS) << 33 | (is_idle_fork ? 0 : cpu_ms + 1);
}

struct watched_thread *watch_main_thread(const struct watch *watch)
{
    candidate_list candidates = list_candidates(watch);
    credit_parents(&candidates);
    struct watched_thread *best = NULL;
    uint64_t best_score = 0;
    ARRAY_EACH (candidate, candidates) {
        struct watched_thread *leader = candidate->leader;
        uint64_t score = score_of(candidate);
        /* Among idle ones, a wrapper comes before what it wraps. */
        if (!leader->got_sampler &&
            (!best || score > best_score ||
             (score == best_score && leader->copy.image > best->copy.image))) {
            best = leader;
            best_score = score;
        }
    }
    free(candidates.items);
    return best;
}
