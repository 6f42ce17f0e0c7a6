#include "launcher/supervise/recorder.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/proc.h"
#include "base/signal_name.h"
#include "base/text.h"
#include "format/vocabulary.h"
#include "launcher/cli/messages.h"
#include "launcher/supervise/recorder_exec.h"

enum {
    /* Thousands of ranks load the recorder's libraries and PAPI at the same moment. */
    PATIENCES_AT_START = 4,
    /* For a recorder that keeps working, as on a large report. */
    MOST_PATIENCES = 30,
    LOOK_INTERVAL_MS = 200,
};

/* Takes one message. False when the recorder has closed its end. */
static bool receive(struct recorder *recorder)
{
    struct answer answer = {0};
    ssize_t size = recv(recorder->socket, &answer, sizeof answer - 1, MSG_DONTWAIT);
    bool is_answer = answer.kind <= ANSWER_FAILED;
    if (size > 0 && is_answer && answer.kind != ANSWER_FAILED)
        recorder->answer = answer;
    else if (size > 0 && !recorder->complaint)
        recorder->complaint = xstrdup(text_trim(is_answer ? answer.text : (char *)&answer));
    return size > 0;
}

static bool await_message(const struct recorder *recorder)
{
    return poll(&(struct pollfd){recorder->socket, POLLIN, 0}, 1, LOOK_INTERVAL_MS) > 0;
}

static char *cause_of_death(struct recorder *recorder, const siginfo_t *end)
{
    while (receive(recorder))
        continue;
    if (recorder->complaint)
        return xstrdup(recorder->complaint);
    if (end->si_code == CLD_EXITED)
        return formatted("status %d", end->si_status);
    const char *name = signal_name(end->si_status);
    return formatted("killed by %s", name ? name : "a signal");
}

static siginfo_t reap(struct recorder *recorder)
{
    siginfo_t end = {0};
    waitid(P_PID, recorder->pid, &end, WEXITED);
    recorder->pid = -1;
    return end;
}

static void await_readiness(struct recorder *recorder, int64_t patience_ns)
{
    /* Looks are counted, since the clock also runs while the job is suspended. */
    int64_t looks_left = PATIENCES_AT_START * patience_ns / NS_PER_MS / LOOK_INTERVAL_MS + 1;
    bool is_open = true;
    while (is_open && looks_left && recorder->answer.kind != ANSWER_READY)
        if (await_message(recorder))
            is_open = receive(recorder);
        else
            looks_left--;
    if (recorder->answer.kind == ANSWER_READY)
        return;
    if (is_open) {
        kill(recorder->pid, SIGKILL);
        recorder->has_died = true;
        warn_from_any_rank("the program runs unprofiled: prun's recorder did not start in time; "
                           "check the file system that holds prun, or raise --patience");
        return;
    }
    siginfo_t end = reap(recorder);
    if (end.si_code == CLD_EXITED && end.si_status == EXIT_REFUSED)
        exit(EXIT_REFUSED);
    AUTO_FREE char *cause = cause_of_death(recorder, &end);
    if (recorder->answer.kind != ANSWER_DECLINED)
        warn_from_any_rank("the program runs unprofiled: prun's recorder cannot start (%s); if "
                           "this node lacks a library, use prun's portable tarball",
                           cause);
}

struct recorder recorder_start(const struct options *options, const struct job *job,
                               const char *program, char **argv)
{
    int ends[2] = {-1, -1};
    bool is_connected = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
    struct recorder recorder = {
        .pid = is_connected ? fork() : -1, .socket = ends[0], .rank = job->rank};
    if (recorder.pid == 0) {
        recorder_detach(ends[1]);
        recorder_exec(job, program, argv);
    }
    cleanup_close(&ends[1]);
    if (recorder.pid > 0)
        await_readiness(&recorder, options->patience_ns);
    else
        warn_from_any_rank("the program runs unprofiled: cannot start prun's recorder (%s)",
                           strerror(errno));
    return recorder;
}

void recorder_become(const struct job *job, char **argv)
{
    recorder_exec(job, "", argv);
}

void recorder_tell(const struct recorder *recorder, struct order order)
{
    send(recorder->socket, &order, sizeof order, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void warn_of_death(struct recorder *recorder, const siginfo_t *end)
{
    AUTO_FREE char *cause = cause_of_death(recorder, end);
    recorder->has_died = true;
    if (recorder->answer.kind != ANSWER_WRITTEN)
        warn_from_any_rank("prun's recorder failed (%s), so the profile of rank %u ends at its "
                           "last save; the program is not affected",
                           cause, recorder->rank);
}

void recorder_check(struct recorder *recorder)
{
    siginfo_t end = {0};
    if (recorder->pid > 0 && !recorder->has_died &&
        waitid(P_PID, recorder->pid, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid)
        warn_of_death(recorder, &end);
}

/* One that waits for a stalled disk uses no CPU time. False if it seems to do that. */
static bool await_end(struct recorder *recorder, int64_t patience_ns)
{
    int64_t cpu_ns = 0, waited_ns = 0, stalled_ns = 0;
    while (stalled_ns < patience_ns && waited_ns < MOST_PATIENCES * patience_ns) {
        if (await_message(recorder) && !receive(recorder))
            return true;
        int64_t before = cpu_ns;
        cpu_ns = process_cpu_ns(recorder->pid);
        waited_ns += LOOK_INTERVAL_MS * NS_PER_MS;
        stalled_ns = cpu_ns == before ? stalled_ns + LOOK_INTERVAL_MS * NS_PER_MS : 0;
    }
    return false;
}

void recorder_finish(struct recorder *recorder, const struct child *child, int64_t patience_ns)
{
    if (recorder->pid < 0 || recorder->has_died)
        return;
    recorder_tell(recorder, (struct order){ORDER_ENDED, *child});
    /* The job's suspension may have stopped it. */
    kill(recorder->pid, SIGCONT);
    if (await_end(recorder, patience_ns)) {
        siginfo_t end = reap(recorder);
        bool were_killed_together = end.si_code == CLD_KILLED && WIFSIGNALED(child->status) &&
                                    WTERMSIG(child->status) == end.si_status;
        if ((end.si_code != CLD_EXITED || end.si_status != 0) && !were_killed_together)
            warn_of_death(recorder, &end);
    } else if (recorder->answer.kind == ANSWER_WRITTEN) {
        kill(recorder->pid, SIGKILL);
        warn("prun ends before its recorder: the disk does not answer, and the report may lack "
             "some names");
    } else {
        warn_from_any_rank("the disk does not answer, so the profile of rank %u may end at its "
                           "last save; choose another place with -o, or raise --patience",
                           recorder->rank);
    }
}
