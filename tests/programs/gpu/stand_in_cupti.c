/* Passes for libcupti.so.13. It has one subscriber, and keeps each buffer in which some work has
 * not ended. STAND_IN_VERSION sets its version, and STAND_IN_REFUSES makes it fail to start. */
#include <pthread.h>
#include <stdlib.h>

#include "stand_in.h"

enum { MOST_BUFFERS = 4096, MOST_IDS = 1024 };

union record {
    CUpti_ActivityKind kind;
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityMemcpy5 copy;
    CUpti_ActivityMemset4 memset;
    CUpti_ActivityMemory3 memory;
};

static struct buffer {
    union record *records;
    size_t size, count;
    uint64_t end; /* of its last work */
} buffers[MOST_BUFFERS];
static int buffer_count;
static size_t dropped;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static CUpti_CallbackFunc subscriber;
static char callback_is_on[CUPTI_CB_DOMAIN_SIZE][MOST_IDS], kind_is_on[MOST_IDS];
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;

static void on_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, CUpti_ApiCallbackSite site,
                    uint32_t correlation)
{
    CUpti_CallbackFunc callback = subscriber;
    if (callback && callback_is_on[domain][id])
        callback(NULL, domain, id, &(CUpti_CallbackData){site, .correlationId = correlation});
}

static union record record_of(const struct stand_in_work *work)
{
#define PLACE                                                                                   \
    .start = work->start, .end = work->end, .deviceId = work->device, .streamId = work->stream, \
    .correlationId = work->correlation
    uint8_t host =
        work->is_pageable ? CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE : CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
    uint8_t device = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    if (work->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        return (union record){.kernel = {work->kind, PLACE, .name = work->name}};
    if (work->kind == CUPTI_ACTIVITY_KIND_MEMSET)
        return (union record){.memset = {work->kind, PLACE, .bytes = work->bytes}};
    if (work->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        return (union record){
            .copy = {work->kind, work->direction,
                     work->direction == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD ? host : device,
                     work->direction == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH ? host : device, PLACE,
                     .bytes = work->bytes}};
    return (union record){
        .memory = {work->kind,
                   work->bytes > 0 ? CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION
                                   : CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE,
                   device, .bytes = llabs(work->bytes), .deviceId = work->device}};
}

static void return_buffers(int is_forced)
{
    int kept = 0;
    uint64_t now = stand_in_now();
    for (struct buffer *buffer = buffers; buffer < buffers + buffer_count; buffer++) {
        if (buffer->end > now && !is_forced) {
            buffers[kept++] = *buffer;
            continue;
        }
        /* All kinds of work have their times at one place. */
        for (union record *record = buffer->records; record < buffer->records + buffer->count;
             record++)
            if (record->kind != CUPTI_ACTIVITY_KIND_MEMORY2 && record->kernel.end > now)
                record->kernel.start = record->kernel.end = 0;
        complete(NULL, 0, (uint8_t *)buffer->records, buffer->size,
                 buffer->count * sizeof *buffer->records);
    }
    buffer_count = kept;
}

static struct buffer *buffer_with_room(void)
{
    struct buffer *last = buffer_count ? &buffers[buffer_count - 1] : NULL;
    if (last && (last->count + 1) * sizeof(union record) <= last->size)
        return last;
    return_buffers(0);
    uint8_t *data = NULL;
    size_t size = 0, most_records = 0;
    request(&data, &size, &most_records);
    if (!data)
        return NULL;
    buffers[buffer_count] = (struct buffer){(union record *)data, size};
    return &buffers[buffer_count++];
}

static void on_work(const struct stand_in_work *work)
{
    if (!kind_is_on[work->kind])
        return;
    pthread_mutex_lock(&lock);
    struct buffer *buffer = buffer_with_room();
    dropped += !buffer;
    if (buffer) {
        buffer->records[buffer->count++] = record_of(work);
        buffer->end = work->end > buffer->end ? work->end : buffer->end;
    }
    pthread_mutex_unlock(&lock);
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
    const char *given = getenv("STAND_IN_VERSION");
    *version = given ? strtoul(given, NULL, 10) : CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *time)
{
    *time = stand_in_now();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *data)
{
    if (subscriber)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    if (getenv("STAND_IN_REFUSES"))
        return CUPTI_ERROR_NOT_INITIALIZED;
    *handle = (CUpti_SubscriberHandle)&subscriber;
    subscriber = callback;
    stand_in_hooks = (struct stand_in_hooks){on_call, on_work};
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle)
{
    subscriber = NULL;
    memset(callback_is_on, 0, sizeof callback_is_on);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
#define NAMED(function) [CUPTI_DRIVER_TRACE_CBID_##function] = #function
    static const char *const names[MOST_IDS] = {NAMED(cuInit),          NAMED(cuLaunchKernel),
                                                NAMED(cuGraphLaunch),   NAMED(cuMemcpyHtoD_v2),
                                                NAMED(cuMemcpyDtoH_v2), NAMED(cuMemcpyDtoD_v2),
                                                NAMED(cuMemsetD8_v2),   NAMED(cuCtxSynchronize)};
    *name = domain == CUPTI_CB_DOMAIN_DRIVER_API && id < MOST_IDS ? names[id] : NULL;
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiEnableCallback(uint32_t is_on, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    callback_is_on[domain][id] = (char)is_on;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc new_request,
                                           CUpti_BuffersCallbackCompleteFunc new_complete)
{
    request = new_request;
    complete = new_complete;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    kind_is_on[kind] = 1;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    kind_is_on[kind] = 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
    pthread_mutex_lock(&lock);
    return_buffers((flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) != 0);
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(union record) : buffer;
    *record = (CUpti_Activity *)next;
    return next < buffer + used ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count)
{
    *count = dropped;
    dropped = 0;
    return CUPTI_SUCCESS;
}
