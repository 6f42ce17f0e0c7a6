/* Passes for libtorch_cpu.so: launches the forward pass itself, and the backward pass from a thread
 * of its own. */
#include <pthread.h>

#include "spinning.h"

void forward(void);
void run_backward(void);

void forward(void)
{
    if (!context)
        use_device(0);
    LAUNCH(relax, 0.01, NULL);
}

static void *engine_thread(void *unused)
{
    CHECK(cuCtxSetCurrent(context));
    BURN(0.05);
    LAUNCH(refine, 0.02, NULL);
    CHECK(cuCtxSynchronize());
    return unused;
}

void run_backward(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, engine_thread, NULL) == 0);
    pthread_join(thread, NULL);
}
