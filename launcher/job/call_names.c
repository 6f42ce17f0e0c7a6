#include "launcher/job/call_names.h"

#include "base/support.h"
#include "shm/calls.h"

#define MPI_NAME(name, ...) [CALL_MPI_##name] = {"MPI_" #name, CALLS_MPI},
#define IO_NAME(name, shown, ...) [CALL_##name] = {#shown, CALLS_IO},
#define WAIT_NAME(name) [CALL_##name] = {#name, CALLS_PTHREAD},
#define OMP_WAIT_NAME(name) [CALL_##name] = {#name, CALLS_OMP},
#define HEAP_NAME(name) [CALL_##name] = {#name, CALLS_HEAP},

/* clang-format off */
static const struct {
    const char *name;
    enum call_group group;
} functions[CALL_COUNT] = {
    MPI_CALLS(MPI_NAME) IO_CALLS(IO_NAME) VARIADIC_IO_CALLS(IO_NAME) WAIT_CALLS(WAIT_NAME)
    OMP_WAIT_CALLS(OMP_WAIT_NAME) HEAP_CALLS(HEAP_NAME)
    [CALL_new] = {"operator new", CALLS_HEAP},
    [CALL_delete] = {"operator delete", CALLS_HEAP},
    [CALL_PARALLEL_REGION] = {PARALLEL_REGION_NAME, CALLS_OMP},
    [CALL_PARALLEL_WORK] = {PARALLEL_WORK_NAME, CALLS_OMP},
};
/* clang-format on */

char *call_name(uint64_t code, enum call_group *group)
{
    *group = functions[code / 2 % CALL_COUNT].group;
    return concat(functions[code / 2 % CALL_COUNT].name, code % 2 ? "(sync)" : "", NULL);
}

enum call_group call_group_of(uint32_t id)
{
    return functions[id].group;
}
