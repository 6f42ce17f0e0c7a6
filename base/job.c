#include "base/job.h"

#include <argz.h>
#include <ctype.h>
#include <envz.h>
#include <limits.h>
#include <netinet/in.h>
#include <sys/stat.h>

#include "base/ancestors.h"
#include "base/support.h"

/* Higher numbers stand for the batch script, an interactive shell and the like. */
#define LAST_SLURM_STEP 0xffffffefLL

enum { LONGEST_PLAIN_ID = 20, MOST_HYDRA_DESCRIPTORS = 64 };

/* While this is set, the launcher's variables are read from there. */
static const struct words *ancestors_variables;

static const char *variable(const char *name)
{
    return ancestors_variables
               ? envz_get(ancestors_variables->text, ancestors_variables->size, name)
               : getenv(name);
}

/* -1 for anything but a number from 0 to `most`. */
static long long number_in(const char *text, long long most)
{
    char *end = NULL;
    long long number = text ? strtoll(text, &end, 10) : -1;
    return text && end != text && !end[strspn(end, " \t\r\n")] && number >= 0 && number <= most
               ? number
               : -1;
}

static bool in_slurm_step(void)
{
    return number_in(variable("SLURM_STEP_ID"), LAST_SLURM_STEP) >= 0;
}

/* Slurm's plugins set other launchers' variables too. */
static bool not_in_slurm_step(void)
{
    return !in_slurm_step();
}

/* Hydra gives no id, but each host's proxy is told the address of the mpirun that started it. */
static char *control_address(const struct ancestor *proxy)
{
    static const char option[] = "--control-port";
    const struct words *command = &proxy->command;
    const char *found =
        command->text ? memmem(command->text, command->size, option, sizeof option) : NULL;
    const char *address = found ? argz_next(command->text, command->size, found) : NULL;
    return address ? xstrdup(address) : NULL;
}

/* A rank inherits the socket on which mpirun listens, or the proxy's connection to that. Sockets
 * with lower numbers are from before the launch. */
static char *inherited_control_port(void)
{
    for (int fd = MOST_HYDRA_DESCRIPTORS; fd > STDERR_FILENO; fd--) {
        /* The port lies at the same place in both families' addresses. */
        struct sockaddr_in6 address = {0};
        socklen_t size = sizeof address;
        if ((getpeername(fd, (struct sockaddr *)&address, &size) == 0 ||
             getsockname(fd, (struct sockaddr *)&address, &size) == 0) &&
            (address.sin6_family == AF_INET || address.sin6_family == AF_INET6))
            return formatted("%u", ntohs(address.sin6_port));
    }
    return NULL;
}

static char *hydra_address(void)
{
    AUTO_ANCESTOR struct ancestor ancestor = {0};
    char *address = NULL;
    while (!address && ancestor_next(&ancestor))
        address = control_address(&ancestor);
    return address;
}

/* A pid namespace hides the proxy. */
static char *hydra_address_or_port(void)
{
    char *address = hydra_address();
    return address ? address : inherited_control_port();
}

/* torchrun's defaults are the same for every run, but on one host its own pid is not. */
static char *torchrun_agent(void)
{
    const char *here = variable("LOCAL_WORLD_SIZE"), *all = variable("WORLD_SIZE");
    AUTO_ANCESTOR struct ancestor ancestor = {0};
    while (here && all && strcmp(here, all) == 0 && ancestor_next(&ancestor))
        if (!envz_get(ancestor.variables.text, ancestor.variables.size, "TORCHELASTIC_RUN_ID"))
            return formatted("%d", ancestor.pid);
    return NULL;
}

