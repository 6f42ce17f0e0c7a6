/* prun-recorder: measures the program that the supervisor runs, and writes the rank's files. */
#include <malloc.h>
#include <sys/prctl.h>

#include "launcher/cli/large_stack.h"
#include "launcher/cli/messages.h"
#include "launcher/job/containers.h"
#include "launcher/output/supervisor_link.h"
#include "launcher/recorder/record.h"
#include "launcher/recorder/short_report.h"

static int argument_count;
static char **arguments;

/* Takes a copy and blanks the original, to escape a `pkill -f` that is meant for the job. */
static void hide_arguments(char **argv)
{
    arguments = xcalloc(argument_count + 1, sizeof *arguments);
    for (int i = 0; i < argument_count; i++) {
        arguments[i] = xstrdup(argv[i]);
        memset(argv[i], 0, strlen(argv[i]));
    }
    prctl(PR_SET_NAME, "profile-writer");
}

static char *optional_argument(enum recorder_argument which)
{
    return *arguments[which] ? arguments[which] : NULL;
}

static void read_arguments(struct run *run)
{
    if (argument_count <= ARGUMENT_COMMAND_LINE ||
        options_parse(argument_count - ARGUMENT_COMMAND_LINE, arguments + ARGUMENT_COMMAND_LINE,
                      &run->options))
        refuse(RECORDER_PROGRAM " is a part of prun; run prun");
    run->program = arguments[ARGUMENT_PROGRAM];
    run->job = (struct job){.launcher = optional_argument(ARGUMENT_LAUNCHER),
                            .rank = strtoul(arguments[ARGUMENT_RANK], NULL, 10),
                            .size = strtoul(arguments[ARGUMENT_SIZE], NULL, 10),
                            .takes_free_rank = *arguments[ARGUMENT_TAKES_FREE_RANK],
                            .id = arguments[ARGUMENT_JOB_ID],
                            .identity = arguments[ARGUMENT_JOB_IDENTITY],
                            .warning = optional_argument(ARGUMENT_JOB_WARNING)};
    messages_set_speaker(run->job.rank == options_first_rank(&run->options));
    messages_set_policy(run->options.quiet, run->options.strict);
}

static void adjust_limits(void)
{
    /* There is a perf event for each thread and counter. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    /* Its core would lie among the job's files, or replace the program's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    /* An arena for each thread would take 64 MB of what `ulimit -v` allows. */
    mallopt(M_ARENA_MAX, 1);
}

static void run_recorder(void)
{
    static struct run run;
    static struct saver saver;
    read_arguments(&run);
    if (run.options.list_events) {
        events_print_available();
        return;
    }
    supervisor_connect();
    adjust_limits();
    if (run.job.warning)
        warn("%s", run.job.warning);
    if (run.options.ignores_craypat_group)
        warn("PAT_RT_PERFCTR names one of CrayPat's groups, which prun does not have; name the "
             "events, as in PAPI_TOT_CYC,PAPI_TOT_INS");
    events_resolve(&run.options, &run.events);
    if (!segment_prepare(&run.options, &run.events, run.program, &run.segment)) {
        supervisor_answer(ANSWER_DECLINED, "");
        return;
    }
    saver.copies.is_in_container = prun_is_in_container();
    saver.experiment = experiment_plan(&run.job, run.options.output, run.options.command[0]);
    if (record(&run, &saver) && run.options.report && run.child.ended && messages_is_speaker())
        short_report_become(&run, saver.experiment.folder);
}

int main(int argc, char **argv)
{
    argument_count = argc;
    hide_arguments(argv);
    call_on_large_stack(run_recorder);
}
