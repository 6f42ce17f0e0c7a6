#include "reports/model/rollup.h"

#include "base/libraries.h"

#define NOWHERE SIZE_MAX

struct stack_view {
    const struct function *functions;
    const uint32_t *path;
    size_t depth;
};

static const struct function *at(const struct stack_view *stack, size_t position)
{
    return &stack->functions[stack->path[position]];
}

/* MPI libraries use others that no rule lists. Only a module that called MPI can be called back. */
static bool is_callback(const struct stack_view *stack, size_t position, size_t mpi_call)
{
    for (size_t above = 0; above < mpi_call; above++)
        if (at(stack, above)->module == at(stack, position)->module)
            return true;
    return false;
}

/* The entry into the OpenMP runtime, if the thread is spinning or waiting in it. */
static size_t openmp_wait(const struct stack_view *stack, size_t first_below_user)
{
    size_t end = stack->depth;
    while (end > first_below_user &&
           (at(stack, end - 1)->group == GROUP_ETC || at(stack, end - 1)->group == GROUP_PTHREAD))
        end--;
    size_t start = end;
    while (start > first_below_user && at(stack, start - 1)->group == GROUP_OMP)
        start--;
    return start < end ? start : NOWHERE;
}

/* For a stack without USER frames: an interpreter's, the loader's, or a helper thread's. */
static size_t without_user_code(const struct stack_view *stack)
{
    for (size_t position = stack->depth; position--;)
        if (at(stack, position)->group == GROUP_PYTHON)
            return MIN(position + 1, stack->depth - 1);
    const char *root_module = at(stack, 0)->module;
    if (root_module && library_is(root_module, LOADERS))
        return MIN(1, stack->depth - 1);
    size_t position = 0;
    while (position < stack->depth - 1 && (!position || at(stack, position)->group == GROUP_ETC))
        position++;
    return position;
}

size_t rollup_position(const struct function *functions, const uint32_t *path, size_t depth)
{
    const struct stack_view stack = {functions, path, depth};
    size_t last_user = NOWHERE, mpi_call = NOWHERE;
    /* The root is libc's entry point, which in a stripped program has no name to tell so. */
    for (size_t position = 1; position < depth; position++) {
        unsigned group = at(&stack, position)->group;
        if (group == GROUP_MPI_SYNC)
            return position;
        if (mpi_call == NOWHERE && (group == GROUP_MPI || function_is_mpi_io(at(&stack, position))))
            mpi_call = position;
        if (group == GROUP_USER &&
            (mpi_call == NOWHERE || is_callback(&stack, position, mpi_call))) {
            last_user = position;
            mpi_call = NOWHERE;
        }
    }
    if (mpi_call != NOWHERE)
        return mpi_call;
    size_t wait = openmp_wait(&stack, last_user == NOWHERE ? 0 : last_user + 1);
    if (wait != NOWHERE)
        return wait;
    return last_user == NOWHERE ? without_user_code(&stack) : MIN(last_user + 1, depth - 1);
}
