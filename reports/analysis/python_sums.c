#include "reports/analysis/python_sums.h"

#include "reports/model/python_code.h"

struct summation {
    python_sums sums;
    struct map numbers;
    bool main_thread_only;
};

/* Returns 1 + the sum's index. */
static uint32_t add_to(struct summation *summation, struct python_sum like, uint64_t key,
                       const struct python_time *time)
{
    uint32_t *number = map_at(&summation->numbers, like.parent, key);
    struct python_sum *sum =
        ARRAY_NUMBERED(summation->sums, number, .name = like.name ? xstrdup(like.name) : NULL,
                       .site = like.site, .parent = like.parent);
    for (int state = 0; state < PYTHON_STATES; state++) {
        double others = summation->main_thread_only ? 0 : time->other_threads[state];
        sum->seconds[state] += time->main_thread[state] + others;
        sum->total += time->main_thread[state] + others;
        sum->weight += time->main_thread[state] + (state == BLOCKED_OTHERWISE ? 0 : others);
    }
    return *number;
}

static uint32_t add_to_named(struct summation *summation, uint32_t parent, const char *name,
                             const struct python_time *time)
{
    struct python_sum like = {(char *)name, {.function = NO_FUNCTION}, .parent = parent};
    return add_to(summation, like, hash_text(1, name), time);
}

static void add_import(struct summation *summation, const char *file,
                       const struct python_time *time)
{
    uint32_t imports = add_to_named(summation, 0, IMPORTS_NAME, time);
    if (!file) {
        add_to_named(summation, imports, FINDING_MODULES_NAME, time);
        return;
    }
    AUTO_FREE char *module = python_module_name(file);
    AUTO_FREE char *package = xstrndup(module, strcspn(module, "."));
    uint32_t above = add_to_named(summation, imports, package, time);
    if (strcmp(module, package) != 0)
        add_to_named(summation, above, module, time);
}

python_sums python_sums_of(const struct model *model, enum python_key key, bool main_thread_only)
{
    struct summation summation = {.main_thread_only = main_thread_only};
    const struct site *sites = model->catalog.sites.items;
    ARRAY_EACH (time, model->python.rows) {
        if (!time->site)
            continue;
        struct site site = sites[time->site];
        const struct function *function = model_function(model, site.function);
        if (key == BY_PYTHON_LINE) {
            if (function_is_python(function) && !python_is_importlib(function))
                add_to(&summation, (struct python_sum){.site = site}, time->site, time);
        } else if (time->is_import) {
            add_import(&summation, sites[time->module].file, time);
        } else {
            site = (struct site){site.function, function->file, function->line};
            add_to(&summation, (struct python_sum){.site = site}, site.function, time);
        }
    }
    map_free(&summation.numbers);
    return summation.sums;
}

void python_sums_free(python_sums *sums)
{
    ARRAY_EACH (sum, *sums)
        free(sum->name);
    free(sums->items);
}
