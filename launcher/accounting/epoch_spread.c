#include "launcher/accounting/epoch_spread.h"

enum { MOST_SAMPLING_ERROR_NS = 20 * NS_PER_MS };

/* One thread's nanoseconds in one epoch. */
struct load {
    float on_cpu;
    float off_cpu;
    float paused;
    float own_share;    /* of its waits, that moves to the epoch before */
    float passed_share; /* the same for the waits that were moved here from later epochs */
    float room;         /* the time that no logged cell explains */
};

struct logged {
    uint32_t epoch;
    float amount;
};

struct spreading {
    const struct epoch_sources *sources;
    struct profile *profile;
    uint32_t count;        /* of epochs */
    struct logged *logged; /* the log, by entry and then by epoch */
    uint32_t *starts;      /* of each entry's in there */
    uint32_t entry_count;
    struct load *loads; /* by thread and then by epoch */
};

static void sort_log_by_entry(struct spreading *spreading)
{
    const struct epoch_log *log = spreading->sources->log;
    const struct logged_epoch *end = log->epochs + log->count;
    uint32_t entries = 0;
    for (const struct logged_epoch *epoch = log->epochs; epoch < end; epoch++)
        if (epoch->growths.count)
            entries = MAX(entries, epoch->growths.items[epoch->growths.count - 1].entry + 1);
    /* A counting sort. Each start lies one place on while it serves as its entry's cursor. */
    uint32_t *starts = xcalloc(entries + 2, sizeof *starts);
    for (const struct logged_epoch *epoch = log->epochs; epoch < end; epoch++)
        ARRAY_EACH (growth, epoch->growths)
            starts[growth->entry + 2]++;
    for (uint32_t i = 1; i < entries + 2; i++)
        starts[i] += starts[i - 1];
    struct logged *logged = xcalloc(starts[entries + 1] + 1, sizeof *logged);
    /* The last reading can come a moment after the run's end, and so in a later epoch. */
    for (const struct logged_epoch *epoch = log->epochs; epoch < end; epoch++)
        ARRAY_EACH (growth, epoch->growths)
            logged[starts[growth->entry + 1]++] =
                (struct logged){MIN(epoch - log->epochs, spreading->count - 1), growth->amount};
    spreading->logged = logged;
    spreading->starts = starts;
    spreading->entry_count = entries;
}

/* Fills `amounts` with the entry's growth in each epoch, and returns their sum. */
static double logged_amounts(const struct spreading *spreading, uint32_t entry, double *amounts)
{
    memset(amounts, 0, MAX_EPOCHS * sizeof *amounts);
    if (entry >= spreading->entry_count)
        return 0;
    double sum = 0;
    for (uint32_t i = spreading->starts[entry]; i < spreading->starts[entry + 1]; i++) {
        amounts[spreading->logged[i].epoch] += spreading->logged[i].amount;
        sum += spreading->logged[i].amount;
    }
    return sum;
}

static struct load *loads_of(const struct spreading *spreading, uint32_t thread)
{
    return &spreading->loads[(size_t)thread * spreading->count];
}

static double overlap(const struct spreading *spreading, uint32_t epoch, struct stretch stretch)
{
    return (double)epoch_log_overlap(spreading->sources->log, epoch, stretch.from_ns,
                                     stretch.to_ns);
}

static void sum_loads(const struct spreading *spreading)
{
    double amounts[MAX_EPOCHS] = {0};
    ARRAY_EACH (cell, spreading->profile->cells) {
        struct load *loads = loads_of(spreading, cell->thread);
        double sum = cell->metric < METRIC_FIRST_COUNTER
                         ? logged_amounts(spreading, cell->entry, amounts)
                         : 0;
        double scale = sum > 0 ? (double)cell->weight / sum : 0;
        for (uint32_t i = 0; sum > 0 && i < spreading->count; i++)
            *(cell->metric == METRIC_OFF_CPU ? &loads[i].off_cpu : &loads[i].on_cpu) +=
                (float)(amounts[i] * scale);
    }
    ARRAY_EACH (cell, spreading->sources->paused) {
        logged_amounts(spreading, cell->entry, amounts);
        for (uint32_t i = 0; i < spreading->count; i++)
            loads_of(spreading, cell->thread)[i].paused += (float)amounts[i];
    }
}

static void plan_thread(const struct spreading *spreading, uint32_t thread)
{
    struct stretch life = spreading->sources->lives[thread];
    /* The pool is many threads, so it has no limit. */
    bool is_pool = spreading->profile->threads.items[thread].flags & THREAD_POOL;
    double moved = 0, moved_pause = 0;
    for (uint32_t i = spreading->count; i--;) {
        struct load *load = &loads_of(spreading, thread)[i];
        double length = overlap(spreading, i, life), waits = load->off_cpu + moved;
        if (is_pool) {
            load->room = (float)length;
            continue;
        }
        double free_time = MAX(length - load->on_cpu, 0), pause = load->paused + moved_pause;
        bool began_earlier = i && life.from_ns < epoch_log_edge(spreading->sources->log, i);
        double excess = began_earlier ? MAX(waits - free_time, 0) : 0;
        /* A wait cannot have begun before a stretch in which the thread was busy throughout. But
         * more than sampling explains is a pool of brief waits, which is charged long after. */
        bool is_pooled = moved > MAX(length / 4, MOST_SAMPLING_ERROR_NS);
        if (!is_pooled && load->on_cpu > 0 && free_time - load->off_cpu < length / 4)
            excess = MIN(excess, load->off_cpu);
        /* The epoch's own waits came before those that were moved here, so they go first. */
        double own = MIN(excess, load->off_cpu);
        load->own_share = own > 0 ? (float)(own / load->off_cpu) : 0;
        load->passed_share = moved > 0 ? (float)MIN((excess - own) / moved, 1) : 0;
        moved = excess;
        moved_pause = MAX(pause - MAX(free_time - waits, 0), 0);
        load->room = (float)MAX(free_time - waits - pause, 0);
    }
}

