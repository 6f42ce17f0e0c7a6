#include "reports/model/device_table.h"

#include "base/words.h"

struct work_row *work_list_row(struct work_list *list, uint32_t function, uint32_t site)
{
    uint32_t *number = map_at(&list->numbers, function, site);
    return ARRAY_NUMBERED(list->rows, number, function, .site = site);
}

struct device_row *device_table_row(struct device_table *table, const struct device_row *like)
{
    uint64_t key = hash_text(hash_text(*like->id ? 0 : like->number, like->host), like->id);
    uint32_t *number = map_at(&table->device_numbers, like->user, key);
    return ARRAY_NUMBERED(table->devices, number, like->host, like->id, like->name, like->number,
                          .user = like->user);
}

enum device_work device_work_named(const char *name)
{
    enum device_work work = 0;
    while (work < WORK_KERNEL && strcmp(device_transfer_of(work)->frame, name) != 0)
        work++;
    return work;
}

enum device_work direction_of(enum device_work transfer)
{
    enum device_work first = 0;
    while (strcmp(device_transfer_of(first)->direction, device_transfer_of(transfer)->direction) !=
           0)
        first++;
    return first;
}

void device_table_free(struct device_table *table)
{
    struct work_list *const lists[] = {&table->kernels, &table->by_site};
    TABLE_EACH (list, lists) {
        free((*list)->rows.items);
        map_free(&(*list)->numbers);
    }
    free(table->devices.items);
    map_free(&table->device_numbers);
}
