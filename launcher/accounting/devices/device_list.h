/* The devices and streams of a rank. Each process numbers the devices in its own way. */
#pragma once

#include "base/map.h"
#include "launcher/accounting/devices/busy_time.h"
#include "launcher/job/segment.h"
#include "shm/device_queue.h"

struct device {
    char *id; /* "" if the driver did not say */
    char *name;
    unsigned number; /* in the first process that saw it */
    struct busy_time busy;
    int64_t live_bytes;
    int64_t peak_bytes;
};

struct device_stream {
    int32_t pid;
    uint32_t number;
    uint32_t device; /* an index */
    bool is_rest;    /* stands for all of that device that found no room */
    bool is_on_timeline;
};

/* All zeros to begin with. */
struct device_list {
    ARRAY(struct device) devices;
    ARRAY(struct device_use {
        int32_t pid;
        unsigned number;
        uint32_t device;
        int64_t live_bytes;
    })
    uses;
    ARRAY(struct device_stream) streams;
    struct map stream_numbers;
};

/* The id of a stream, in the profile and in the timeline, which no thread has. */
static inline uint32_t stream_id(size_t index)
{
    return (UINT32_C(1) << 31) + (uint32_t)index;
}

void device_list_add(struct device_list *list, const struct shm *shm,
                     const struct device_event *found);
void device_list_change_memory(struct device_list *list, const struct device_event *memory);
/* Takes the memory of processes that have ended off their devices. */
void device_list_sweep(struct device_list *list);
/* An index into `streams`. */
uint32_t device_list_stream_of(struct device_list *list, const struct device_event *work);