static void move_waits_back(const struct spreading *spreading, uint32_t thread, double *amounts)
{
    double arriving = 0;
    for (uint32_t i = spreading->count; i--;) {
        const struct load *load = &loads_of(spreading, thread)[i];
        double leaving = amounts[i] * load->own_share + arriving * load->passed_share;
        amounts[i] += arriving - leaving;
        arriving = leaving;
    }
}

/* What a cell without a log is divided by. Each is tried if the one before is 0 throughout. */
enum guide { GUIDE_PARTICULAR, GUIDE_LIFE, GUIDE_RUN, GUIDE_EVEN };

static double guide_amount(const struct spreading *spreading, const struct profile_cell *cell,
                           enum guide guide, uint32_t epoch)
{
    const struct profile_node *node = &spreading->profile->nodes.items[cell->node - 1];
    const struct load *load = &loads_of(spreading, cell->thread)[epoch];
    double life = overlap(spreading, epoch, spreading->sources->lives[cell->thread]);
    double run = overlap(spreading, epoch, spreading->sources->run);
    if (guide != GUIDE_PARTICULAR)
        return guide == GUIDE_LIFE ? life : guide == GUIDE_RUN ? run : 1;
    if (!node->module && node->address == MARKER_OUTSIDE_PROGRAM)
        return MAX(run - life, 0);
    return cell->metric < METRIC_FIRST_COUNTER ? load->room : load->on_cpu;
}

static void spread_cell(const struct spreading *spreading, uint32_t index)
{
    const struct profile_cell *cell = &spreading->profile->cells.items[index];
    double amounts[MAX_EPOCHS], sum = logged_amounts(spreading, cell->entry, amounts);
    if (cell->metric == METRIC_OFF_CPU)
        move_waits_back(spreading, cell->thread, amounts);
    for (enum guide guide = GUIDE_PARTICULAR; sum <= 0; guide++)
        for (uint32_t i = 0; i < spreading->count; i++)
            sum += amounts[i] = guide_amount(spreading, cell, guide, i);
    uint32_t last = spreading->count - 1;
    while (last && amounts[last] <= 0)
        last--;
    double so_far = 0, scale = (double)cell->weight / sum;
    uint64_t given = 0;
    for (uint32_t i = 0; i <= last; i++) {
        so_far += amounts[i] * scale;
        uint64_t due =
            i == last || so_far >= (double)cell->weight ? cell->weight : (uint64_t)so_far;
        if (due > given)
            *ARRAY_ADD(spreading->profile->epochs.weights) =
                (struct epoch_weight){index, i, due - given};
        given = MAX(given, due);
    }
}

static void note_periods(const struct epoch_log *log, struct profile *profile)
{
    uint32_t count = profile->epochs.count;
    if (log->epochs[count - 1].period_ns == log->epochs[0].period_ns)
        return;
    json_t *periods = json_array();
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(periods, json_integer(log->epochs[i].period_ns / 1000));
    json_object_set_new(profile->facts, EPOCH_PERIODS_FACT, periods);
}

void epochs_spread(const struct epoch_sources *sources, struct profile *profile)
{
    const struct epoch_log *log = sources->log;
    if (!log->count)
        return;
    uint32_t count = 1;
    while (count < log->count && epoch_log_edge(log, count) < sources->run.to_ns)
        count++;
    profile->epochs.count = count;
    profile->epochs.length_ns = log->length_ns;
    profile->epochs.first_edge_ns = log->first_edge_ns + log->date_offset_ns;
    note_periods(log, profile);

    AUTO_FREE struct load *loads = xcalloc(profile->threads.count * count + 1, sizeof *loads);
    struct spreading spreading = {
        .sources = sources, .profile = profile, .count = count, .loads = loads};
    sort_log_by_entry(&spreading);
    sum_loads(&spreading);
    for (uint32_t thread = 0; thread < profile->threads.count; thread++)
        plan_thread(&spreading, thread);
    for (uint32_t cell = 0; cell < profile->cells.count; cell++)
        spread_cell(&spreading, cell);
    free(spreading.logged);
    free(spreading.starts);

    struct profile_metric *memory = profile_find_metric(profile, PEAK_MEMORY_NAME);
    memory->by_epoch = xcalloc(count, sizeof *memory->by_epoch);
    for (uint32_t i = 0; i < count; i++)
        memory->by_epoch[i] = log->epochs[i].resident_bytes;
}
