/* How a profile names the work of a GPU. docs/format.md has the rest. */
#pragma once

#include <stdbool.h>

#define DEVICE_GROUP_NAME "gpu"

/* A stream's cells have their time as METRIC_USER, and these two beside it. */
#define DEVICE_CALLS_NAME "device_calls"
#define DEVICE_BYTES_NAME "device_bytes"
/* The main thread's time during which none of the rank's devices had work. */
#define DEVICE_IDLE_NAME "device_idle"
/* Scalars. */
#define DEVICE_BUSY_NAME "device_busy"
#define DEVICE_MEMORY_NAME "device_memory_bytes"
#define LOST_DEVICE_RECORDS_NAME "lost_device_records"

#define DEVICES_FACT "devices"
/* How much of the run the devices were watched for. */
#define DEVICE_SECONDS_FACT "device_seconds"

/* The name of a kernel's frame is its symbol. These are the frames of all other work. */
#define DEVICE_TRANSFERS(X)                                                         \
    X(MEMSET, "[memset]", "memset", false)                                          \
    X(HOST_TO_DEVICE, "[copy to the device]", "host_to_device", false)              \
    X(PAGEABLE_TO_DEVICE, "[copy to the device, pageable]", "host_to_device", true) \
    X(DEVICE_TO_HOST, "[copy to the host]", "device_to_host", false)                \
    X(DEVICE_TO_PAGEABLE, "[copy to the host, pageable]", "device_to_host", true)   \
    X(DEVICE_TO_DEVICE, "[copy within the device]", "device_to_device", false)      \
    X(PEER_TO_PEER, "[copy between devices]", "peer_to_peer", false)                \
    X(HOST_TO_HOST, "[copy within the host]", "host_to_host", false)                \
    X(OTHER_COPY, "[copy]", "unknown", false)

#define DEVICE_WORK_KIND(name, ...) WORK_##name,
enum device_work { DEVICE_TRANSFERS(DEVICE_WORK_KIND) WORK_KERNEL };

struct device_transfer {
    const char *frame;
    const char *direction;
    bool is_pageable;
};

/* For any work but a kernel. */
static inline const struct device_transfer *device_transfer_of(enum device_work work)
{
#define DEVICE_TRANSFER_ROW(name, ...) {__VA_ARGS__},
    static const struct device_transfer transfers[] = {DEVICE_TRANSFERS(DEVICE_TRANSFER_ROW)};
    return &transfers[work];
}
