/* GPUs that wait: for the host, for launches, for copies, or for each other's ranks. */
#include "reports/analysis/gpu.h"

#include "base/terminal.h"
#include "reports/analysis/caveats.h"
#include "reports/analysis/findings/inquiry.h"

static const double LEAST_SHARE = 0.1, LEAST_IDLE_SHARE = 0.25;
/* About two launches' time on the host. */
static const double LONGEST_TINY_SECONDS = 20e-6;

enum { LEAST_TINY_LAUNCHES = 1000 };

static double mean_of(const struct inquiry *inquiry, double sum)
{
    return sum / (double)inquiry->model->overview.ranks.count;
}

static double mean_total(const struct inquiry *inquiry, const char *measure)
{
    return mean_of(inquiry, measures_total(&inquiry->model->overview.measures, measure).sum);
}

/* The other waits have findings of their own, and a row without a stack has nothing to mend. */
static bool is_hosts_own_work(const struct model *model, uint32_t number)
{
    const struct function *function = model_function(model, number);
    return function->module && function_is_work(function) &&
           function_activity(model, number) != ACTIVITY_GPU_CALLS;
}

void find_idle_gpu(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    double idle = mean_total(inquiry, DEVICE_IDLE_NAME), most = 0;
    uint32_t top = NO_FUNCTION;
    for (uint32_t function = 0; function < model->profiles.count; function++) {
        double seconds = mean_of(inquiry, model->profiles.items[function].charged_idle.sum);
        if (seconds > most && is_hosts_own_work(model, function)) {
            most = seconds;
            top = function;
        }
    }
    if (top == NO_FUNCTION || !inquiry_matters(inquiry, idle, LEAST_IDLE_SHARE))
        return;
    claim_function(inquiry, top, most);
    double seconds = claims_settle(inquiry, LEAST_SHARE);
    AUTO_FREE char *name = inquiry_name(inquiry, top);
    if (seconds > 0)
        inquiry_add(
            inquiry, "idle_gpu", seconds,
            "Idle GPU: a rank's devices have no work for %.2f s, and for %.2f s of that the "
            "main thread is in %s; doing that beside their work, or on them,",
            idle, most, name);
}

void find_tiny_launches(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    const struct work_row *top = NULL;
    double calls = 0, on_device = 0;
    ARRAY_EACH (row, model->devices.by_site.rows) {
        if (row->amounts.time.sum >= LONGEST_TINY_SECONDS * row->amounts.calls ||
            device_work_named(model_function(model, row->function)->name) != WORK_KERNEL)
            continue;
        calls += row->amounts.calls;
        on_device += row->amounts.time.sum;
        top = top && top->amounts.calls >= row->amounts.calls ? top : row;
    }
    if (!top || mean_of(inquiry, calls) < LEAST_TINY_LAUNCHES)
        return;
    for (uint32_t function = 0; function < model->profiles.count; function++)
        if (function_activity(model, function) == ACTIVITY_GPU_CALLS &&
            strstr(model_function(model, function)->name, "Launch"))
            claim_function(inquiry, function,
                           mean_of(inquiry, model->profiles.items[function].charged_idle.sum));
    double seconds = claims_settle(inquiry, LEAST_SHARE);
    if (seconds <= 0)
        return;
    uint32_t caller = model->catalog.sites.items[top->site].function;
    AUTO_FREE char *count = count_text(calls);
    AUTO_FREE char *kernel = inquiry_name(inquiry, top->function);
    AUTO_FREE char *place =
        caller == NO_FUNCTION ? xstrdup("an unknown place") : inquiry_name(inquiry, caller);
    inquiry_add(inquiry, "tiny_launches", seconds,
                "Many tiny launches: %s kernels run for %.1f us each, most of them %s from %s, and "
                "the GPU waits while they are launched; fewer and larger ones, or a graph,",
                count, 1e6 * on_device / calls, kernel, place);
}

