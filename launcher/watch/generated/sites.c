#include "launcher/watch/generated/sites.h"

#include "shm/generated_code.h"

static site_list replaced;

size_t site_list_search(const site_list *list, uint64_t address)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list->items[middle]->address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct code_site *sites_find(const struct code_sites *sites, uint64_t address)
{
    size_t index = site_list_search(&sites->current, address);
    return index < sites->current.count && sites->current.items[index]->address == address
               ? sites->current.items[index]
               : NULL;
}

struct code_site *sites_add(struct code_sites *sites, uint64_t address)
{
    site_list *list = &sites->current;
    size_t index = site_list_search(list, address);
    *ARRAY_ADD(*list) = NULL;
    memmove(&list->items[index + 1], &list->items[index],
            (list->count - 1 - index) * ITEM_SIZE(*list));
    struct code_site *site = list->items[index] = xcalloc(1, sizeof *site);
    site->address = address;
    return site;
}

void sites_replace(struct code_sites *sites, size_t index)
{
    site_list *list = &sites->current;
    struct code_site *site = list->items[index];
    ARRAY_EACH (entry, site->entries)
        sites->shm->entries[*entry].key = frame_key(REPLACED_CODE_MODULE, replaced.count);
    *ARRAY_ADD(replaced) = site;
    memmove(&list->items[index], &list->items[index + 1],
            (--list->count - index) * ITEM_SIZE(*list));
    atomic_fetch_add(&code_space_of(sites->shm, sites->module)->version, 1);
}

const struct code_site *replaced_site(uint64_t number)
{
    return number < replaced.count ? replaced.items[number] : NULL;
}
