#include "sampler/gpu/records.h"

#include <stdlib.h>

#include "base/table.h"
#include "sampler/gpu/cuda_libraries.h"

/* Small buffers come back soon, and a kill loses those that are out. */
enum { BUFFER_BYTES = 128 << 10, MOST_BUFFERS = 512, CLOCK_READINGS = 3 };

static const enum record_kind kinds[] = {RECORD_KERNEL, RECORD_COPY, RECORD_PEER_COPY,
                                         RECORD_MEMSET, RECORD_MEMORY};

static const struct device_bridge *bridge;
static atomic_int lent_buffers;
static _Atomic int64_t returned_ns;

/* CUPTI could be given another clock, but a tool that came after prun would keep that. An interrupt
 * between two readings puts one off, so the quickest counts. */
static int64_t offset_to_monotonic(void)
{
    int64_t offset = 0, quickest = INT64_MAX;
    for (int left = CLOCK_READINGS; left; left--) {
        uint64_t time = 0;
        int64_t before = clock_ns(CLOCK_MONOTONIC);
        cupti.GetTimestamp(&time);
        int64_t took = clock_ns(CLOCK_MONOTONIC) - before;
        offset = took < quickest ? before + took / 2 - (int64_t)time : offset;
        quickest = MIN(quickest, took);
    }
    return offset;
}

static void post_work(struct device_event event, uint64_t start, uint64_t end, int64_t offset)
{
    event.kind = DEVICE_WORK;
    event.begin_ns = (int64_t)start + offset;
    event.end_ns = (int64_t)end + offset;
    if (start && end >= start)
        bridge->post(event);
    else
        bridge->count_lost(1);
}

static void post_kernel(const struct kernel_record *kernel, int64_t offset)
{
    uint32_t name = bridge->keep_text(kernel->name ? kernel->name : "[unnamed kernel]");
    post_work(
        (struct device_event){.device = kernel->device,
                              .work = {kernel->correlation, WORK_KERNEL, kernel->stream, name, 0}},
        kernel->start, kernel->end, offset);
}

static enum device_work work_of(const struct transfer_record *transfer)
{
    if (transfer->kind == RECORD_MEMSET)
        return WORK_MEMSET;
    switch (transfer->copy_kind) {
    case COPY_HOST_TO_DEVICE:
    case COPY_HOST_TO_ARRAY:
        return transfer->source_kind == MEMORY_PAGEABLE ? WORK_PAGEABLE_TO_DEVICE
                                                        : WORK_HOST_TO_DEVICE;
    case COPY_DEVICE_TO_HOST:
    case COPY_ARRAY_TO_HOST:
        return transfer->target_kind == MEMORY_PAGEABLE ? WORK_DEVICE_TO_PAGEABLE
                                                        : WORK_DEVICE_TO_HOST;
    case COPY_ARRAY_TO_ARRAY:
    case COPY_ARRAY_TO_DEVICE:
    case COPY_DEVICE_TO_ARRAY:
    case COPY_DEVICE_TO_DEVICE:
        return WORK_DEVICE_TO_DEVICE;
    case COPY_HOST_TO_HOST:
        return WORK_HOST_TO_HOST;
    case COPY_PEER_TO_PEER:
        return WORK_PEER_TO_PEER;
    default:
        return WORK_OTHER_COPY;
    }
}

static void post_transfer(const struct transfer_record *transfer, int64_t offset)
{
    uint32_t correlation = transfer->kind == RECORD_PEER_COPY ? transfer->peer_copys_correlation
                                                              : transfer->correlation;
    post_work((struct device_event){.device = transfer->device,
                                    .work = {correlation, work_of(transfer), transfer->stream, 0,
                                             transfer->bytes}},
              transfer->start, transfer->end, offset);
}

static void post_memory(const struct memory_record *memory)
{
    bool is_on_device = memory->memory_kind == MEMORY_DEVICE ||
                        memory->memory_kind == MEMORY_ARRAY ||
                        memory->memory_kind == MEMORY_DEVICE_STATIC;
    int64_t sign = (memory->operation == MEMORY_ALLOCATED) - (memory->operation == MEMORY_RELEASED);
    if (is_on_device)
        bridge->post((struct device_event){DEVICE_MEMORY, memory->device,
                                           .memory_bytes = sign * (int64_t)memory->bytes});
}

/* Without a buffer, CUPTI drops records and counts them. */
static void lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = lent_buffers < MOST_BUFFERS ? malloc(BUFFER_BYTES) : NULL;
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
    lent_buffers += *buffer != NULL;
}

static void count_dropped(void *context, uint32_t stream)
{
    size_t dropped = 0;
    if (!cupti.ActivityGetNumDroppedRecords(context, stream, &dropped))
        bridge->count_lost(dropped);
}

static void take_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
    (void)size;
    int64_t offset = offset_to_monotonic();
    for (uint32_t *record = NULL; used && !cupti.ActivityGetNextRecord(buffer, used, &record);)
        if (*record == RECORD_KERNEL)
            post_kernel((const struct kernel_record *)record, offset);
        else if (*record == RECORD_COPY || *record == RECORD_PEER_COPY || *record == RECORD_MEMSET)
            post_transfer((const struct transfer_record *)record, offset);
        else if (*record == RECORD_MEMORY)
            post_memory((const struct memory_record *)record);
    count_dropped(context, stream);
    lent_buffers -= buffer != NULL;
    free(buffer);
    returned_ns = clock_ns(CLOCK_MONOTONIC);
}

static void disable_all(void)
{
    TABLE_EACH (kind, kinds)
        cupti.ActivityDisable(*kind);
}

bool records_start(const struct device_bridge *sampler)
{
    bridge = sampler;
    bool is_on = !cupti.ActivityRegisterCallbacks(lend_buffer, take_buffer);
    TABLE_EACH (kind, kinds)
        is_on = is_on && !cupti.ActivityEnable(*kind);
    if (!is_on)
        disable_all();
    return is_on;
}

static void post_caught_up(int64_t time_ns)
{
    bridge->post((struct device_event){DEVICE_CAUGHT_UP, .end_ns = time_ns});
}

void records_flush(void)
{
    int64_t before_ns = clock_ns(CLOCK_MONOTONIC);
    if (!cupti.ActivityFlushAll(0) && !lent_buffers)
        post_caught_up(before_ns);
}

void records_stop(void)
{
    int64_t before_ns = clock_ns(CLOCK_MONOTONIC);
    cupti.ActivityFlushAll(FLUSH_FORCED);
    disable_all();
    /* Another thread may have launched more, and the next tool must not get a buffer of prun's. */
    cupti.ActivityFlushAll(FLUSH_FORCED);
    count_dropped(NULL, 0);
    post_caught_up(before_ns);
}

int64_t records_returned_ns(void)
{
    return returned_ns;
}
