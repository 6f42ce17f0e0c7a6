/* Code that was built without optimisation or for narrow vectors, and a hot loop that is scalar.
 * Only the program's own code counts, since that is what a user can build again. */
#include "reports/analysis/findings/inquiry.h"
#include "reports/analysis/loop_places.h"

static const double LEAST_UNOPTIMISED_SHARE = 0.2, LEAST_NARROW_SHARE = 0.2,
                    LEAST_SCALAR_SHARE = 0.2;

enum { NARROW_BITS = 128, LEAST_SAMPLES = 25 };

/* What turns sums over ranks and threads into seconds of the run. */
struct scale {
    double ranks;
    double busy_threads;
    double least_seconds;
};

/* The share is of the time with a core, so that a crowded machine hides no finding. */
static struct scale scale_of(const struct inquiry *inquiry, double least_share)
{
    const struct model *model = inquiry->model;
    struct scale scale = {.ranks = (double)model->summaries.ranks.count};
    double queued = 0;
    ARRAY_EACH (summary, model->summaries.ranks) {
        scale.busy_threads += MAX(summary->times.busy_threads, 1);
        queued += summary->times.queued / scale.ranks;
    }
    scale.least_seconds = MAX(least_share * (inquiry->wall - queued),
                              LEAST_SAMPLES * inquiry->sample_seconds / scale.busy_threads);
    return scale;
}

/* The main thread may only wait while others do the work. */
static double run_seconds(const struct scale *scale, const double sums[CLOCK_KINDS])
{
    return MAX(sums[CLOCK_WALL] / scale->ranks, sums[CLOCK_CPU] / scale->busy_threads);
}

/* The time of one kind in a module, and the function that has most of it. */
struct module_time {
    double sums[CLOCK_KINDS];
    uint32_t top_function;
    double top_seconds;
    bool is_cleared;
};

struct module_times {
    ARRAY(struct module_time) modules;
    struct map numbers;
};

/* NULL unless the function is the program's own. */
static struct module_time *add_time(struct module_times *times, const struct model *model,
                                    uint32_t number, const double sums[CLOCK_KINDS])
{
    const struct function *function = number == NO_FUNCTION ? NULL : model_function(model, number);
    if (!function || function->group != GROUP_USER || !function->module)
        return NULL;
    uint32_t *known = map_at(&times->numbers, 0, hash_text(1, function->module));
    struct module_time *module = ARRAY_NUMBERED(times->modules, known, .top_function = number);
    for (int clock = 0; clock < CLOCK_KINDS; clock++)
        module->sums[clock] += sums[clock];
    if (sums[CLOCK_CPU] > module->top_seconds) {
        module->top_seconds = sums[CLOCK_CPU];
        module->top_function = number;
    }
    return module;
}

/* All zeros if none has enough. It frees `times`. */
static struct module_time worst_module(struct module_times *times, const struct scale *scale)
{
    struct module_time worst = {0};
    ARRAY_EACH (module, times->modules)
        if (!module->is_cleared && run_seconds(scale, module->sums) >
                                       MAX(run_seconds(scale, worst.sums), scale->least_seconds))
            worst = *module;
    free(times->modules.items);
    map_free(&times->numbers);
    return worst;
}

static bool is_in_module(const struct model *model, uint32_t function,
                         const struct module_time *module)
{
    return function != NO_FUNCTION && model_function(model, function)->module ==
                                          model_function(model, module->top_function)->module;
}

void find_unoptimised_code(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    struct scale scale = scale_of(inquiry, LEAST_UNOPTIMISED_SHARE);
    struct module_times times = {0};
    ARRAY_EACH (code, model->loops.code)
        add_time(&times, model, code->function, code->unoptimised_seconds);
    struct module_time worst = worst_module(&times, &scale);
    double spent = run_seconds(&scale, worst.sums);
    if (spent <= 0)
        return;
    ARRAY_EACH (code, model->loops.code)
        if (is_in_module(model, code->function, &worst))
            claim_function(inquiry, code->function, run_seconds(&scale, code->unoptimised_seconds));
    double seconds = claims_settle(inquiry, 0);
    AUTO_FREE char *name = inquiry_name(inquiry, worst.top_function);
    inquiry_add(
        inquiry, "unoptimised", seconds,
        "No optimisation: %.2f s are spent in code of %s that was compiled without it, most "
        "in %s; %s -O2",
        spent, model_function(model, worst.top_function)->module, name,
        seconds > 0 ? "building with" : "build with");
}

