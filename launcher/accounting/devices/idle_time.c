#include "launcher/accounting/devices/idle_time.h"

#include "shm/tree.h"

enum { MOST_STAYS = 1 << 17 };

static struct device_cell *idle_cell(struct device_cells *cells, struct host_place place)
{
    return place.node ? device_cells_find(cells, (struct device_cell){place.node, place.region,
                                                                      .place = place.thread_id})
                      : NULL;
}

static struct host_place place_of_time_cell(const struct shm *shm, uint32_t index)
{
    uint64_t key = shm->entries[index].key;
    uint32_t node = shm->entries[index].parent;
    bool is_time = (key & CELL_KEY_FLAG) && cell_metric(key) < METRIC_FIRST_COUNTER &&
                   node < index && shm->entries[node].key != frame_key(0, MARKER_PAUSED);
    return (struct host_place){cell_thread_id(key), is_time ? node : 0, cell_region(key)};
}

void idle_time_start(struct device_cells *cells, const struct watch *watch)
{
    struct epoch_log *log = cells->log;
    struct map leaders = {0};
    ARRAY_EACH (thread, watch->threads)
        if (thread_is_leader(*thread))
            *map_at(&leaders, 0, (*thread)->copy.id) = 1;
    for (uint32_t epoch = 0; epoch < log->count; epoch++) {
        const growth_list *growths = &log->epochs[epoch].growths;
        int64_t edge_ns = epoch_log_edge(log, epoch);
        /* The cells' own growths join the list, behind those of the tree. */
        for (size_t i = 0; i < growths->count && growths->items[i].entry < cells->busy_entry; i++) {
            struct growth growth = growths->items[i];
            struct host_place place = place_of_time_cell(watch->segment->shm, growth.entry);
            struct device_cell *cell =
                map_get(&leaders, 0, place.thread_id) ? idle_cell(cells, place) : NULL;
            if (cell)
                device_cell_add_time(cells, cell, (int64_t)growth.amount, edge_ns, edge_ns + 1);
        }
    }
    map_free(&leaders);
}

void idle_time_add_stay(struct idle_time *idle, const struct device_event *stay)
{
    int64_t latest_ns = idle->stays.count ? idle->stays.items[idle->stays.count - 1].latest_ns : 0;
    if (stay->begin_ns < stay->end_ns)
        *ARRAY_ADD(idle->stays) =
            (struct judged_stay){stay->stay.place, stay->begin_ns, stay->end_ns,
                                 stay->stay.weight_ns, .latest_ns = MAX(latest_ns, stay->end_ns)};
}

static void judge(struct judged_stay *stay, struct device_cells *cells,
                  const struct busy_time *busy, int64_t known_ns)
{
    int64_t to_ns = MIN(stay->to_ns, known_ns);
    if (stay->from_ns < busy->forgotten_ns || to_ns <= stay->from_ns)
        return;
    int64_t free_ns = to_ns - stay->from_ns - busy_time_within(busy, stay->from_ns, to_ns);
    int64_t idle_ns = (int64_t)((double)stay->weight_ns * (double)free_ns /
                                (double)(stay->to_ns - stay->from_ns));
    struct device_cell *cell = idle_ns != stay->idle_ns ? idle_cell(cells, stay->place) : NULL;
    if (cell)
        device_cell_add_time(cells, cell, idle_ns - stay->idle_ns, stay->from_ns, to_ns);
    stay->idle_ns = idle_ns;
}

void idle_time_judge(struct idle_time *idle, struct device_cells *cells,
                     const struct busy_time *busy, int64_t changed_ns, int64_t known_ns)
{
    struct judged_stay *stays = idle->stays.items;
    int64_t since_ns = known_ns > idle->judged_ns ? MIN(changed_ns, idle->judged_ns) : changed_ns;
    for (size_t at = idle->stays.count;
         at-- && (at >= idle->judged_count || stays[at].latest_ns > since_ns);)
        judge(&stays[at], cells, busy, known_ns);
    if (idle->stays.count > MOST_STAYS)
        ARRAY_KEEP_LAST(idle->stays, MOST_STAYS / 2);
    idle->judged_count = idle->stays.count;
    idle->judged_ns = known_ns;
}
