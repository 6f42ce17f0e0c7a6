#include "reports/merge/rank_libraries.h"

void rank_libraries_count(struct rank_state *rank, const struct resolved_stack *stack,
                          enum clock_kind clock, double amount)
{
    bool is_pruns_own = stack->context != stack->callees_parent;
    if (stack->caller.module && !is_pruns_own && amount != 0)
        SPARSE_TOUCH(rank->module_amounts, stack->caller.module - 1)->on[clock] += amount;
}

static struct library *library_of(struct rank_state *rank, uint32_t module)
{
    struct catalog *catalog = &rank->model->catalog;
    const json_t *real_paths = json_object_get(rank->profile->facts, REAL_PATHS_FACT);
    const char *loaded = catalog->modules.items[module]->identity.path;
    const char *real = fact_text(real_paths, loaded);
    struct library *library = library_table_row(
        &rank->model->libraries, &(struct library){catalog_word(catalog, *real ? real : loaded),
                                                   .loaded_path = catalog_word(catalog, loaded)});
    library->is_path_real |= real_paths != NULL;
    return library;
}

void rank_libraries_add(struct rank_state *rank)
{
    struct model *model = rank->model;
    /* Processes can reach one file by different links. */
    SPARSE_EACH (module, rank->module_amounts) {
        const struct library *library = library_of(rank, *module);
        struct clock_amounts *sums =
            SPARSE_TOUCH(rank->library_amounts, library - model->libraries.rows.items);
        for (int clock = 0; clock < CLOCK_KINDS; clock++)
            sums->on[clock] += rank->module_amounts.items[*module].on[clock];
    }
    SPARSE_EACH (number, rank->library_amounts) {
        struct library *library = &model->libraries.rows.items[*number];
        const double *amounts = rank->library_amounts.items[*number].on;
        spread_add(&library->time, &model->overview.ranks, amounts[CLOCK_WALL]);
        spread_add(&library->cpu_time, &model->overview.ranks, amounts[CLOCK_CPU]);
    }
    SPARSE_CLEAR(rank->module_amounts);
    SPARSE_CLEAR(rank->library_amounts);
}