void find_narrow_vectors(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    unsigned cpu_bits = loop_table_cpu_bits(&model->loops);
    if (cpu_bits <= NARROW_BITS)
        return;
    struct scale scale = scale_of(inquiry, LEAST_NARROW_SHARE);
    struct module_times times = {0};
    ARRAY_EACH (loop, model->loops.rows) {
        struct module_time *module =
            add_time(&times, model, loop_site(model, loop)->function, loop->narrow_seconds);
        /* Then the compiler was told of a newer CPU, and chose its widths itself. */
        if (module)
            module->is_cleared |= loop->uses_extensions;
    }
    struct module_time worst = worst_module(&times, &scale);
    double spent = run_seconds(&scale, worst.sums);
    if (spent <= 0)
        return;
    double saved_share = 1 - (double)NARROW_BITS / cpu_bits;
    ARRAY_EACH (loop, model->loops.rows)
        if (is_in_module(model, loop_site(model, loop)->function, &worst))
            claim_function(inquiry, loop_site(model, loop)->function,
                           saved_share * run_seconds(&scale, loop->narrow_seconds));
    double seconds = claims_settle(inquiry, 0);
    AUTO_FREE char *name = inquiry_name(inquiry, worst.top_function);
    inquiry_add(
        inquiry, "narrow_vectors", seconds,
        "Narrow vectors: the loops of %s, most of all in %s, compute on vectors of %d bits, "
        "and the CPU has %u; %s for this CPU, as by -march=native%s",
        model_function(model, worst.top_function)->module, name, NARROW_BITS, cpu_bits,
        seconds > 0 ? "building" : "build", seconds > 0 ? "," : "");
}

static bool is_scalar(const struct model *model, const struct loop_row *loop)
{
    return loop->site && loop_vector_share(loop) <= MOST_PACKED_IN_SCALAR_LOOP &&
           model_function(model, loop_site(model, loop)->function)->group == GROUP_USER;
}

/* It promises no saving: the machine code does not show whether the loop could be vectorised. */
void find_scalar_loop(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    struct scale scale = scale_of(inquiry, LEAST_SCALAR_SHARE);
    const struct loop_row *hottest = NULL;
    double most = scale.least_seconds;
    size_t count = 0;
    ARRAY_EACH (loop, model->loops.rows) {
        double seconds = is_scalar(model, loop) ? run_seconds(&scale, loop->scalar_seconds) : 0;
        count += seconds > scale.least_seconds;
        hottest = seconds > most ? loop : hottest;
        most = MAX(most, seconds);
    }
    if (!hottest)
        return;
    double percent = 100 * loop_vector_share(hottest);
    AUTO_FREE char *name = inquiry_name(inquiry, loop_site(model, hottest)->function);
    AUTO_FREE char *place = loop_place_text(model, hottest);
    AUTO_FREE char *contents = loop_contents_text(hottest);
    AUTO_FREE char *packed = percent < 0.5 ? xstrdup("none") : formatted("only %.0f%%", percent);
    AUTO_FREE char *others =
        count > 1 ? formatted("; -O loops shows %zu more like it", count - 1) : xstrdup("");
    inquiry_add(inquiry, "scalar_loop", 0,
                "Scalar loop: the loop at %s in %s takes %.2f s (%.0f%% of the run), and %s of its "
                "floating-point arithmetic is on vectors%s%s%s. The compiler says why, with gcc's "
                "-fopt-info-vec-missed or clang's -Rpass-analysis=loop-vectorize",
                place, name, most, 100 * MIN(most / inquiry->wall, 1), packed,
                *contents ? "; it has " : "", contents, others);
}
