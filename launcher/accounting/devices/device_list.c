#include "launcher/accounting/devices/device_list.h"

#include "launcher/job/segment_reading.h"

enum { MOST_DEVICES = 256, MOST_USES = 4096, MOST_STREAMS = 256 };

/* Takes both texts over. Devices without an id are told apart by their numbers. */
static uint32_t device_like(struct device_list *list, char *id, char *name, unsigned number)
{
    ARRAY_EACH (device, list->devices)
        if ((strcmp(device->id, id) == 0 && (*id || device->number == number)) ||
            device - list->devices.items == MOST_DEVICES - 1) {
            free(id);
            free(name);
            return device - list->devices.items;
        }
    *ARRAY_ADD(list->devices) = (struct device){id, name, .number = number};
    return list->devices.count - 1;
}

static void end_use(struct device_list *list, struct device_use *use)
{
    list->devices.items[use->device].live_bytes -= use->live_bytes;
    *use = list->uses.items[--list->uses.count];
}

static struct device_use *find_use(const struct device_list *list, const struct device_event *event)
{
    ARRAY_EACH (use, list->uses)
        if (use->pid == event->pid && use->number == event->device)
            return use;
    return NULL;
}

static struct device_use *add_use(struct device_list *list, const struct device_event *event,
                                  char *id, char *name)
{
    if (list->uses.count == MOST_USES)
        end_use(list, list->uses.items);
    uint32_t device = device_like(list, id, name, event->device);
    struct device_use *use = ARRAY_ADD(list->uses);
    *use = (struct device_use){event->pid, event->device, .device = device};
    return use;
}

static struct device_use *use_of(struct device_list *list, const struct device_event *event)
{
    struct device_use *use = find_use(list, event);
    return use ? use : add_use(list, event, xstrdup(""), xstrdup(""));
}

void device_list_add(struct device_list *list, const struct shm *shm,
                     const struct device_event *found)
{
    /* After an exec, the same process starts again. */
    struct device_use *earlier = find_use(list, found);
    if (earlier)
        end_use(list, earlier);
    add_use(list, found, shared_name(shm, found->found.id), shared_name(shm, found->found.name));
}

void device_list_change_memory(struct device_list *list, const struct device_event *memory)
{
    struct device_use *use = use_of(list, memory);
    struct device *device = &list->devices.items[use->device];
    use->live_bytes += memory->memory_bytes;
    device->live_bytes += memory->memory_bytes;
    device->peak_bytes = MAX(device->peak_bytes, device->live_bytes);
}

void device_list_sweep(struct device_list *list)
{
    for (size_t at = list->uses.count; at--;)
        if (kill(list->uses.items[at].pid, 0) != 0 && errno == ESRCH)
            end_use(list, &list->uses.items[at]);
}

uint32_t device_list_stream_of(struct device_list *list, const struct device_event *work)
{
    uint64_t key = (uint64_t)work->device << 32 | work->work.stream;
    uint32_t known = map_get(&list->stream_numbers, work->pid, key);
    if (known)
        return known - 1;
    uint32_t device = use_of(list, work)->device;
    bool is_rest = list->streams.count >= MOST_STREAMS;
    uint32_t *number = is_rest ? map_at(&list->stream_numbers, 0, device)
                               : map_at(&list->stream_numbers, work->pid, key);
    (void)ARRAY_NUMBERED(list->streams, number, work->pid, is_rest ? 0 : work->work.stream, device,
                         .is_rest = is_rest);
    return *number - 1;
}
