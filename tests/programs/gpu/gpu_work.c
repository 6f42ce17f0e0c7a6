/* gpu_work CASE [ARGUMENTS]: gives a GPU work of known sizes. */
#include <cupti.h>
#include <dlfcn.h>
#include <pat_api.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spinning.h"

#define MB ((size_t)1 << 20)

DEFINE_BURNER(prepare)
DEFINE_BURNER(work_meanwhile)

static CUstream new_stream(void)
{
    CUstream stream;
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

static NOINLINE void smooth(int times)
{
    while (times--)
        LAUNCH(relax, 0.005, NULL); /* smooth's line */
}

static NOINLINE void adapt(void)
{
    for (int i = 0; i < 10; i++)
        LAUNCH(refine, 0.002, NULL);
    smooth(4);
    KEEP_FRAME();
}

static NOINLINE void replay_graph(void)
{
    CUstream stream = new_stream();
    CUgraph graph;
    CUgraphExec ready;
    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    for (int i = 0; i < 3; i++)
        LAUNCH(refine, 0.001, stream);
    CHECK(cuStreamEndCapture(stream, &graph));
    CHECK(cuGraphInstantiateWithFlags(&ready, graph, 0));
    for (int i = 0; i < 4; i++)
        CHECK(cuGraphLaunch(ready, stream));
}

static NOINLINE void move_data(void)
{
    CUdeviceptr first, second;
    void *pinned, *pageable = calloc(8, MB);
    CHECK(cuMemAllocHost(&pinned, 8 * MB));
    CHECK(cuMemAlloc(&first, 64 * MB));
    CHECK(cuMemAlloc(&second, 32 * MB));
    CHECK(cuMemcpyHtoD(first, pinned, 8 * MB));
    CHECK(cuMemcpyHtoD(first, pageable, 4 * MB));
    CHECK(cuMemcpyDtoD(second, first, 16 * MB));
    CHECK(cuMemcpyDtoH(pinned, second, 2 * MB));
    CHECK(cuMemsetD8(first, 0, 3 * MB));
    CHECK(cuMemFree(first));
    CHECK(cuMemAlloc(&first, 16 * MB));
    free(pageable);
}

static void *launch_from_thread(void *unused)
{
    CHECK(cuCtxSetCurrent(context));
    LAUNCH(relax, 0.01, NULL);
    return unused;
}

static void known(char **arguments)
{
    pthread_t thread;
    use_device(0);
    smooth(20);
    PAT_region_begin(1, "adapting");
    adapt();
    PAT_region_end(1);
    CHECK(cuCtxSynchronize());
    replay_graph();
    CHECK(cuCtxSynchronize());
    move_data();
    REQUIRE(pthread_create(&thread, NULL, launch_from_thread, NULL) == 0);
    pthread_join(thread, NULL);
    CHECK(cuCtxSynchronize());
}

static void two_streams(char **arguments)
{
    use_device(0);
    CUstream streams[] = {new_stream(), new_stream()};
    TIMED("launching")
    for (int i = 0; i < 2; i++)
        LAUNCH(relax, 0.3, streams[i]);
    CHECK(cuCtxSynchronize());
}

static void two_devices(char **arguments)
{
    for (int device = 0; device < 2; device++) {
        use_device(device);
        LAUNCH(relax, 0.05 * (1 + device), NULL);
        CHECK(cuCtxSynchronize());
    }
}

static NOINLINE void nap(void)
{
    usleep(200000);
    KEEP_FRAME();
}

/* The device idles in `prepare`, also before CUDA has started, and in `nap`. */
static void take_turns(char **arguments)
{
    TIMED("prepare") prepare(0.2);
    use_device(0);
    TIMED("work_meanwhile")
    {
        LAUNCH(relax, 0.4, NULL);
        work_meanwhile(0.1);
    }
    CHECK(cuCtxSynchronize());
    TIMED("prepare") prepare(0.2);
    TIMED("nap") nap();
}

/* DEVICE LAUNCHES SECONDS */
static void launches(char **arguments)
{
    use_device((int)strtol(arguments[2], NULL, 10));
    double seconds = strtod(arguments[4], NULL);
    for (long left = strtol(arguments[3], NULL, 10); left; left--)
        LAUNCH(relax, seconds, NULL);
    CHECK(cuCtxSynchronize());
}

/* pinned|pageable KERNEL_SECONDS */
static void copies(char **arguments)
{
    CUdeviceptr block;
    void *host = NULL;
    use_device(0);
    if (strcmp(arguments[2], "pinned") == 0)
        CHECK(cuMemAllocHost(&host, 64 * MB));
    host = host ? host : calloc(64, MB);
    CHECK(cuMemAlloc(&block, 64 * MB));
    LAUNCH(relax, strtod(arguments[3], NULL), new_stream());
    for (int i = 0; i < 50; i++)
        CHECK(cuMemcpyHtoD(block, host, 64 * MB));
    CHECK(cuCtxSynchronize());
    exit(0);
}

/* The device always has work, but for a moment after each wait. */
static void endless(char **arguments)
{
    use_device(0);
    for (long done = 1;; done++) {
        LAUNCH(relax, 0.1, NULL);
        CHECK(cuCtxSynchronize());
        dprintf(STDOUT_FILENO, "%ld\n", done);
    }
}

static void unfinished(char **arguments)
{
    use_device(0);
    smooth(2);
    CHECK(cuCtxSynchronize());
    LAUNCH(refine, 3, NULL);
}

static void paused(char **arguments)
{
    use_device(0);
    PAT_record(PAT_STATE_OFF);
    adapt();
    CHECK(cuCtxSynchronize());
    PAT_record(PAT_STATE_ON);
    smooth(3);
    CHECK(cuCtxSynchronize());
}

static void forking(char **arguments)
{
    int status;
    use_device(0);
    smooth(3);
    CHECK(cuCtxSynchronize());
    if (fork() == 0)
        exit(7);
    REQUIRE(wait(&status) > 0 && WEXITSTATUS(status) == 7);
    REQUIRE(!getenv("CUDA_INJECTION64_PATH"));
}

static void *cupti;
static int own_kernels;

#define OF_CUPTI(function) ((__typeof__(&(function)))dlsym(cupti, #function))

static _Alignas(8) uint8_t own_buffers[8][1 << 16];

static void lend_own_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    static int lent;
    *buffer = own_buffers[lent++];
    *size = sizeof own_buffers[0];
    *most_records = 0;
}

