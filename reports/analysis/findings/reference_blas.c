/* Linear algebra that runs in Netlib's reference code, where a tuned library is many times faster.
 * A library's name says little, since tuned ones pass for libblas.so.3, and programs bring copies
 * of the reference. But a tuned routine hands its work to kernels, and Netlib's does it itself. */
#include "base/libraries.h"
#include "reports/analysis/findings/inquiry.h"

static const double LEAST_SHARE = 0.1, LEAST_OWN_PART = 0.8;

/* Those of levels 2 and 3, without the letter for their type. A tuned routine of level 1 does
 * much itself if its vectors are short. */
#define MATRIX_ROUTINES                                                                       \
    "gemm,symm,hemm,syrk,herk,syr2k,her2k,trmm,trsm,gemv,gbmv,symv,hemv,sbmv,hbmv,spmv,hpmv," \
    "trmv,tbmv,tpmv,trsv,tbsv,tpsv,ger,geru,gerc,syr,her,syr2,her2,spr,hpr,spr2,hpr2"

enum origin { FROM_ELSEWHERE, FROM_BLAS, FROM_LAPACK, ORIGINS };

struct tally {
    double seconds;
    uint32_t top;
    double top_seconds;
    const struct library *library; /* of the top function */
};

/* Debian keeps each implementation in a folder of its name. */
static bool is_tuned(const struct library *library)
{
    AUTO_FREE char *folder =
        xstrndup(library->path, MAX(file_name(library->path) - library->path - 1, 0));
    return library_is(library->path, TUNED_BLAS) || library_is(folder, TUNED_BLAS_FOLDERS);
}

static const char *without_cblas(const char *name)
{
    return starts_with(name, "cblas_") ? name + strlen("cblas_") : name;
}

/* Whether it is named as BLAS's routines are. A C function named dgemm is the program's own, and
 * Fortran's has that name only in DWARF. */
static bool is_routine(const struct function *function)
{
    const char *suffix = strchrnul(function->name, '_');
    if (!*suffix)
        return function->file && library_is(function->file, "*.f,*.F,*.f90,*.F90");
    return without_cblas(function->name) != function->name || library_is(suffix, "_,_64_");
}

static bool is_matrix_routine(const struct function *function)
{
    const char *name = without_cblas(function->name);
    AUTO_FREE char *stem = xstrndup(name, strcspn(name, "_"));
    return is_routine(function) && *stem && strchr("sdcz", *stem) &&
           library_is(stem + 1, MATRIX_ROUTINES);
}

static bool works_itself(const struct function_profile *profile)
{
    return profile->self[CLOCK_CPU].sum >= LEAST_OWN_PART * profile->total[CLOCK_CPU].sum;
}

static enum origin origin_of(const struct function *function,
                             const struct function_profile *profile, const struct library *library)
{
    if (is_tuned(library))
        return FROM_ELSEWHERE;
    if (is_matrix_routine(function))
        return works_itself(profile) ? FROM_BLAS : FROM_ELSEWHERE;
    if (!library->is_path_real)
        return FROM_ELSEWHERE;
    return library_is(library->path, REFERENCE_BLAS) && is_routine(function) ? FROM_BLAS
           : library_is(library->path, REFERENCE_LAPACK)                     ? FROM_LAPACK
                                                                             : FROM_ELSEWHERE;
}

/* Where other threads do the work, the main one waits for the mean of them. */
static double wall_seconds(const struct model *model, const struct function_profile *profile,
                           double threads)
{
    return MAX(profile->self[CLOCK_WALL].sum / (double)model->summaries.ranks.count,
               profile->self[CLOCK_CPU].sum / threads);
}

static void claim_routines(struct inquiry *inquiry, struct tally tallies[ORIGINS])
{
    const struct model *model = inquiry->model;
    double threads = 0;
    ARRAY_EACH (summary, model->summaries.ranks)
        threads += MAX(summary->times.busy_threads, 1);
    for (uint32_t number = 0; number < model->profiles.count; number++) {
        const struct function_profile *profile = &model->profiles.items[number];
        const struct function *function = model_function(model, number);
        double seconds = wall_seconds(model, profile, threads);
        const struct library *library =
            seconds > 0 ? library_table_find(&model->libraries, function->module_path) : NULL;
        enum origin origin = library ? origin_of(function, profile, library) : FROM_ELSEWHERE;
        if (origin == FROM_ELSEWHERE)
            continue;
        claim_function(inquiry, number, seconds);
        struct tally *tally = &tallies[origin];
        tally->seconds += seconds;
        if (seconds > tally->top_seconds)
            *tally = (struct tally){tally->seconds, number, seconds, library};
    }
}

void find_reference_blas(struct inquiry *inquiry)
{
    struct tally tallies[ORIGINS] = {{0}};
    claim_routines(inquiry, tallies);
    double seconds = claims_settle(inquiry, LEAST_SHARE);
    bool is_blas = tallies[FROM_BLAS].seconds >= tallies[FROM_LAPACK].seconds;
    const struct tally *most = &tallies[is_blas ? FROM_BLAS : FROM_LAPACK];
    const struct tally *rest = &tallies[is_blas ? FROM_LAPACK : FROM_BLAS];
    if (seconds <= 0 || !most->library)
        return;
    AUTO_FREE char *name = inquiry_name(inquiry, most->top);
    AUTO_FREE char *more = rest->seconds < 0.01
                               ? xstrdup("")
                               : formatted(", and %.2f s in the reference %s", rest->seconds,
                                           is_blas ? "LAPACK" : "BLAS");
    /* OpenBLAS's LAPACK is mostly Netlib's. */
    inquiry_add(inquiry, "reference_blas", seconds,
                "Reference %s: %.2f s are spent in the untuned routines of %s, most in %s%s; %s,",
                is_blas ? "BLAS" : "LAPACK", most->seconds, most->library->path, name, more,
                is_blas ? "a tuned BLAS, such as OpenBLAS, BLIS or MKL"
                        : "a vendor's LAPACK, such as MKL, AOCL or ArmPL");
}
