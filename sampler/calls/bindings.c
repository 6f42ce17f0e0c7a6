#include "sampler/calls/bindings.h"

#include <string.h>

#include "sampler/calls/binding_entries.h"

enum { CHAINS = 1024 };

_Static_assert(sizeof(struct wrapped_call) <= WRAPPED_CALL_BYTES, "the entries make room for it");

static struct binding bindings[BINDING_COUNT];
static unsigned count;
/* By a hash of the original. A link is 1 + the binding's number. */
static uint16_t chains[CHAINS];

long binding_enter(struct wrapped_call *call, unsigned number, uintptr_t return_address,
                   uintptr_t sp, uintptr_t fp)
{
    call->caller = (struct frame){arch_plain_return_address(return_address) - 1, sp, fp, true};
    call->binding = &bindings[number];
    return call->binding->wrapper(call);
}

static uint16_t *chain_of(const void *original)
{
    return &chains[((uintptr_t)original * UINT64_C(0x9e3779b97f4a7c15) >> 40) % CHAINS];
}

static unsigned free_number(void)
{
    if (count < BINDING_COUNT)
        return count++;
    static unsigned cursor;
    for (unsigned left = BINDING_COUNT; left; left--)
        if (!bindings[cursor = (cursor + 1) % BINDING_COUNT].definer)
            return cursor;
    return BINDING_COUNT;
}

void *bindings_add(const struct binding *binding)
{
    unsigned number = free_number();
    if (number == BINDING_COUNT)
        return NULL;
    uint16_t *chain = chain_of(binding->original);
    bindings[number] = *binding;
    bindings[number].next_in_chain = *chain;
    *chain = number + 1;
    return (void *)arch_binding_entries[number];
}

bool bindings_hold_entry(const void *address)
{
    return (uintptr_t)address - (uintptr_t)arch_binding_entries < sizeof arch_binding_entries;
}

unsigned bindings_count(void)
{
    return count;
}

const struct binding *bindings_at(unsigned number)
{
    return &bindings[number];
}

void *bindings_entry_for(const void *original, const char *symbol)
{
    for (unsigned link = *chain_of(original); link; link = bindings[link - 1].next_in_chain)
        if (bindings[link - 1].original == original &&
            strcmp(bindings[link - 1].function->symbol, symbol) == 0)
            return (void *)arch_binding_entries[link - 1];
    return NULL;
}

void bindings_release(const struct link_map *definer)
{
    for (unsigned number = 0; number < count; number++) {
        struct binding *binding = &bindings[number];
        if (binding->definer != definer)
            continue;
        uint16_t *link = chain_of(binding->original);
        while (*link != number + 1)
            link = &bindings[*link - 1].next_in_chain;
        *link = binding->next_in_chain;
        binding->definer = NULL;
    }
}
