/* prun: runs a program and records where its time goes. */
#include "launcher/epilogue.h"
#include "launcher/messages.h"
#include "launcher/supervise.h"

static unsigned lowest_profiled_rank(const rank_set *selected)
{
    unsigned lowest = selected->count ? MAX_RANKS : 0;
    ARRAY_EACH (range, *selected)
        lowest = MIN(lowest, range->first);
    return lowest;
}

static void read_command_line(int argc, char **argv, struct run *run)
{
    messages_set_speaker(run->job.rank == 0);
    char *problem = options_parse(argc, argv, &run->options);
    if (problem)
        refuse("%s", problem);
    if (run->options.list_events) {
        events_print_available();
        exit(0);
    }
    if (!run->options.command[0])
        refuse("no program to run; the usage is: prun [OPTIONS] PROGRAM [ARGUMENTS...]");
    program_refuse_wrong_order(argv, run->options.command);
    unsigned speaker = lowest_profiled_rank(&run->options.ranks);
    if (run->job.size && speaker >= run->job.size)
        refuse("--ranks names none of this job's %u ranks, which count from 0", run->job.size);
    messages_set_speaker(run->job.rank == speaker);
    messages_set_policy(run->options.quiet, run->options.strict);
    if (run->options.ignores_craypat_group)
        warn("PAT_RT_PERFCTR names one of CrayPat's groups, which prun does not have; name the "
             "events, as in PAPI_TOT_CYC,PAPI_TOT_INS");
}

int main(int argc, char **argv)
{
    static struct run run;
    static struct saver saver;
    child_save_inheritance();
    run.job = job_detect();
    read_command_line(argc, argv, &run);
    run.program = program_find(run.options.command[0]);
    if (run.options.ranks.count && !rank_set_contains(&run.options.ranks, run.job.rank))
        child_become(run.program, run.options.command);
    events_resolve(&run.options, &run.events);
    if (!segment_prepare(&run.options, &run.events, run.program, &run.segment))
        child_become(run.program, run.options.command);

    saver.experiment = experiment_plan(&run.job, run.options.output, run.options.command[0]);
    bool written = supervise(&run, &saver, argv);
    if (written)
        epilogue_print(&run, &saver.experiment);
    child_exit_alike(&run.child);
}
