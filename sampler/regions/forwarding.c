/* --forward. The other tools live in the program's namespace, so the collector library talks to
 * them. What is called here runs on the program's libc, and may allocate. */
#include "sampler/regions/forwarding.h"

#include <dlfcn.h>

#include "sampler/hooks/hooks.h"
#include "sampler/regions/adapters.h"
#include "sampler/regions/state.h"

static const struct forwarder *_Atomic forwarder;
static char unwanted;
static void *handles[MAX_REGION_PATHS];

void forward_set(const struct forwarder *given, unsigned absent_targets)
{
    atomic_fetch_or(&process.regions->absent_forward_targets, absent_targets);
    forwarder = given;
}

/* Regions that other threads begin meanwhile are not sent: to wait here could deadlock with the
 * loader's lock. */
static void start_once(void)
{
    static atomic_flag has_started = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&has_started))
        return;
    void *collector = program_loader.open && program_loader.find
                          ? program_loader.open(LM_ID_BASE, collector_path(), RTLD_NOW)
                          : NULL;
    void (*start)(void) =
        collector ? (void (*)(void))program_loader.find(collector, "prun_start_forwarding") : NULL;
    if (start)
        start();
}

void *forward_begin(uint32_t path, const void *function)
{
    int program_errno = *real.errno_location();
    if (!forwarder)
        start_once();
    const struct shm_regions *regions = process.regions;
    if (forwarder && !handles[path]) {
        void *handle = forwarder->prepare(
            &regions->texts[regions->paths[path].text % SHM_REGION_TEXT_BYTES], function);
        handles[path] = handle ? handle : &unwanted;
    }
    void *handle = handles[path] == &unwanted ? NULL : handles[path];
    if (handle)
        forwarder->begin(handle);
    *real.errno_location() = program_errno;
    return handle;
}

void forward_end(void *handle)
{
    int program_errno = *real.errno_location();
    if (handle)
        forwarder->end(handle);
    *real.errno_location() = program_errno;
}