void find_gpu_copies(struct inquiry *inquiry)
{
    const struct device_table *devices = &inquiry->model->devices;
    const struct device_amounts *to = &devices->directions[WORK_HOST_TO_DEVICE];
    const struct device_amounts *from = &devices->directions[WORK_DEVICE_TO_HOST];
    double copying = mean_of(inquiry, to->time.sum + from->time.sum);
    double pageable = mean_of(inquiry, to->pageable_seconds + from->pageable_seconds);
    /* The least time in which nothing else ran, since streams may overlap. */
    double other_work = mean_total(inquiry, DEVICE_TIME_MEASURE) - copying;
    double alone = MIN(mean_total(inquiry, DEVICE_BUSY_NAME) - other_work, copying);
    claim_work(inquiry, alone);
    double seconds = claims_settle(inquiry, LEAST_SHARE);
    bool is_pageable = pageable > copying / 2;
    AUTO_FREE char *part =
        is_pageable ? formatted(", %.2f s of that with pageable memory", pageable) : xstrdup("");
    if (seconds > 0)
        inquiry_add(
            inquiry, is_pageable ? "pageable_copies" : "gpu_copies", seconds,
            "%s: moving %.3g GB to and from the GPU takes a rank %.2f s%s, and no kernel "
            "runs for %.2f s of it; keeping data on the device, or copying %sbeside kernels,",
            is_pageable ? "Copies from pageable memory" : "GPU copies",
            mean_of(inquiry, to->bytes + from->bytes) / 1e9, copying, part, alone,
            is_pageable ? "pinned memory " : "");
}

/* The ranks that keep one device at work. */
struct sharers {
    const struct device_row *device;
    rank_set ranks;
    double busy_seconds;
    bool is_used;
};

typedef ARRAY(struct sharers) sharers_list;

static sharers_list sharers_of(const struct inquiry *inquiry)
{
    sharers_list list = {0};
    struct map numbers = {0};
    ARRAY_EACH (row, inquiry->model->devices.devices) {
        if (!*row->id)
            continue;
        uint32_t *number = map_at(&numbers, 0, hash_text(hash_text(0, row->host), row->id));
        struct sharers *sharers = ARRAY_NUMBERED(list, number, .device = row);
        sharers->is_used |= row->user != 0;
        if (row->user && inquiry_matters(inquiry, row->busy_seconds, LEAST_SHARE)) {
            sharers->device = sharers->ranks.count ? sharers->device : row;
            rank_set_append(&sharers->ranks, row->user - 1);
            sharers->busy_seconds += row->busy_seconds;
        }
    }
    map_free(&numbers);
    return list;
}

/* Work waits for its turn inside its own measured time, so the saving is not known. */
void find_shared_gpu(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    /* The ranks that are left out may use the device that seems free. */
    if (model->overview.ranks.count < model->overview.ranks_expected ||
        model->selection.ranks.count || *fact_text(model->overview.first, "selected_ranks"))
        return;
    sharers_list list = sharers_of(inquiry);
    struct map free_devices = {0};
    ARRAY_EACH (each, list)
        *map_at(&free_devices, 0, hash_text(0, each->device->host)) += !each->is_used;
    const struct sharers *worst = NULL;
    ARRAY_EACH (each, list)
        if (rank_set_size(&each->ranks) > 1 &&
            map_get(&free_devices, 0, hash_text(0, each->device->host)) &&
            (!worst || each->busy_seconds > worst->busy_seconds))
            worst = each;
    if (worst) {
        AUTO_FREE char *ranks = ranks_phrase(&worst->ranks);
        uint32_t unused = map_get(&free_devices, 0, hash_text(0, worst->device->host));
        inquiry_add(inquiry, "shared_gpu", 0,
                    "Shared GPU: on %s, %s all use GPU %u, while %u other%s that they can see ha%s "
                    "no work; give each rank its own, as with srun --gpus-per-task=1",
                    worst->device->host, ranks, worst->device->number, unused, plural(unused),
                    unused == 1 ? "s" : "ve");
        inquiry->findings.items[inquiry->findings.count - 1].comes_first = true;
    }
    ARRAY_EACH (each, list)
        free(each->ranks.items);
    free(list.items);
    map_free(&free_devices);
}