static void count_own_kernels(CUcontext unused, uint32_t stream, uint8_t *buffer, size_t size,
                              size_t used)
{
    REQUIRE(size == sizeof own_buffers[0]);
    for (CUpti_Activity *record = NULL;
         OF_CUPTI(cuptiActivityGetNextRecord)(buffer, used, &record) == CUPTI_SUCCESS;)
        own_kernels++;
}

static void ignore_call(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *call)
{
}

static void start_own_profiler(void)
{
    CUpti_SubscriberHandle subscriber;
    REQUIRE((cupti = dlopen(getenv("PRUN_CUPTI"), RTLD_NOW)));
    REQUIRE(!OF_CUPTI(cuptiSubscribe)(&subscriber, ignore_call, NULL));
    REQUIRE(!OF_CUPTI(cuptiActivityRegisterCallbacks)(lend_own_buffer, count_own_kernels));
    REQUIRE(!OF_CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

/* early|late: profiles itself, from before CUDA starts or from the middle. */
static void own_profiler(char **arguments)
{
    if (strcmp(arguments[2], "early") == 0)
        start_own_profiler();
    use_device(0);
    smooth(3);
    CHECK(cuCtxSynchronize());
    if (!cupti)
        start_own_profiler();
    adapt();
    move_data();
    CHECK(cuCtxSynchronize());
    REQUIRE(!OF_CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    printf("%d\n", own_kernels);
}

RUN_CASES(CASE(known), CASE(two_streams), CASE(two_devices), CASE(take_turns), CASE(launches),
          CASE(copies), CASE(endless), CASE(unfinished), CASE(paused), CASE(forking),
          CASE(own_profiler))
