#include "launcher/accounting/pauses.h"

#include "launcher/cli/messages.h"
#include "shm/regions.h"
#include "shm/registry.h"

void pauses_prepare(struct run *run)
{
    const struct window_request *window = &run->options.window;
    struct shm *shm = run->segment.shm;
    shm->window = (struct shm_window){
        .is_set = window->region || window->until_ns,
        .region_hash =
            window->region ? region_text_hash(window->region, strlen(window->region)) : 0,
        .first_entry = window->first_entry,
        .last_entry = window->last_entry};
    if (window->until_ns ? window->from_ns > 0 : run->options.starts_paused || window->region)
        recording_switch(&shm->recording, false, run->start_ns);
}

int64_t pauses_follow_window(struct run *run, int64_t now_ns)
{
    const struct window_request *window = &run->options.window;
    struct shm *shm = run->segment.shm;
    int64_t elapsed = now_ns - run->start_ns;
    if (!window->until_ns)
        return INT64_MAX;
    bool on = elapsed >= window->from_ns && elapsed < window->until_ns;
    if (on != recording_is_on(shm->recording)) {
        /* So that no wait spans two switches uncharged. */
        lookout_look(&run->watch, LOOK_THOROUGHLY);
        recording_switch(&shm->recording, on, now_ns);
        registry_switch_recording(shm, 0, on, now_ns);
        tracer_mark_switch(run->watch.tracer, on, now_ns);
    }
    int64_t next = elapsed < window->from_ns ? window->from_ns : window->until_ns;
    return elapsed < next ? run->start_ns + next : INT64_MAX;
}

static bool is_paused(const struct profile *profile, const struct profile_cell *cell)
{
    const struct profile_node *node = &profile->nodes.items[cell->node - 1];
    return !node->module && node->address == MARKER_PAUSED;
}

static bool is_main_time(const struct profile *profile, const struct profile_cell *cell)
{
    return cell->metric < METRIC_FIRST_COUNTER &&
           (profile->threads.items[cell->thread].flags & THREAD_MAIN);
}

static bool has_stack(const struct profile *profile, const struct profile_cell *cell)
{
    const struct profile_node *node = &profile->nodes.items[cell->node - 1];
    return node->module || node->parent;
}

static void drop_paused_cells(struct profile *profile, struct balance *balance)
{
    size_t kept = 0;
    ARRAY_EACH (cell, profile->cells)
        if (!is_paused(profile, cell) && cell->weight)
            profile->cells.items[kept++] = *cell;
        else if (cell->metric >= METRIC_FIRST_COUNTER)
            balance->counts[cell->metric - METRIC_FIRST_COUNTER] -= (double)cell->weight;
    profile->cells.count = kept;
    ARRAY_EACH (node, profile->nodes)
        if (!node->module && node->address == MARKER_PAUSED)
            node->address = MARKER_NOT_SAMPLED;
    TABLE_EACH (count, balance->counts)
        *count = MAX(*count, 0);
}

/* The rows without a stack come from the kernel's totals, which know of no pause. They give up what
 * the paused samples leave unexplained; the rest of the gap is sampling noise. */
static void fit_to_recorded_time(struct profile *profile, struct balance *balance, double recorded,
                                 double share)
{
    double stacked = 0, stackless = 0;
    ARRAY_EACH (cell, profile->cells)
        if (is_main_time(profile, cell) && !is_paused(profile, cell))
            *(has_stack(profile, cell) ? &stacked : &stackless) += (double)cell->weight;
    double stackless_left = stacked > 0 ? MIN(MAX(recorded - stacked, 0), stackless) : recorded;
    ARRAY_EACH (cell, profile->cells) {
        bool has_frames = has_stack(profile, cell);
        double factor = is_paused(profile, cell)       ? 1
                        : !is_main_time(profile, cell) ? (has_frames ? 1 : share)
                        : has_frames ? (recorded - stackless_left) / MAX(stacked, 1)
                                     : stackless_left / MAX(stackless, 1);
        if (cell->metric >= METRIC_FIRST_COUNTER)
            balance->counts[cell->metric - METRIC_FIRST_COUNTER] -=
                (1 - factor) * (double)cell->weight;
        cell->weight = (uint64_t)((double)cell->weight * factor);
    }
}

int64_t pauses_remove(const struct run *run, const struct watched_thread *main,
                      struct profile *profile, struct balance *balance)
{
    int64_t word = main ? main->copy.recording : run->segment.shm->recording;
    int64_t wall = run->end_ns - run->start_ns;
    int64_t recorded = MIN(MAX(recorded_ns(word, run->end_ns) - run->start_ns, 0), wall);
    if (recorded < wall)
        fit_to_recorded_time(profile, balance, (double)recorded, (double)recorded / (double)wall);
    drop_paused_cells(profile, balance);
    if (run->child.ended && !recorded && !run->options.window.region)
        warn("nothing was recorded: %s", run->options.window.until_ns
                                             ? "the program ended before --window began"
                                             : "the program never switched recording on");
    return wall - recorded;
}