/* Inner launchers come first, because their ranks inherit the outer one's variables. */
static const struct launcher {
    const char *name;
    const char *rank;
    const char *sizes[2];
    const char *proof; /* a variable that must be set too, or NULL */
    bool (*applies)(void);
    const char *launch[4];  /* variables that name this launch within the scheduler's job */
    const char *details[2]; /* and ones that tell launches of one name apart */
    char *(*find_launch)(void);
    /* Except through Slurm, it does not bring the scheduler's variables to other hosts. */
    bool drops_environment;
} launchers[] = {
    {"torchrun",
     "RANK",
     {"WORLD_SIZE"},
     .proof = "TORCHELASTIC_RUN_ID",
     .launch = {"TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT", "MASTER_ADDR", "MASTER_PORT"},
     .find_launch = torchrun_agent},
    {"jsrun", "JSM_NAMESPACE_RANK", {"JSM_NAMESPACE_SIZE"}, .launch = {"PMIX_NAMESPACE"}},
    {"Open MPI",
     "OMPI_COMM_WORLD_RANK",
     {"OMPI_COMM_WORLD_SIZE"},
     .launch = {"PMIX_NAMESPACE"},
     .details = {"OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"},
     .drops_environment = true},
    /* Intel's proxy has no address among its arguments. */
    {"Hydra",
     "PMI_RANK",
     {"PMI_SIZE"},
     .proof = "I_MPI_HYDRA_UUID",
     .launch = {"I_MPI_HYDRA_UUID"}},
    {"Hydra",
     "PMI_RANK",
     {"PMI_SIZE"},
     .proof = "MPI_LOCALRANKID",
     .find_launch = hydra_address_or_port},
    {"Hydra", "PMI_ID", {NULL}, .proof = "PMI_PORT", .find_launch = hydra_address},
    {"MVAPICH", "MV2_COMM_WORLD_RANK", {"MV2_COMM_WORLD_SIZE"}, .launch = {"MPIRUN_ID"}},
    /* On a Cray, Flux sets some of the variables of PALS too. */
    {"Flux", "FLUX_TASK_RANK", {"FLUX_JOB_SIZE"}, .launch = {"FLUX_JOB_ID"}},
    {"PALS", "PALS_RANKID", {"PMI_SIZE"}, .applies = not_in_slurm_step, .launch = {"PALS_APID"}},
    {"ALPS", "ALPS_APP_PE", {NULL}, .applies = not_in_slurm_step, .launch = {"ALPS_APP_ID"}},
    {"Slurm",
     "SLURM_PROCID",
     {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"},
     .applies = in_slurm_step,
     .launch = {"SLURM_STEP_ID"}},
    {"PMIx", "PMIX_RANK", {NULL}, .launch = {"PMIX_NAMESPACE"}},
    {"PMI", "PMI_RANK", {"PMI_SIZE"}, .launch = {"PMI_JOBID"}, .find_launch = hydra_address},
};

/* A step's daemon calls itself "slurmstepd: [JOB.STEP]". */
static char *slurm_step(const struct ancestor *daemon)
{
    const char *bracket = strchr(ancestor_name(daemon), '[');
    char *step = bracket ? xstrndup(bracket + 1, strcspn(bracket + 1, "]")) : NULL;
    if (step && step[strspn(step, "0123456789.+")]) {
        free(step);
        return NULL;
    }
    return step;
}

/* The processes that start ranks, for when their variables have not come through. */
static const struct daemon {
    const char *launcher;
    const char *prefixes[6];
    const char *variables;
    char *(*find_launch)(const struct ancestor *daemon); /* the same on all hosts */
    bool starts_other_things; /* which are those that find_launch() has no name for */
} daemons[] = {
    {"Hydra",
     {"hydra_pmi_proxy"},
     "PMI_RANK, PMI_SIZE and MPI_LOCALRANKID",
     .find_launch = control_address},
    {"Slurm",
     {"slurmstepd"},
     "SLURM_PROCID, SLURM_STEP_NUM_TASKS, SLURM_JOB_ID and SLURM_STEP_ID",
     slurm_step,
     true},
    {"Open MPI",
     {"mpirun", "mpiexec", "orterun", "orted", "prterun", "prted"},
     .variables = "OMPI_COMM_WORLD_RANK, OMPI_COMM_WORLD_SIZE and PMIX_NAMESPACE"},
    {"Flux", {"flux-shell"}, .variables = "FLUX_TASK_RANK, FLUX_JOB_SIZE and FLUX_JOB_ID"},
    {"PALS", {"palsd"}, .variables = "PALS_RANKID, PMI_SIZE and PALS_APID"},
};

static const char *first_set(const char *const *names, size_t count)
{
    for (size_t i = 0; i < count && names[i]; i++) {
        const char *value = variable(names[i]);
        if (value && *value)
            return value;
    }
    return NULL;
}

static char *joined(char *text, const char *separator, const char *more)
{
    return more && *more ? reconcat(text, text, *text ? separator : "", more, NULL) : text;
}

static char *joined_values(char *text, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count && names[i]; i++)
        text = joined(text, " ", variable(names[i]));
    return text;
}

/* Text that would make an awkward file name is replaced by its FNV-1a hash. */
static char *as_id(const char *text)
{
    bool plain = strlen(text) <= LONGEST_PLAIN_ID;
    uint32_t hash = 0x811c9dc5;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        plain &= isalnum(*at) || strchr("._-", *at);
        hash = (hash ^ *at) * 0x01000193;
    }
    return plain ? xstrdup(text) : formatted("%08x", hash);
}

