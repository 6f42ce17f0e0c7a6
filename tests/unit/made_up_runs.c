#include "tests/unit/made_up_runs.h"

#include "reports/merge/finish.h"
#include "reports/merge/rank_merge.h"
#include "tests/unit/made_up_ranks.h"

enum { SAMPLE_NS = 4000000, SHORTEST_EPOCH_NS = 1 << 25, RANKS_A_HOST = 4 };

const char *const task_names[TASKS] = {"solve",    "smooth",        "refine",
                                       "assemble", "read_input",    "write_output",
                                       "MPI_Init", "MPI_Allreduce", WAITING_FOR_CORE_NAME};

static struct profile_epochs epochs_of(const struct scripted_run *run, unsigned rank,
                                       uint64_t start_ns)
{
    uint64_t length = SHORTEST_EPOCH_NS, end_ns = start_ns + (uint64_t)(run->seconds * 1e9);
    while (end_ns / length - start_ns / length >= MAX_EPOCHS)
        length *= 2;
    length *= run->has_unlike_epochs && rank % 2 ? 2 : 1;
    return (struct profile_epochs){.count = end_ns / length - start_ns / length + 1,
                                   .length_ns = length,
                                   .first_edge_ns = start_ns / length * length};
}

static void add_cell(struct profile *profile, const char *function, uint32_t thread,
                     uint32_t metric, const uint32_t *samples)
{
    AUTO_FREE char *stack = concat("main ", function, NULL);
    uint64_t all = 0;
    for (uint32_t epoch = 0; epoch < profile->epochs.count; epoch++) {
        all += samples[epoch];
        if (samples[epoch])
            *ARRAY_ADD(profile->epochs.weights) = (struct epoch_weight){
                profile->cells.count, epoch, (uint64_t)samples[epoch] * SAMPLE_NS};
    }
    if (!all)
        return;
    made_up_cell(profile, stack, thread, metric, (double)all * SAMPLE_NS);
    profile->cells.items[profile->cells.count - 1].samples = all;
}

static void add_cells(struct profile *profile, const struct scripted_run *run,
                      uint32_t samples[TASKS + 1][MAX_EPOCHS])
{
    for (int task = 0; task < WITHOUT_CORE; task++)
        add_cell(profile, task_names[task], run->runs_on_a_worker, METRIC_USER, samples[task]);
    size_t cells = profile->cells.count;
    add_cell(profile, "marker", 0, METRIC_OFF_CPU, samples[WITHOUT_CORE]);
    if (profile->cells.count > cells)
        profile->nodes.items[profile->nodes.count - 1].address = MARKER_WAITING_FOR_CORE;
    if (run->runs_on_a_worker)
        add_cell(profile, "join", 0, METRIC_OFF_CPU, samples[TASKS]);
}

static uint64_t *add_memory(struct profile *profile)
{
    struct metric_description scalar = {NODE_MEMORY_NAME, "", UNIT_BYTES, SCOPE_RANK, MERGE_MAX};
    profile_add_metric(profile, scalar)->value = (uint64_t)MADE_UP_NODE_BYTES;
    scalar.name = PEAK_MEMORY_NAME;
    return profile_add_metric(profile, scalar)->by_epoch = xcalloc(MAX_EPOCHS, sizeof(uint64_t));
}

struct profile scripted_rank(const struct scripted_run *run, unsigned rank, unsigned seed)
{
    uint64_t start_ns = UINT64_C(1700000000000000000) + seed * UINT64_C(7654321987);
    uint64_t mixed = hash_text(((uint64_t)seed << 32) + rank, "seed");
    unsigned short random_state[3];
    memcpy(random_state, &mixed, sizeof random_state);
    struct profile profile = made_up_rank();
    json_object_update_new(profile.facts, json_pack("{sf sf so}", "start", (double)start_ns / 1e9,
                                                    "wall_seconds", run->seconds, "host",
                                                    json_sprintf("node%u", rank / RANKS_A_HOST)));
    profile.epochs = epochs_of(run, rank, start_ns);
    uint64_t *memory = add_memory(&profile);
    /* The last row has all of them. */
    uint32_t samples[TASKS + 1][MAX_EPOCHS] = {{0}};
    for (uint64_t ns = (uint64_t)(erand48(random_state) * SAMPLE_NS);
         (double)ns < run->seconds * 1e9; ns += SAMPLE_NS) {
        struct moment now = {rank, run->ranks, (double)ns / 1e9, (double)ns / 1e9 / run->seconds,
                             erand48(random_state)};
        uint32_t epoch = (start_ns + ns - profile.epochs.first_edge_ns) / profile.epochs.length_ns;
        samples[run->script(now)][epoch]++;
        if (!samples[TASKS][epoch]++)
            memory[epoch] = (uint64_t)(1e6 * (run->megabytes ? run->megabytes(now) : 100));
    }
    add_cells(&profile, run, samples);
    return profile;
}

struct model scripted_model(const struct scripted_run *run, unsigned seed)
{
    struct model model = made_up_model((struct selection){0});
    struct rank_state *merge = rank_merge_begin(&model);
    for (unsigned rank = 0; rank < run->ranks; rank++) {
        struct profile profile = scripted_rank(run, rank, seed);
        rank_merge_add(merge, rank, &profile);
        profile_free(&profile);
    }
    rank_merge_end(merge);
    model_finish(&model);
    return model;
}
