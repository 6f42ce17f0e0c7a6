#include "launcher/accounting/devices/device_ledger.h"

#include "launcher/job/segment_reading.h"
#include "shm/named_frames.h"

/* An event that is incomplete for so long has lost its writer. */
enum { LONGEST_WRITE_NS = 1000 * NS_PER_MS };

typedef ARRAY(struct device_event) event_list;

struct device_ledger *device_ledger_new(struct watch *watch, struct epoch_log *log)
{
    if (!watch->segment->devices)
        return NULL;
    struct device_ledger *ledger = xcalloc(1, sizeof *ledger);
    ledger->watch = watch;
    ledger->cells = (struct device_cells){log, .busy_entry = watch->segment->entry_capacity};
    return ledger;
}

static void attach(struct device_ledger *ledger, int64_t now_ns)
{
    ledger->attached++;
    device_list_sweep(&ledger->list);
    if (ledger->has_started)
        return;
    ledger->has_started = true;
    epoch_log_read(ledger->cells.log, ledger->watch, now_ns);
    ledger->watch->segment->devices->wants_stays = true;
    idle_time_start(&ledger->cells, ledger->watch);
}

static uint32_t frame_of(struct device_ledger *ledger, const struct device_event *work)
{
    struct shm *shm = ledger->watch->segment->shm;
    enum device_work kind = MIN(work->work.kind, WORK_KERNEL);
    uint32_t offset = kind == WORK_KERNEL ? work->work.name : 0;
    if (offset >= SHM_NAME_BYTES)
        return MARKER_TABLE_FULL;
    uint32_t *frame = map_at(&ledger->kernel_frames, kind, offset);
    if (!*frame) {
        AUTO_FREE char *symbol = shared_name(shm, offset);
        const char *name = kind == WORK_KERNEL ? symbol : device_transfer_of(kind)->frame;
        *frame = named_frame_key(shm, &(struct frame_name){NAMED_GPU, name, .file = ""});
    }
    return *frame;
}

static void add_to_timeline(const struct device_ledger *ledger, const struct device_event *work,
                            const struct launch *launch, uint32_t index, uint32_t frame)
{
    struct device_stream *stream = &ledger->list.streams.items[index];
    stream->is_on_timeline |= tracer_add_device_work(
        ledger->watch->tracer,
        &(struct traced_work){stream_id(index), !stream->is_on_timeline, stream->pid,
                              stream->number, work->begin_ns, work->end_ns, frame, work->work.bytes,
                              launch->place.thread_id, launch->tid, launch->time_ns});
}

static void charge(struct device_ledger *ledger, const struct device_event *work)
{
    struct launch launch = launches_find(&ledger->launches, ledger->watch, work);
    ledger->known_ns = MAX(ledger->known_ns, work->end_ns);
    if (launch.is_paused)
        return;
    uint32_t stream = device_list_stream_of(&ledger->list, work), frame = frame_of(ledger, work);
    struct device_cell *cell = device_cells_find(
        &ledger->cells,
        (struct device_cell){launch.place.node, launch.place.region, stream, .frame = frame});
    cell->calls++;
    cell->bytes += work->work.bytes;
    device_cell_add_time(&ledger->cells, cell, work->end_ns - work->begin_ns, work->begin_ns,
                         work->end_ns);
    struct device *device = &ledger->list.devices.items[ledger->list.streams.items[stream].device];
    busy_time_add(&device->busy, work->begin_ns, work->end_ns);
    int64_t new_ns = busy_time_add(&ledger->busy, work->begin_ns, work->end_ns);
    ledger->unlogged_busy_ns =
        epoch_log_add_late(ledger->cells.log, ledger->cells.busy_entry,
                           ledger->unlogged_busy_ns + (double)new_ns, work->begin_ns, work->end_ns);
    add_to_timeline(ledger, work, &launch, stream, frame);
}

/* A device's clock is only fitted to the host's, and the program can scribble on the queue. */
static bool is_within_run(const struct device_ledger *ledger, const struct device_event *event,
                          int64_t now_ns)
{
    return event->begin_ns <= event->end_ns && event->end_ns < now_ns + NS_PER_SECOND &&
           event->begin_ns > ledger->cells.log->first_edge_ns - NS_PER_SECOND;
}

static void enter(struct device_ledger *ledger, const struct device_event *event, int64_t now_ns,
                  event_list *works)
{
    const struct segment *segment = ledger->watch->segment;
    switch (event->kind) {
    case DEVICE_ATTACH:
        attach(ledger, now_ns);
        break;
    case DEVICE_FOUND:
        device_list_add(&ledger->list, segment->shm, event);
        break;
    case DEVICE_LAUNCH:
        launches_add(&ledger->launches, event);
        break;
    case DEVICE_WORK:
        if (is_within_run(ledger, event, clock_ns(CLOCK_MONOTONIC)))
            *ARRAY_ADD(*works) = *event;
        else
            segment->devices->lost_records++;
        break;
    case DEVICE_MEMORY:
        device_list_change_memory(&ledger->list, event);
        break;
    case DEVICE_CAUGHT_UP:
        ledger->known_ns = MAX(ledger->known_ns, MIN(event->end_ns, now_ns));
        break;
    case DEVICE_DETACH:
        ledger->attached -= ledger->attached > 0;
        break;
    case DEVICE_HOST_STAY:
        if (!is_within_run(ledger, event, clock_ns(CLOCK_MONOTONIC)))
            break;
        idle_time_add_stay(&ledger->idle, event);
        backward_passes_note(&ledger->launches.passes, segment, event);
        break;
    default:
        break;
    }
}

static void take_events(struct device_ledger *ledger, int64_t now_ns, bool is_last,
                        event_list *works)
{
    struct shm_devices *queue = ledger->watch->segment->devices;
    uint64_t waiting = queue->claimed - ledger->taken;
    for (uint64_t left = MIN(waiting, DEVICE_QUEUE_EVENTS); left; left--) {
        const struct queued_device_event *next =
            &queue->events[ledger->taken % DEVICE_QUEUE_EVENTS];
        if (next->number == ledger->taken + 1) {
            struct device_event event = next->event;
            enter(ledger, &event, now_ns, works);
        } else if (is_last || (ledger->stuck_ns && now_ns - ledger->stuck_ns > LONGEST_WRITE_NS)) {
            queue->lost_records++;
        } else {
            ledger->stuck_ns = ledger->stuck_ns ? ledger->stuck_ns : now_ns;
            break;
        }
        ledger->stuck_ns = 0;
        ledger->taken++;
    }
    queue->taken = ledger->taken;
}

static int compare_begins(const void *left, const void *right)
{
    return COMPARE(((const struct device_event *)left)->begin_ns,
                   ((const struct device_event *)right)->begin_ns);
}

void device_ledger_drain(struct device_ledger *ledger, int64_t now_ns, bool is_last)
{
    if (!ledger)
        return;
    event_list works = {0};
    take_events(ledger, now_ns, is_last, &works);
    ARRAY_SORT(works, compare_begins);
    ARRAY_EACH (work, works)
        charge(ledger, work);
    if (ledger->has_started && !ledger->attached)
        ledger->known_ns = MAX(ledger->known_ns, now_ns);
    idle_time_judge(&ledger->idle, &ledger->cells, &ledger->busy,
                    works.count ? works.items[0].begin_ns : INT64_MAX, ledger->known_ns);
    busy_time_bound(&ledger->busy);
    ARRAY_EACH (device, ledger->list.devices)
        busy_time_bound(&device->busy);
    free(works.items);
}