static void name_launch(struct job *job, const char *launch, const char *launch_details,
                        bool only_slurm)
{
    static const char *const scheduler_jobs[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"};
    static const char *const scheduler_details[] = {"SLURM_CLUSTER_NAME", "SLURM_RESTART_COUNT",
                                                    "LSB_JOBINDEX"};
    AUTO_FREE char *details = joined_values(xstrdup(launch_details), scheduler_details,
                                            only_slurm ? 0 : COUNT_OF(scheduler_details));
    const char *scheduler = first_set(scheduler_jobs, only_slurm ? 1 : COUNT_OF(scheduler_jobs));
    AUTO_FREE char *number =
        xstrndup(scheduler ? scheduler : "", scheduler ? strcspn(scheduler, ".") : 0);
    AUTO_FREE char *launch_id = as_id(launch);
    job->id = joined(as_id(number), ".", *number || *launch_id ? launch_id : "0");
    job->identity = formatted("%s, job %s, launch %s, %u ranks; %s",
                              job->launcher ? job->launcher : "no launcher",
                              scheduler ? scheduler : "none", launch, job->size, details);
}

static bool detect_by_variables(struct job *job)
{
    TABLE_EACH (launcher, launchers) {
        long long rank = number_in(variable(launcher->rank), MAX_RANKS - 1);
        if (rank < 0 || (launcher->proof && !variable(launcher->proof)) ||
            (launcher->applies && !launcher->applies()))
            continue;
        long long size =
            number_in(first_set(launcher->sizes, COUNT_OF(launcher->sizes)), MAX_RANKS);
        *job = (struct job){launcher->name, rank, .size = size > rank ? size : 0};
        AUTO_FREE char *found = launcher->find_launch ? launcher->find_launch() : NULL;
        AUTO_FREE char *launch = joined(
            joined_values(xstrdup(""), launcher->launch, COUNT_OF(launcher->launch)), " ", found);
        AUTO_FREE char *details =
            joined_values(xstrdup(""), launcher->details, COUNT_OF(launcher->details));
        name_launch(job, launch, details, launcher->drops_environment);
        return true;
    }
    return false;
}

static const struct daemon *as_daemon(const struct ancestor *ancestor)
{
    TABLE_EACH (daemon, daemons)
        TABLE_EACH (prefix, daemon->prefixes)
            if (*prefix && starts_with(ancestor_name(ancestor), *prefix))
                return daemon;
    return NULL;
}

/* Apptainer and Singularity keep the host's PATH as USER_PATH, except in a clean environment. */
static bool in_clean_container(void)
{
    return (getenv("APPTAINER_CONTAINER") || getenv("SINGULARITY_CONTAINER")) &&
           !getenv("USER_PATH");
}

/* No launcher gives its ranks a terminal to read from. */
static bool may_be_hidden_rank(void)
{
    return in_clean_container() && !isatty(STDIN_FILENO);
}

static bool in_own_pid_namespace(void)
{
    /* The kernel gives the first namespace this fixed number. */
    const ino_t first = 0xeffffffc;
    struct stat status;
    return stat("/proc/self/ns/pid", &status) != 0 || status.st_ino != first;
}

/* Only if prun is the task itself. A script in between may run it many times, and those runs are
 * not ranks. */
static bool detect_by_daemon(struct job *job, const struct daemon *daemon,
                             const struct ancestor *process, bool is_task)
{
    AUTO_FREE char *launch = daemon->find_launch ? daemon->find_launch(process) : NULL;
    if (!launch && daemon->starts_other_things)
        return false;
    const char *loss = !is_task ? "each rank gets an experiment of its own"
                       : launch
                           ? "ranks are numbered as they arrive"
                           : "ranks are numbered as they arrive, in one experiment for each host";
    if (is_task || may_be_hidden_rank())
        job->warning = formatted(
            "%s's variables did not reach prun, so %s; pass on %s, or do not clean the environment",
            daemon->launcher, loss, daemon->variables);
    if (!is_task)
        return false;
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    if (!launch)
        launch = formatted("%s %d", host, process->pid);
    *job = (struct job){daemon->launcher, .takes_free_rank = true, .warning = job->warning};
    name_launch(job, launch, "without its variables", true);
    return true;
}

/* A user namespace hides the variables of the processes above it, but not their commands. */
static bool detect_by_ancestors(struct job *job)
{
    AUTO_ANCESTOR struct ancestor ancestor = {0};
    bool is_task = true;
    while (ancestor_next(&ancestor)) {
        const struct daemon *daemon = as_daemon(&ancestor);
        if (daemon)
            return detect_by_daemon(job, daemon, &ancestor, is_task);
        ancestors_variables = &ancestor.variables;
        bool found = in_clean_container() && detect_by_variables(job);
        ancestors_variables = NULL;
        if (found)
            return true;
        is_task &= strstr(ancestor_name(&ancestor), " runtime parent") != NULL;
    }
    if (may_be_hidden_rank() && in_own_pid_namespace())
        job->warning =
            xstrdup("this container hides any launcher from prun, so each rank gets an experiment "
                    "of its own; if there are several, pass on the launcher's variables (SLURM_*, "
                    "PMI*, OMPI_* or MPI_LOCALRANKID), or do not clean the environment");
    return false;
}

struct job job_detect(void)
{
    struct job job = {.size = 1};
    if (!detect_by_variables(&job) && !detect_by_ancestors(&job)) {
        AUTO_FREE char *pid = formatted("%d", getpid());
        name_launch(&job, pid, "", false);
    }
    return job;
}
