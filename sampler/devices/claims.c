/* A program that profiles its GPU itself must find the vendor's interface free. So the functions
 * that take it first have prun's library let go. */
#include "sampler/devices/devices.h"
#include "sampler/gpu/cuda_names.h"

static void (*_Atomic give_way)(void);
static atomic_bool is_taken;

bool devices_claim(void (*holders_way_out)(void))
{
    give_way = holders_way_out;
    return !is_taken;
}

static void make_way(void)
{
    is_taken = true;
    void (*way_out)(void) = give_way;
    if (way_out)
        way_out();
}

#define DEFINE_WRAPPER(name)                            \
    static long (*original_##name)(SIX_WORDS);          \
    static long wrap_##name(SIX_WORDS)                  \
    {                                                   \
        make_way();                                     \
        return original_##name(a0, a1, a2, a3, a4, a5); \
    }
CUPTI_CLAIMS(DEFINE_WRAPPER)

#define ROW(name) {#name, (void *)wrap_##name, (void **)&original_##name, WANTED_DEVICES, false},
const struct wrapper device_claim_wrappers[] = {CUPTI_CLAIMS(ROW){0}};
