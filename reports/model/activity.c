#include "reports/model/activity.h"

#include "reports/model/contexts.h"

static bool is_in_group(const struct model *model, const struct function *function,
                        const char *name)
{
    return function->group > GROUP_IO &&
           strcmp(model->catalog.groups->names.items[function->group], name) == 0;
}

enum activity function_activity(const struct model *model, uint32_t number)
{
    const struct function *function = model_function(model, number);
    if (function->group == GROUP_USER)
        return ACTIVITY_COMPUTING;
    if (is_startup_name(function->name))
        return ACTIVITY_STARTUP;
    if (function_is_mpi(function))
        return ACTIVITY_MPI;
    if (!function->module && strcmp(function->name, WAITING_FOR_CORE_NAME) == 0)
        return ACTIVITY_NO_CORE;
    if (function->group == GROUP_OMP || function->group == GROUP_PTHREAD ||
        (!function->module && strcmp(function->name, WAITING_FOR_GIL_NAME) == 0))
        return ACTIVITY_THREADS;
    if (function->group == GROUP_IO || is_in_group(model, function, "HDF5"))
        return ACTIVITY_IO;
    return is_in_group(model, function, "CUDA") || is_in_group(model, function, "HIP") ||
                   is_in_group(model, function, "ONEAPI")
               ? ACTIVITY_GPU_CALLS
               : ACTIVITY_COMPUTING;
}

/* Such code works for whatever called it. */
static bool is_helper(const struct function *function)
{
    return function->group == GROUP_ETC || function->group == GROUP_HEAP ||
           function->group == GROUP_STRING;
}

/* Of the calls into runtimes that a stack ends in, the outermost decides: a lock inside a write is
 * I/O. OpenMP's runtime calls other code too, so nothing above it counts. */
static void follow_runtimes(const struct model *model, uint32_t context, struct doing *doing)
{
    for (; context && !doing->is_in_runtime; context = model->contexts.items[context].parent) {
        uint32_t number = model->contexts.items[context].function;
        const struct function *function = model_function(model, number);
        enum activity activity = function_activity(model, number);
        if (activity == ACTIVITY_COMPUTING && !is_helper(function))
            return;
        if (activity != ACTIVITY_COMPUTING && activity != ACTIVITY_NO_CORE)
            doing->activity = activity;
        doing->is_in_runtime = function->group == GROUP_OMP;
    }
}

struct doing doing_at(const struct model *model, const struct resolved_stack *stack,
                      bool is_off_cpu)
{
    struct doing doing = {.lacks_core = !stack->caller.module &&
                                        stack->caller.address == MARKER_WAITING_FOR_CORE};
    doing.is_unplaced = doing.lacks_core && !model->contexts.items[stack->context].parent;
    if (stack->mpi_call != NO_FUNCTION)
        doing.activity = function_activity(model, stack->mpi_call);
    else
        follow_runtimes(model, stack->context, &doing);
    if (doing.activity == ACTIVITY_COMPUTING && is_off_cpu && !doing.lacks_core)
        doing.activity = ACTIVITY_BLOCKED;
    doing.is_in_team = doing.is_in_runtime || stack->is_in_parallel_region;
    return doing;
}
