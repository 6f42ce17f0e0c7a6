/* prun's use of CUPTI in one process, from the driver's start until the process ends or another
 * tool wants CUPTI. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/libraries.h"
#include "sampler/gpu/cuda_libraries.h"
#include "sampler/gpu/records.h"

/* Functions are chosen by name, since each release adds some. */
#define LAUNCHES                                    \
    "cuLaunch*,cuMemcpy*,cuMemset*,cuGraphLaunch*," \
    "cudaLaunch*,cudaMemcpy*,cudaMemset*,cudaGraphLaunch*,__cudaLaunch*"
#define WAITS "cu*Synchronize*"

enum {
    MOST_FUNCTIONS = 2048,
    FLUSH_INTERVAL_US = 250000,
    OVERDUE_NS = 500 * NS_PER_MS,
    LONGEST_WAIT_MS = 5000,
};

static const struct device_bridge *bridge;
static void *subscriber;
static pid_t attached_pid;
static atomic_bool is_attached;
static atomic_flag is_flushing = ATOMIC_FLAG_INIT;
static bool is_wait[DOMAIN_RESOURCE][MOST_FUNCTIONS];
/* prun's own calls pass the sampler's wrappers too. */
static _Thread_local bool calls_cupti;

static void flush(void)
{
    if (atomic_flag_test_and_set(&is_flushing))
        return;
    if (is_attached)
        records_flush();
    atomic_flag_clear(&is_flushing);
}

static void *keep_flushing(void *unused)
{
    prctl(PR_SET_NAME, "prun-gpu");
    while (is_attached) {
        usleep(FLUSH_INTERVAL_US);
        flush();
    }
    return unused;
}

/* A device that is nearly always busy has unfinished work at each flush. But it has none right
 * after the program has waited for it. */
static void flush_if_overdue(void)
{
    static _Atomic int64_t tried_ns;
    int64_t now = clock_ns(CLOCK_MONOTONIC);
    if (now - tried_ns < OVERDUE_NS || now - records_returned_ns() < OVERDUE_NS)
        return;
    tried_ns = now;
    flush();
}

static void post_device(int ordinal)
{
    char name[256] = "", id[33];
    uint8_t uuid[16];
    int device;
    if (driver.DeviceGet(&device, ordinal) || driver.DeviceGetUuid_v2(&uuid, device) ||
        driver.DeviceGetName(name, sizeof name, device))
        return;
    for (size_t i = 0; i < sizeof uuid; i++)
        snprintf(id + 2 * i, sizeof id - 2 * i, "%02x", uuid[i]);
    bridge->post((struct device_event){DEVICE_FOUND, ordinal,
                                       .found = {bridge->keep_text(name), bridge->keep_text(id)}});
}

/* The driver knows them only once it has started, and no work comes before a context. */
static void post_devices_once(void)
{
    static atomic_flag is_done = ATOMIC_FLAG_INIT;
    int count = 0;
    if (!atomic_flag_test_and_set(&is_done) && !driver.DeviceGetCount(&count))
        for (int ordinal = 0; ordinal < count; ordinal++)
            post_device(ordinal);
}

static void follow_call(void *unused, uint32_t domain, uint32_t id, const void *data)
{
    /* A call of the runtime's shares this with the driver's call that it makes. */
    static _Thread_local uint32_t last_correlation;
    const struct api_call *call = data;
    (void)unused;
    if (domain == DOMAIN_RESOURCE) {
        post_devices_once();
    } else if (domain > DOMAIN_RESOURCE || id >= MOST_FUNCTIONS) {
        return;
    } else if (is_wait[domain][id]) {
        if (call->site != AT_ENTRY)
            flush_if_overdue();
    } else if (call->site == AT_ENTRY && call->correlation != last_correlation) {
        last_correlation = call->correlation;
        bridge->launch(call->correlation);
    }
}

static void enable_callbacks(void)
{
    cupti.EnableCallback(true, subscriber, DOMAIN_RESOURCE, CONTEXT_CREATED);
    for (uint32_t domain = DOMAIN_DRIVER; domain <= DOMAIN_RUNTIME; domain++)
        for (uint32_t id = 1; id < MOST_FUNCTIONS; id++) {
            const char *name = NULL;
            if (cupti.GetCallbackName(domain, id, &name) || !name)
                continue;
            is_wait[domain][id] = library_is(name, WAITS);
            if (is_wait[domain][id] || library_is(name, LAUNCHES))
                cupti.EnableCallback(true, subscriber, domain, id);
        }
}

/* Returns whether this call has done it. A forked child has no CUDA of its own. */
static bool detach(void)
{
    if (getpid() != attached_pid)
        return false;
    bool has_turn = false;
    for (int left = LONGEST_WAIT_MS; left && !(has_turn = !atomic_flag_test_and_set(&is_flushing));
         left--)
        usleep(1000);
    bool detaches = has_turn && atomic_exchange(&is_attached, false);
    if (detaches) {
        calls_cupti = true;
        records_stop();
        cupti.Unsubscribe(subscriber);
        calls_cupti = false;
    }
    if (has_turn)
        atomic_flag_clear(&is_flushing);
    return detaches;
}

static void give_way(void)
{
    if (!calls_cupti && detach())
        bridge->notice(NOTICE_GPU_GIVEN_UP);
}

static void detach_at_exit(void)
{
    if (detach())
        bridge->post((struct device_event){.kind = DEVICE_DETACH});
}

/* The program's signals must go to its own threads. */
static void start_flushing(void)
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, keep_flushing, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool attach(enum notice *failure)
{
    *failure = NOTICE_GPU_TAKEN;
    if (!bridge->claim(give_way) || !cuda_libraries_load(failure))
        return false;
    int error = cupti.Subscribe(&subscriber, follow_call, NULL);
    *failure = error == ERROR_HAS_SUBSCRIBER ? NOTICE_GPU_TAKEN : NOTICE_CUPTI_REFUSES;
    if (error)
        return false;
    if (!records_start(bridge)) {
        cupti.Unsubscribe(subscriber);
        return false;
    }
    enable_callbacks();
    attached_pid = getpid();
    is_attached = true;
    bridge->post((struct device_event){.kind = DEVICE_ATTACH});
    /* Handlers run last in, first out, so this one comes before CUPTI's own. */
    atexit(detach_at_exit);
    start_flushing();
    return true;
}

/* It succeeds whatever happens, since the program is to go on. */
__attribute__((visibility("default"))) int InitializeInjection(void);
int InitializeInjection(void)
{
    enum notice failure;
    if (bridge || !(bridge = (const struct device_bridge *)getenv(DEVICE_BRIDGE_VARIABLE)))
        return 1;
    calls_cupti = true;
    if (!attach(&failure))
        bridge->notice(failure);
    calls_cupti = false;
    return 1;
}
