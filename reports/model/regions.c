#include "reports/model/regions.h"

#include <ctype.h>
#include <inttypes.h>

#include "reports/model/model.h"
#include "symbolize/demangle.h"

/* Kokkos names a kernel without a label after the type of its functor, and of its tag. */
static char *demangle_types(const char *name)
{
    static const char PREFIX[] = "typeinfo name for ";
    AUTO_FREE char *copy = xstrdup(name);
    char *text = NULL;
    for (char *rest = copy; rest;) {
        AUTO_FREE char *symbol = concat("_ZTS", strsep(&rest, "/"), NULL);
        AUTO_FREE char *type = demangle(symbol);
        if (!starts_with(type, PREFIX) ||
            !(isdigit((unsigned char)symbol[4]) || strchr("NZ", symbol[4])))
            return reconcat(text, name, NULL);
        text = reconcat(text, text ? text : "", text ? "/" : "", type + strlen(PREFIX), NULL);
    }
    return text;
}

static char *readable_name(const struct profile_region *region)
{
    const char *name = region->name;
    if (starts_with(name, "_Z") || (starts_with(name, "__") && strstr(name, "_MOD_")))
        return demangle(name);
    return region->api == API_KOKKOS ? demangle_types(name) : xstrdup(name);
}

static void name_region(struct catalog *catalog, const struct profile_region *given,
                        const uint32_t *modules, struct region *region)
{
    if (given->kind == REGION_CALL) {
        region->function = catalog_wrapped_function(catalog, given->name, given->number);
    } else if (given->kind == REGION_FUNCTION) {
        region->function = given->module
                               ? catalog_chain(catalog, modules[given->module], given->number)[1]
                               : catalog_marker(catalog, MARKER_GENERATED_CODE);
    } else {
        AUTO_FREE char *name = readable_name(given);
        region->id = given->kind == REGION_NUMBERED ? (int64_t)given->number : 0;
        AUTO_FREE char *label =
            given->kind == REGION_NUMBERED
                ? formatted("#%" PRId64 "%s%s", region->id, *name ? "." : "", name)
                : concat("[R]", name, NULL);
        region->function = catalog_bracket_row(catalog, label, GROUP_USER);
        region->name = *name ? catalog_word(catalog, name) : NULL;
    }
    if (!region->name)
        region->name = catalog->functions.items[region->function].name;
}

uint32_t region_child(struct model *model, const struct region *wanted)
{
    struct region_tree *tree = &model->regions;
    uint32_t *number =
        map_at(&tree->numbers, wanted->parent, (uint64_t)wanted->kind << 32 | wanted->function);
    if (*number)
        return *number;
    const word_list *patterns = &model->selection.regions;
    bool is_selected = tree->nodes.items[wanted->parent].is_selected ||
                       (wanted->kind != REGION_CALL &&
                        (name_matches(patterns, wanted->name) ||
                         name_matches(patterns, model_function(model, wanted->function)->name)));
    *ARRAY_ADD(tree->nodes) = (struct region){.parent = wanted->parent,
                                              .function = wanted->function,
                                              .name = wanted->name,
                                              .id = wanted->id,
                                              .kind = wanted->kind,
                                              .api = wanted->api,
                                              .is_selected = is_selected};
    return *number = tree->nodes.count - 1;
}

void regions_name_root(struct model *model)
{
    struct region *root = &model->regions.nodes.items[0];
    root->name = OUTSIDE_REGIONS_NAME;
    root->function = catalog_bracket_row(&model->catalog, OUTSIDE_REGIONS_NAME, GROUP_USER);
}

uint32_t *regions_of_profile(struct model *model, const struct profile *profile,
                             const uint32_t *modules)
{
    uint32_t *numbers = xcalloc(profile->regions.count + 1, sizeof *numbers);
    ARRAY_EACH (given, profile->regions) {
        struct region region = {
            .parent = numbers[given->parent], .kind = given->kind, .api = given->api};
        name_region(&model->catalog, given, modules, &region);
        numbers[given - profile->regions.items + 1] = region_child(model, &region);
    }
    return numbers;
}

static bool is_annotation(const struct model *model, const struct region *region)
{
    return region != model->regions.nodes.items && region->kind != REGION_CALL &&
           (region->calls > 0 || region->threads_self.sum != 0);
}

bool regions_exist(const struct model *model)
{
    ARRAY_EACH (region, model->regions.nodes)
        if (is_annotation(model, region))
            return true;
    return false;
}

bool regions_come_first(const struct model *model)
{
    double covered = 0;
    ARRAY_EACH (region, model->regions.nodes) {
        if (!is_annotation(model, region) || !region->is_on_main_thread)
            continue;
        if (region->api == API_PAT || region->api == API_CALIPER || region->api == API_COMPILER)
            return true;
        covered += region->parent ? 0 : region->total.sum;
    }
    return covered > model->regions.nodes.items[0].total.sum / 2;
}

void region_tree_free(struct region_tree *tree)
{
    ARRAY_EACH (region, tree->nodes)
        efficiency_sums_free(&region->efficiency);
    free(tree->nodes.items);
    map_free(&tree->numbers);
}
