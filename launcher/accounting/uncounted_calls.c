#include "launcher/accounting/uncounted_calls.h"

#include <fcntl.h>

#include "base/proc.h"
#include "launcher/accounting/program_symbols.h"
#include "launcher/cli/messages.h"
#include "shm/calls.h"

/* The loader and libc read files of their own, and stdio reads ahead. */
enum { USUAL_GAP_BYTES = 1000000, USUAL_GAP_IN_PROCESS = 64000, USUAL_GAP_PERCENT = 10 };

int kernel_io_open(const struct run *run, pid_t program)
{
    AUTO_FREE char *path = formatted("/proc/%d/io", program);
    bool is_wanted = run->options.call_groups & 1 << CALLS_IO && proc_is_own();
    return is_wanted ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

static uint64_t number_behind(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

/* The kernel's account includes the children that the program has waited for. */
static void compare_with_kernel(const struct run *run, struct profile *profile)
{
    char text[512] = "";
    if (run->kernel_io < 0 || pread(run->kernel_io, text, sizeof text - 1, 0) <= 0)
        return;
    uint64_t read = number_behind(text, "rchar:"), written = number_behind(text, "wchar:");
    profile_add_metric(profile, (struct metric_description){"kernel_read_bytes",
                                                            "bytes read, by the kernel's count",
                                                            UNIT_BYTES, SCOPE_RANK, MERGE_SUM})
        ->value = read;
    profile_add_metric(profile, (struct metric_description){"kernel_written_bytes",
                                                            "bytes written, by the kernel's count",
                                                            UNIT_BYTES, SCOPE_RANK, MERGE_SUM})
        ->value = written;

    double seen = (double)run->segment.calls->io_bytes_left_out,
           all = (double)read + (double)written;
    ARRAY_EACH (call, profile->calls)
        seen += call->group == CALLS_IO ? (double)call->bytes : 0;
    if (all - seen > USUAL_GAP_BYTES + (double)USUAL_GAP_IN_PROCESS * run->watch.process_count +
                         all * USUAL_GAP_PERCENT / 100)
        warn(
            "the kernel counted %.1f MB of reads and writes, and -g io saw %.1f MB; the rest went "
            "through bare system calls or code that is linked statically, or stdio read it in vain",
            all / 1e6, seen / 1e6);
}

static void warn_of_linked_runtimes(const struct run *run, const struct profile *profile)
{
    static const struct {
        const char *symbol;
        enum call_group group;
        const char *title;
    } runtimes[] = {
        {"PMPI_Comm_rank", CALLS_MPI, "MPI"},
        {"GOMP_parallel", CALLS_OMP, "an OpenMP runtime"},
        {"malloc", CALLS_HEAP, "an allocator"},
    };
    const char *program = program_to_inspect(profile), *symbols[COUNT_OF(runtimes)];
    TABLE_EACH (runtime, runtimes)
        symbols[runtime - runtimes] = runtime->symbol;
    unsigned found = program ? program_defines(program, symbols, COUNT_OF(symbols)) : 0;
    TABLE_EACH (runtime, runtimes)
        if (found >> (runtime - runtimes) & run->options.call_groups >> runtime->group & 1)
            warn("%s is linked into %s, where -g %s cannot count its calls; link it as a shared "
                 "library",
                 runtime->title, file_name(program), call_group_name(runtime->group));
}

void uncounted_calls_check(const struct run *run, struct profile *profile)
{
    if (!run->segment.calls || run->segment.from_outside)
        return;
    compare_with_kernel(run, profile);
    warn_of_linked_runtimes(run, profile);
}
