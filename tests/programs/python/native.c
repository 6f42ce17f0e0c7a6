/* The compiled side of the scripts here, which load it with ctypes. */
#include <dlfcn.h>
#include <stdint.h>
#include <unistd.h>

#include "../burn.h"
#include "unwind/python/layouts.h"

DEFINE_BURNER(burn_in_c)

void call_back(void (*function)(void));
void burn_in_team(double seconds);
void damage_frames(const struct python_layout *layout, int depth, int damage, uintptr_t value);

void call_back(void (*function)(void))
{
    function();
    KEEP_FRAME();
}

void burn_in_team(double seconds)
{
#pragma omp parallel num_threads(2)
    {
        burn_in_c(seconds);
        usleep(30000);
    }
}

static uintptr_t *field(uintptr_t object, uint32_t offset)
{
    return (uintptr_t *)(object + offset);
}

enum damage { WRONG_CALLER, CIRCLE, WRONG_CODE, CALLER_IS_CODE };

/* Computes, sleeps and writes while one frame is damaged, and then mends it. Needs the GIL. */
void damage_frames(const struct python_layout *layout, int depth, int damage, uintptr_t value)
{
    uintptr_t (*thread_state)(void) = (uintptr_t(*)(void))dlsym(RTLD_DEFAULT, "PyThreadState_Get");
    uintptr_t first = *field(thread_state(), layout->thread_frame);
    if (layout->cframe_previous)
        first = *field(first, layout->cframe_frame);
    uintptr_t frame = first;
    while (depth--)
        frame = *field(frame, layout->frame_previous);
    volatile uintptr_t *damaged =
        field(frame, damage == WRONG_CODE ? layout->frame_code : layout->frame_previous);
    uintptr_t sound = *damaged;
    *damaged = damage == CIRCLE           ? first
               : damage == CALLER_IS_CODE ? *field(frame, layout->frame_code)
                                          : value;
    burn_in_c(0.02);
    usleep(6000);
    REQUIRE(write(STDOUT_FILENO, "", 0) == 0);
    *damaged = sound;
}
