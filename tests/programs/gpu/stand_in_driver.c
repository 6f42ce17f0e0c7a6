/* Passes for libcuda.so.1 with two devices. A kernel takes the nanoseconds that its argument says,
 * and work on one stream queues up. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "stand_in.h"

enum { DEVICES = 2, LAUNCH_NS = 5000, SPINNING_NS = 2000000, BYTES_PER_NS = 10, MOST_NODES = 16 };

struct CUstream_st {
    uint32_t number;
    uint64_t free_ns;
    struct CUgraph_st *capture;
};

struct CUgraph_st {
    int count;
    struct stand_in_work nodes[MOST_NODES];
};

struct stand_in_hooks stand_in_hooks;

static struct CUstream_st default_streams[DEVICES] = {{7}, {17}};
static _Thread_local uintptr_t device;
static _Atomic uint32_t correlations;
static _Atomic uint64_t all_free_ns;
static void *pinned;

uint64_t stand_in_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void wait_until(uint64_t time_ns)
{
    const struct timespec until = {(time_t)(time_ns / 1000000000), (long)(time_ns % 1000000000)};
    while (stand_in_now() < time_ns)
        if (stand_in_now() + SPINNING_NS < time_ns)
            clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &until, NULL);
}

static void tell(CUpti_CallbackId id, CUpti_ApiCallbackSite site, uint32_t correlation)
{
    if (stand_in_hooks.call)
        stand_in_hooks.call(CUPTI_CB_DOMAIN_DRIVER_API, id, site, correlation);
}

static void run(struct stand_in_work work, CUstream stream, uint32_t correlation)
{
    if (stream->capture) {
        stream->capture->nodes[stream->capture->count++] = work;
        return;
    }
    uint64_t now = stand_in_now();
    work.device = device;
    work.stream = stream->number;
    work.correlation = correlation;
    work.start = stream->free_ns > now ? stream->free_ns : now;
    work.end = stream->free_ns = work.start + work.ns;
    all_free_ns = work.end > all_free_ns ? work.end : all_free_ns;
    if (stand_in_hooks.work)
        stand_in_hooks.work(&work);
}

/* Inlined, so that its time is in the function that the program called. */
static inline __attribute__((always_inline)) CUresult
submit(CUpti_CallbackId id, const struct stand_in_work *work, int count, CUstream stream)
{
    uint32_t correlation = atomic_fetch_add(&correlations, 3) + 3;
    tell(id, CUPTI_API_ENTER, correlation);
    wait_until(stand_in_now() + LAUNCH_NS);
    for (int i = 0; i < count; i++)
        run(work[i], stream ? stream : &default_streams[device], correlation);
    if (work->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        wait_until(default_streams[device].free_ns);
    tell(id, CUPTI_API_EXIT, correlation);
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags)
{
    static int is_started;
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *tool = path && !is_started++ ? dlopen(path, RTLD_NOW) : NULL;
    int (*start)(void) = tool ? (int (*)(void))dlsym(tool, "InitializeInjection") : NULL;
    return flags || (start && !start()) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = 13000;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = DEVICES;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *found, int ordinal)
{
    *found = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice unused)
{
    snprintf(name, size, "Stand-in");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice number)
{
    *uuid = (CUuuid){{1, (char)number}};
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice number)
{
    *context = (CUcontext)(uintptr_t)(1 + number);
    if (stand_in_hooks.call)
        stand_in_hooks.call(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED, 0, 0);
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    device = (uintptr_t)context - 1;
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    *module = (CUmodule)image;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    *function = (CUfunction)strdup(name);
    return strstr((const char *)module, name) ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    static uint32_t last_number = 20;
    *stream = calloc(1, sizeof **stream);
    (*stream)->number = ++last_number;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra)
{
    struct stand_in_work work = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, (const char *)function,
                                 .ns = *(uint64_t *)arguments[0]};
    return submit(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &work, 1, stream);
}

CUresult cuCtxSynchronize(void)
{
    tell(CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, CUPTI_API_ENTER, ++correlations);
    wait_until(all_free_ns);
    tell(CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, CUPTI_API_EXIT, correlations);
    return CUDA_SUCCESS;
}

/* An address is the block's size. */
static CUresult note_memory(int64_t bytes)
{
    if (stand_in_hooks.work)
        stand_in_hooks.work(
            &(struct stand_in_work){CUPTI_ACTIVITY_KIND_MEMORY2, .bytes = bytes, .device = device});
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *block, size_t bytes)
{
    *block = bytes;
    return note_memory((int64_t)bytes);
}

CUresult cuMemFree(CUdeviceptr block)
{
    return note_memory(-(int64_t)block);
}

CUresult cuMemAllocHost(void **block, size_t bytes)
{
    *block = pinned = malloc(bytes);
    return CUDA_SUCCESS;
}

static struct stand_in_work copy_of(CUpti_ActivityMemcpyKind direction, const void *host,
                                    size_t bytes)
{
    return (struct stand_in_work){CUPTI_ACTIVITY_KIND_MEMCPY, .direction = direction,
                                  .is_pageable = host && host != pinned, .bytes = (int64_t)bytes,
                                  .ns = bytes / BYTES_PER_NS};
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes)
{
    struct stand_in_work work = copy_of(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, from, bytes);
    return submit(CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2, &work, 1, NULL);
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes)
{
    struct stand_in_work work = copy_of(CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, to, bytes);
    return submit(CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoH_v2, &work, 1, NULL);
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes)
{
    struct stand_in_work work = copy_of(CUPTI_ACTIVITY_MEMCPY_KIND_DTOD, NULL, bytes);
    return submit(CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoD_v2, &work, 1, NULL);
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t bytes)
{
    struct stand_in_work work = {CUPTI_ACTIVITY_KIND_MEMSET, .bytes = (int64_t)bytes, .ns = 2000};
    return submit(CUPTI_DRIVER_TRACE_CBID_cuMemsetD8_v2, &work, 1, NULL);
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode)
{
    stream->capture = calloc(1, sizeof *stream->capture);
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    *graph = stream->capture;
    stream->capture = NULL;
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *ready, CUgraph graph, unsigned long long flags)
{
    *ready = (CUgraphExec)graph;
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec ready, CUstream stream)
{
    CUgraph graph = (CUgraph)ready;
    return submit(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, graph->nodes, graph->count, stream);
}
