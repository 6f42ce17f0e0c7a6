#include "launcher/accounting/thread_names.h"

#include "base/map.h"
#include "shm/registry.h"

static uint64_t hash_of(const char *name)
{
    return hash_bytes(0, name, strnlen(name, KERNEL_NAME_BYTES));
}

void thread_names_copy(const struct watch *watch, struct profile *profile)
{
    /* Those of all of a process's programs, since a look can come just after an exec. */
    struct map given_at_exec = {0}, by_id = {0};
    ARRAY_EACH (entry, watch->threads) {
        const struct shm_thread *thread = &(*entry)->copy;
        *map_at(&given_at_exec, thread->pid, hash_of(thread->name.at_exec)) = true;
        *map_at(&by_id, 0, thread->id) = entry - watch->threads.items + 1;
    }
    ARRAY_EACH (listed, profile->threads) {
        uint32_t number = listed->flags & THREAD_POOL ? 0 : map_get(&by_id, 0, listed->order);
        const struct shm_thread_name *name =
            number ? &watch->threads.items[number - 1]->copy.name : NULL;
        if (name && name->text[0] &&
            (name->is_pythons || !map_get(&given_at_exec, listed->pid, hash_of(name->text))))
            listed->name = xstrndup(name->text, sizeof name->text);
    }
    map_free(&given_at_exec);
    map_free(&by_id);
}
