#include "launcher/accounting/devices/device_cells.h"

static uint32_t *number_of(struct device_cells *cells, const struct device_cell *like, bool may_add)
{
    uint64_t place = (uint64_t)like->place << 32 | like->frame;
    uint32_t site = map_get(&cells->site_numbers, like->region, like->node);
    if (!may_add && !(site && map_get(&cells->numbers, site, place)))
        return NULL;
    if (!site) {
        site = cells->site_numbers.count + 1;
        *map_at(&cells->site_numbers, like->region, like->node) = site;
    }
    return map_at(&cells->numbers, site, place);
}

struct device_cell *device_cells_find(struct device_cells *cells, struct device_cell like)
{
    uint32_t *number = number_of(cells, &like, cells->list.count < MOST_DEVICE_CELLS);
    if (!number && like.frame) {
        like = (struct device_cell){.place = like.place, .frame = MARKER_TABLE_FULL};
        number = number_of(cells, &like, true);
    }
    return number ? ARRAY_NUMBERED(cells->list, number, like.node, like.region, like.place,
                                   .frame = like.frame)
                  : NULL;
}

void device_cell_add_time(struct device_cells *cells, struct device_cell *cell, int64_t ns,
                          int64_t from_ns, int64_t to_ns)
{
    cell->ns += ns;
    cell->unlogged_ns = epoch_log_add_late(cells->log, device_cell_entry(cells, cell),
                                           cell->unlogged_ns + (double)ns, from_ns, to_ns);
}
