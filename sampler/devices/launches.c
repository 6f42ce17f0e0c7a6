/* Passes what the library for GPUs reports on to the recorder. */
#include "sampler/devices/devices.h"
#include "shm/named_frames.h"

static void count_lost(uint64_t records)
{
    process.devices->lost_records += records;
}

static void post(struct device_event event)
{
    event.pid = process.pid;
    uint64_t number = device_queue_add(process.devices, &event);
    if (!number)
        count_lost(1);
    else if ((event.kind == DEVICE_ATTACH || number % DEVICE_EVENTS_PER_WAKE == 0) &&
             !sampler_is_withdrawn())
        process_wake_launcher();
}

static void launch(uint32_t correlation)
{
    if (sampler_is_withdrawn())
        return;
    const struct frame caller = ARCH_CALLER_FRAME();
    struct thread *thread = counting_thread();
    struct device_event event = {DEVICE_LAUNCH, .begin_ns = clock_ns(CLOCK_MONOTONIC)};
    event.launch.correlation = correlation;
    event.launch.is_paused =
        !recording_is_on(thread ? thread->slot->recording : process.shm->recording);
    if (thread) {
        event.launch.place = (struct host_place){
            thread->slot->id, call_path_of(thread, &caller, 0).node, thread_region(thread)};
        event.launch.tid = thread->slot->tid;
    }
    post(event);
}

static uint32_t keep_text(const char *text)
{
    return shared_text_add(process.shm, text);
}

static void notice(enum notice notice)
{
    process.shm->notices[notice] = true;
}

const struct device_bridge device_bridge = {devices_claim, launch,     post,
                                            keep_text,     count_lost, notice};
