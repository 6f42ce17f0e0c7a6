#include "reports/analysis/caveats.h"

#include "base/libraries.h"
#include "reports/analysis/gpu.h"
#include "reports/model/name_notes.h"
#include "reports/model/notes.h"

enum { MOST_RANGES_SHOWN = 12 };

char *ranks_phrase(const rank_set *ranks)
{
    char *list = rank_set_text(ranks, MOST_RANGES_SHOWN);
    return reconcat(list, rank_set_size(ranks) == 1 ? "rank " : "ranks ", list, NULL);
}

static void add_for_ranks(word_list *caveats, const struct overview *overview, const char *text,
                          const rank_set *ranks)
{
    AUTO_FREE char *phrase = ranks_phrase(ranks);
    *ARRAY_ADD(*caveats) = rank_set_size(ranks) == overview->ranks.count
                               ? xstrdup(text)
                               : formatted("%s (%s)", text, phrase);
}

static void add_absent_ranks(word_list *caveats, const struct overview *overview)
{
    if (overview->missing.count) {
        AUTO_FREE char *phrase = ranks_phrase(&overview->missing);
        *ARRAY_ADD(*caveats) = formatted("missing, and left out: %s", phrase);
    }
    ARRAY_EACH (note, overview->damaged) {
        AUTO_FREE char *phrase = ranks_phrase(&note->ranks);
        *ARRAY_ADD(*caveats) = formatted("damaged, and left out: %s (%s)", phrase, note->text);
    }
}

static bool has_generated_functions(const struct catalog *catalog)
{
    ARRAY_EACH (function, catalog->functions)
        if (strcmp(function_kind(function), FRAME_GENERATED) == 0)
            return true;
    return false;
}

static const char *first_module_of(const struct catalog *catalog, const char *family)
{
    ARRAY_EACH (module, catalog->modules)
        if (library_is((*module)->name, family))
            return (*module)->name;
    return NULL;
}

static void add_unseen_gpus(word_list *caveats, const struct model *model)
{
    const char *cuda = first_module_of(&model->catalog, CUDA_RUNTIMES "," CUDA_LIBRARIES);
    const char *other = first_module_of(&model->catalog, HIP_RUNTIMES "," ONEAPI_RUNTIMES);
    if (cuda && !model_has_devices(model))
        *ARRAY_ADD(*caveats) = formatted(
            model->overview.watches_devices
                ? "%s is loaded, but no work on a GPU was measured"
                : "%s is loaded, but time on the GPU is not measured; for that, run prun -g gpu",
            cuda);
    if (other)
        *ARRAY_ADD(*caveats) = formatted(
            "%s is loaded, but time on the GPU is not measured: prun sees only NVIDIA's", other);
}

static void add_unseen_work(word_list *caveats, const struct model *model)
{
    const struct catalog *catalog = &model->catalog;
    /* A recorder that counts these reads Python's frames, or says itself why it cannot. */
    bool knows_python = measures_find(&model->overview.measures, TORN_PYTHON_STACKS_NAME);
    bool has_generated = has_generated_functions(catalog);
    const char *interpreter = NULL;
    ARRAY_EACH (entry, catalog->modules) {
        const struct catalog_module *module = *entry;
        if ((knows_python && library_is(module->name, PYTHONS)) ||
            (has_generated && library_is(module->name, LIBJVM "," LIBJULIA)))
            continue;
        interpreter =
            !interpreter && library_is(module->name, INTERPRETERS) ? module->name : interpreter;
    }
    if (interpreter)
        *ARRAY_ADD(*caveats) = formatted(
            "%s is loaded: its own functions are shown, not those of the scripts that it runs",
            interpreter);
}

/* By the rolled-up tree, since what an MPI library loads for itself has no row to be named. */
static void add_name_notes(word_list *caveats, const struct model *model)
{
    AUTO_FREE double *shares = xcalloc(model->catalog.functions.count + 1, sizeof *shares);
    const struct context *root = model->contexts.items;
    enum clock_kind clock =
        root->inclusive[CLOCK_CPU].sum > root->inclusive[CLOCK_WALL].sum ? CLOCK_CPU : CLOCK_WALL;
    ARRAY_EACH (context, model->contexts) {
        /* A program's entry code is on every stack, and in no table. */
        const struct spread *amounts = context->parent ? context->inclusive : context->exclusive;
        if (context != root && !context->is_recursion && root->inclusive[clock].sum > 0)
            shares[context->function] += amounts[clock].sum / root->inclusive[clock].sum;
    }
    name_notes_add(caveats, &model->catalog, shares);
}

word_list caveats_collect(const struct model *model)
{
    const struct overview *overview = &model->overview;
    word_list caveats = {0};
    add_absent_ranks(&caveats, overview);
    ARRAY_EACH (note, overview->warnings)
        add_for_ranks(&caveats, overview, note->text, &note->ranks);
    ARRAY_EACH (note, overview->injections)
        if (strcmp(note->text, "outside") == 0)
            add_for_ranks(&caveats, overview,
                          "a static program, or one without the sampler, was sampled from outside: "
                          "stacks over 16 KB are cut, and brief threads may be missed",
                          &note->ranks);
    add_name_notes(&caveats, model);
    add_unseen_gpus(&caveats, model);
    add_unseen_work(&caveats, model);
    model_add_notes(model, &caveats);
    if (model->samples < FEW_SAMPLES && !model_measure(model)->is_exact)
        *ARRAY_ADD(caveats) = xstrdup("too few samples to rank functions; run longer, or raise -F");
    return caveats;
}
