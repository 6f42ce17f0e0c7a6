#include "format/job.h"

#include <ctype.h>
#include <zlib.h>

#include "format/folder.h"
#include "format/proc.h"
#include "format/support.h"
#include "format/text.h"
#include "format/vocabulary.h"

/* Higher numbers stand for the batch script, an interactive shell and the like. */
#define LAST_SLURM_STEP 0xffffffefLL

enum { LONGEST_PLAIN_ID = 20, MOST_ANCESTORS = 16 };

static bool in_slurm_step(void)
{
    const char *step = getenv("SLURM_STEP_ID");
    long long number;
    return step && text_to_number(step, 0, LAST_SLURM_STEP, &number);
}

/* Slurm's plugins set other launchers' variables too. */
static bool not_in_slurm_step(void)
{
    return !in_slurm_step();
}

/* Hydra gives no id, but each host's proxy is told the address of the mpirun that started it. */
static char *hydra_address(void)
{
    static const char option[] = "--control-port";
    pid_t pid = getppid();
    struct task_status status;
    for (int left = MOST_ANCESTORS; left && proc_task_status(pid, &status); left--) {
        char words[8192];
        ssize_t length = proc_read(words, sizeof words, "/proc/%d/cmdline", pid);
        const char *found = memmem(words, MAX(length, 0), option, sizeof option);
        if (found)
            return xstrdup(found + sizeof option);
        pid = status.parent;
    }
    return NULL;
}

/* torchrun's defaults are the same for every run, but on one host its own pid is not. */
static char *torchrun_agent(void)
{
    const char *here = getenv("LOCAL_WORLD_SIZE"), *all = getenv("WORLD_SIZE");
    if (!here || !all || strcmp(here, all) != 0)
        return NULL;
    pid_t pid = getppid();
    struct task_status status;
    for (int left = MOST_ANCESTORS; left && proc_task_status(pid, &status); left--) {
        char path[32];
        snprintf(path, sizeof path, "/proc/%d/environ", pid);
        AUTO_BYTES struct bytes variables = {0};
        if (!file_read(path, &variables) ||
            !memmem(variables.data, variables.size, "TORCHELASTIC_RUN_ID=", 20))
            return formatted("%d", pid);
        pid = status.parent;
    }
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
    {"Hydra", "PMI_RANK", {"PMI_SIZE"}, .proof = "MPI_LOCALRANKID", .find_launch = hydra_address},
    {"Hydra", "PMI_ID", {NULL}, .proof = "PMI_PORT", .find_launch = hydra_address},
    {"MVAPICH", "MV2_COMM_WORLD_RANK", {"MV2_COMM_WORLD_SIZE"}, .launch = {"MPIRUN_ID"}},
    {"PALS", "PALS_RANKID", {"PMI_SIZE"}, .applies = not_in_slurm_step, .launch = {"PALS_APID"}},
    {"ALPS", "ALPS_APP_PE", {NULL}, .applies = not_in_slurm_step, .launch = {"ALPS_APP_ID"}},
    {"Flux", "FLUX_TASK_RANK", {"FLUX_JOB_SIZE"}, .launch = {"FLUX_JOB_ID"}},
    {"Slurm",
     "SLURM_PROCID",
     {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"},
     .applies = in_slurm_step,
     .launch = {"SLURM_STEP_ID"}},
    {"PMIx", "PMIX_RANK", {NULL}, .launch = {"PMIX_NAMESPACE"}},
    {"PMI", "PMI_RANK", {"PMI_SIZE"}, .launch = {"PMI_JOBID"}, .find_launch = hydra_address},
};

static const char *first_set(const char *const *names, size_t count)
{
    for (size_t i = 0; i < count && names[i]; i++) {
        const char *value = getenv(names[i]);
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
        text = joined(text, " ", getenv(names[i]));
    return text;
}

/* Text that would make an awkward file name is replaced by its checksum. */
static char *as_id(const char *text)
{
    bool plain = strlen(text) <= LONGEST_PLAIN_ID;
    for (const char *at = text; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("._-", *at);
    return plain ? xstrdup(text)
                 : formatted("%08lx", crc32_z(0, (const Bytef *)text, strlen(text)));
}

static const struct launcher *find_launcher(struct job *job)
{
    TABLE_EACH (launcher, launchers) {
        const char *rank = getenv(launcher->rank);
        long long number;
        if (!rank || !text_to_number(rank, 0, MAX_RANKS - 1, &number) ||
            (launcher->proof && !getenv(launcher->proof)) ||
            (launcher->applies && !launcher->applies()))
            continue;
        const char *size = first_set(launcher->sizes, COUNT_OF(launcher->sizes));
        job->launcher = launcher->name;
        job->rank = number;
        job->size = size && text_to_number(size, job->rank + 1, MAX_RANKS, &number) ? number : 0;
        return launcher;
    }
    return NULL;
}

struct job job_detect(void)
{
    static const char *const scheduler_jobs[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"};
    static const char *const scheduler_details[] = {"SLURM_CLUSTER_NAME", "SLURM_RESTART_COUNT",
                                                    "LSB_JOBINDEX"};
    struct job job = {.size = 1};
    const struct launcher *launcher = find_launcher(&job);
    AUTO_FREE char *launch = formatted("%d", getpid());
    AUTO_FREE char *details = xstrdup("");
    if (launcher) {
        AUTO_FREE char *found = launcher->find_launch ? launcher->find_launch() : NULL;
        launch[0] = '\0';
        launch =
            joined(joined_values(launch, launcher->launch, COUNT_OF(launcher->launch)), " ", found);
        details = joined_values(details, launcher->details, COUNT_OF(launcher->details));
    }
    bool only_slurm = launcher && launcher->drops_environment;
    details =
        joined_values(details, scheduler_details, only_slurm ? 0 : COUNT_OF(scheduler_details));
    const char *scheduler = first_set(scheduler_jobs, only_slurm ? 1 : COUNT_OF(scheduler_jobs));
    AUTO_FREE char *number =
        xstrndup(scheduler ? scheduler : "", scheduler ? strcspn(scheduler, ".") : 0);
    AUTO_FREE char *launch_id = as_id(launch);
    job.id = joined(as_id(number), ".", *number || *launch_id ? launch_id : "0");
    job.identity =
        formatted("%s, job %s, launch %s, %u ranks; %s", launcher ? launcher->name : "no launcher",
                  scheduler ? scheduler : "none", launch, job.size, details);
    return job;
}
