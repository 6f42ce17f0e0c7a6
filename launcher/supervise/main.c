/* prun: runs a program and stands for it, while the recorder finds out where its time goes. */
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <sys/wait.h>

#include "base/text.h"
#include "format/vocabulary.h"
#include "launcher/cli/installation.h"
#include "launcher/cli/large_stack.h"
#include "launcher/cli/messages.h"
#include "launcher/cli/program.h"
#include "launcher/supervise/child.h"
#include "launcher/supervise/supervise.h"
#include "shm/route.h"

static int argument_count;
static char **arguments;

static struct options read_command_line(const struct job *job)
{
    struct options options;
    messages_set_speaker(job->rank == 0);
    struct error *error = options_parse(argument_count, arguments, &options);
    if (error)
        refuse("%s", error->message);
    if (options.list_events)
        recorder_become(job, arguments);
    if (!options.command[0])
        refuse("no program to run; the usage is: prun [OPTIONS] PROGRAM [ARGUMENTS...]");
    program_refuse_wrong_order(arguments, options.command);
    if (job->size && options_first_rank(&options) >= job->size)
        refuse("--ranks names none of this job's %u ranks, which count from 0", job->size);
    messages_set_speaker(job->rank == options_first_rank(&options));
    messages_set_policy(options.quiet, options.strict);
    return options;
}

static char **environment_with_sampler(const struct options *options, const char *program,
                                       const char *session)
{
    /* Older loaders slow down every call between libraries once there is an auditor. */
    bool preload = options->inject == INJECT_AUTO ? strverscmp(gnu_get_libc_version(), "2.35") < 0
                                                  : options->inject == INJECT_PRELOAD;
    struct injection usual = {.session = session,
                              .library_folder = library_path(""),
                              .preload = preload,
                              .known_loader = target_inspect(AT_FDCWD, "/proc/self/exe").loader};
    struct injection injection =
        injection_for(usual, &(struct exec_call){AT_FDCWD, program, options->command, environ});
    return injection_apply(&injection, environ, xmalloc(injection_space(&injection, environ)));
}

static void run(void)
{
    child_save_inheritance();
    struct job job = job_detect();
    struct options options = read_command_line(&job);
    char *program = program_find(options.command[0]);
    if (options.ranks.count && !rank_set_contains(&options.ranks, job.rank))
        child_become(program, options.command);
    struct recorder recorder = recorder_start(&options, &job, program, arguments);
    /* One that is stuck cannot be reaped, and the program must not find it among its children. */
    if (recorder.pid < 0)
        child_become(program, options.command);

    messages_set_policy(options.quiet, false);
    const struct answer *answer = &recorder.answer;
    char **environment = answer->kind == ANSWER_READY && *answer->text
                             ? environment_with_sampler(&options, program, answer->text)
                             : environ;
    struct child child = supervise(program, options.command, environment, &recorder, arguments);
    recorder_finish(&recorder, &child, options.patience_ns);
    if (answer->kind == ANSWER_WRITTEN && *answer->text)
        say("profile written; read it with: prun-report %s", text_shell_word(answer->text));
    waitpid(child.pid, NULL, 0);
    child_exit_alike(&child);
}

int main(int argc, char **argv)
{
    argument_count = argc;
    arguments = argv;
    call_on_large_stack(run);
}
