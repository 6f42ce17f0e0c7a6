/* The part of CUPTI's binary interface that prun uses, so that it builds without CUDA. CUDA 12 and
 * 13 only add to the end of these records. tests/programs/gpu/layout.c holds this against NVIDIA's
 * headers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { OLDEST_CUDA = 12, NEWEST_CUDA = 13 };
/* Versions are counted up to CUDA 12.9, and are 130000 and so on from there. CUDA 12.1 still gives
 * the number of 11.8. */
enum { OLDEST_CUPTI = 18, FIRST_UNKNOWN_CUPTI = (NEWEST_CUDA + 1) * 10000 };

enum { ERROR_HAS_SUBSCRIBER = 39, FLUSH_FORCED = 1 };
enum { DOMAIN_DRIVER = 1, DOMAIN_RUNTIME, DOMAIN_RESOURCE, CONTEXT_CREATED = 1, AT_ENTRY = 0 };

enum record_kind {
    RECORD_COPY = 1,
    RECORD_MEMSET = 2,
    RECORD_KERNEL = 10, /* the kind that lets kernels run side by side */
    RECORD_PEER_COPY = 22,
    RECORD_MEMORY = 49,
};

enum copy_kind {
    COPY_HOST_TO_DEVICE = 1,
    COPY_DEVICE_TO_HOST,
    COPY_HOST_TO_ARRAY,
    COPY_ARRAY_TO_HOST,
    COPY_ARRAY_TO_ARRAY,
    COPY_ARRAY_TO_DEVICE,
    COPY_DEVICE_TO_ARRAY,
    COPY_DEVICE_TO_DEVICE,
    COPY_HOST_TO_HOST,
    COPY_PEER_TO_PEER,
};

enum { MEMORY_PAGEABLE = 1, MEMORY_DEVICE = 3, MEMORY_ARRAY = 4, MEMORY_DEVICE_STATIC = 6 };
enum { MEMORY_ALLOCATED = 1, MEMORY_RELEASED };

struct kernel_record {
    uint32_t kind, unused_settings[3];
    uint64_t start, end, unused_time;
    uint32_t device, unused_context, stream, unused_sizes[10], correlation;
    uint64_t unused_grid;
    const char *name;
};

/* A memset has its value in place of the four bytes. */
struct transfer_record {
    uint32_t kind;
    uint8_t copy_kind, source_kind, target_kind, unused_flags;
    uint64_t bytes, start, end;
    uint32_t device, unused_context, stream, correlation;
    uint32_t unused_peers[3], peer_copys_correlation;
};

struct memory_record {
    uint32_t kind, operation, memory_kind, unused_correlation;
    uint64_t unused_address, bytes, unused_time, unused_pc;
    uint32_t unused_pid, device;
};

struct api_call {
    uint32_t site;
    const void *unused_pointers[5];
    uint32_t unused_context;
    uint64_t *unused_data;
    uint32_t correlation;
};

typedef void api_callback(void *unused, uint32_t domain, uint32_t id, const void *data);
typedef void buffer_request(uint8_t **buffer, size_t *size, size_t *most_records);
typedef void buffer_return(void *context, uint32_t stream, uint8_t *buffer, size_t size,
                           size_t used);

/* Each returns 0 or an error's number. */
/* clang-format off */
#define CUPTI_FUNCTIONS(X) \
    X(GetVersion, uint32_t *version) \
    X(GetTimestamp, uint64_t *time) \
    X(Subscribe, void **subscriber, api_callback *callback, void *unused) \
    X(Unsubscribe, void *subscriber) \
    X(GetCallbackName, uint32_t domain, uint32_t id, const char **name) \
    X(EnableCallback, uint32_t is_on, void *subscriber, uint32_t domain, uint32_t id) \
    X(ActivityRegisterCallbacks, buffer_request *request, buffer_return *give_back) \
    X(ActivityEnable, uint32_t kind) \
    X(ActivityDisable, uint32_t kind) \
    X(ActivityFlushAll, uint32_t flags) \
    X(ActivityGetNextRecord, uint8_t *buffer, size_t used, uint32_t **record) \
    X(ActivityGetNumDroppedRecords, void *context, uint32_t stream, size_t *count)

#define DRIVER_FUNCTIONS(X) \
    X(DriverGetVersion, int *version) \
    X(DeviceGetCount, int *count) \
    X(DeviceGet, int *device, int ordinal) \
    X(DeviceGetName, char *name, int size, int device) \
    X(DeviceGetUuid_v2, uint8_t (*uuid)[16], int device)
/* clang-format on */
