/* The part of the segment for -g gpu: one queue, from any thread of the rank to the recorder.
 * Runs in the signal handler: calls nothing. */
#pragma once

#include "format/device_work.h"
#include "shm/layout.h"

enum { DEVICE_QUEUE_EVENTS = 1 << 17, DEVICE_EVENTS_PER_WAKE = 1 << 13 };

enum device_event_kind {
    DEVICE_ATTACH,    /* a process has begun to watch its devices */
    DEVICE_FOUND,     /* it can use this one */
    DEVICE_LAUNCH,    /* a thread asks for work */
    DEVICE_WORK,      /* a device has done some */
    DEVICE_MEMORY,    /* the process holds more there, or less */
    DEVICE_CAUGHT_UP, /* it has reported all its work up to this time */
    DEVICE_DETACH,    /* it ends, and has reported all */
    DEVICE_HOST_STAY, /* where a process's first thread was meanwhile */
};

/* A place in the program. The node is 0 if the stack is not known. */
struct host_place {
    uint32_t thread_id;
    uint32_t node;
    uint32_t region;
};

/* Times are on CLOCK_MONOTONIC, and texts are offsets into the segment's names. */
struct device_event {
    uint16_t kind;
    uint16_t device; /* as its process numbers it */
    int32_t pid;
    int64_t begin_ns;
    int64_t end_ns;
    union {
        struct {
            uint32_t name;
            uint32_t id; /* the same in every process */
        } found;
        struct {
            uint32_t correlation;
            struct host_place place;
            int32_t tid;
            bool is_paused;
        } launch;
        struct {
            uint32_t correlation; /* its launch's */
            uint32_t kind;        /* an enum device_work */
            uint32_t stream;
            uint32_t name; /* a kernel's */
            uint64_t bytes;
        } work;
        int64_t memory_bytes;
        struct {
            struct host_place place;
            int64_t weight_ns; /* a sample's is far more than its length */
        } stay;
    };
};

struct shm_devices {
    _Atomic bool wants_stays;
    _Atomic uint64_t lost_records;
    _Alignas(64) _Atomic uint64_t claimed;
    _Alignas(64) _Atomic uint64_t taken;
    _Alignas(64) struct queued_device_event {
        _Atomic uint64_t number; /* from 1, once the event is complete */
        struct device_event event;
    } events[DEVICE_QUEUE_EVENTS];
};

/* Returns the event's number, or 0 if the queue is full. */
static inline uint64_t device_queue_add(struct shm_devices *queue, const struct device_event *event)
{
    uint64_t position = atomic_load(&queue->claimed);
    do {
        if ((int64_t)(position - atomic_load(&queue->taken)) >= DEVICE_QUEUE_EVENTS)
            return 0;
    } while (!atomic_compare_exchange_weak(&queue->claimed, &position, position + 1));
    struct queued_device_event *queued = &queue->events[position % DEVICE_QUEUE_EVENTS];
    queued->event = *event;
    atomic_store_explicit(&queued->number, position + 1, memory_order_release);
    return position + 1;
}

/* `queue` may be NULL. Returns as device_queue_add() does. */
static inline uint64_t device_queue_add_stay(struct shm_devices *queue,
                                             const struct shm_thread *slot, uint64_t site,
                                             int64_t until_ns, int64_t length_ns, int64_t weight_ns)
{
    if (!queue || !queue->wants_stays || slot->tid != slot->pid)
        return 0;
    return device_queue_add(
        queue, &(struct device_event){DEVICE_HOST_STAY, .begin_ns = until_ns - length_ns,
                                      .end_ns = until_ns,
                                      .stay = {{slot->id, (uint32_t)site, site >> 32}, weight_ns}});
}
