#include "tests/unit/made_up_ranks.h"

#include "reports/merge/finish.h"
#include "reports/merge/rank_merge.h"
#include "tests/unit/suites.h"

struct profile made_up_rank(void)
{
    struct profile profile = {.facts = json_pack("{sb si si s[sssss]}", "ended", true, "exit_code",
                                                 0, "frequency", 250, "groups", "mpi", "omp",
                                                 "pthread", "io", "heap")};
    profile_start_metrics(&profile, 1);
    ARRAY_ADD(profile.threads)->flags = THREAD_MAIN;
    return profile;
}

static uint64_t frame_named(struct profile *profile, const char *name, unsigned line)
{
    ARRAY_EACH (frame, profile->named_frames)
        if (strcmp(frame->name, name) == 0 && frame->line == line)
            return FIRST_NAMED_FRAME + (frame - profile->named_frames.items);
    *ARRAY_ADD(profile->named_frames) =
        (struct named_frame){xstrdup("made-up"), xstrdup(name), xstrdup("app.py"), 1, line};
    return FIRST_NAMED_FRAME + profile->named_frames.count - 1;
}

uint32_t made_up_stack(struct profile *profile, const char *stack)
{
    AUTO_FREE char *copy = concat("start ", stack, NULL);
    uint32_t node = 0;
    for (char *rest = copy; rest;) {
        char *line = strsep(&rest, " ");
        const char *name = strsep(&line, ":");
        uint64_t address = frame_named(profile, name, line ? strtoul(line, NULL, 10) : 1);
        *ARRAY_ADD(profile->nodes) = (struct profile_node){node, 0, address};
        node = profile->nodes.count;
    }
    return node;
}

void made_up_cell(struct profile *profile, const char *stack, uint32_t thread, uint32_t metric,
                  double weight)
{
    uint32_t node = made_up_stack(profile, stack);
    while (profile->threads.count <= thread) {
        uint32_t order = profile->threads.count;
        ARRAY_ADD(profile->threads)->order = order;
    }
    *ARRAY_ADD(profile->cells) = (struct profile_cell){
        .node = node, .thread = thread, .metric = metric, .samples = 1, .weight = (uint64_t)weight};
}

void made_up_call(struct profile *profile, const char *stack, struct profile_call call)
{
    call.name = xstrdup(call.name);
    call.file = xstrdup(call.file ? call.file : "");
    call.node = stack ? made_up_stack(profile, stack) : 0;
    *ARRAY_ADD(profile->calls) = call;
}

struct model made_up_model(struct selection selection)
{
    static struct groups groups;
    static struct name_library names = {.folder = "", .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!groups.names.count)
        ck_assert_ptr_null(groups_load(&groups, NULL));
    return model_new(&names, &groups, &selection);
}

void add_made_up_ranks(struct model *model, const struct profile *ranks, unsigned first,
                       unsigned end)
{
    struct rank_state *merge = rank_merge_begin(model);
    for (unsigned rank = first; rank < end; rank++)
        rank_merge_add(merge, rank, &ranks[rank]);
    rank_merge_end(merge);
}

struct model model_of_ranks(struct profile *ranks, unsigned count, struct selection selection)
{
    struct model model = made_up_model(selection);
    add_made_up_ranks(&model, ranks, 0, count);
    model_finish(&model);
    for (unsigned rank = 0; rank < count; rank++)
        profile_free(&ranks[rank]);
    return model;
}

uint32_t function_named(struct model *model, const char *name)
{
    uint32_t found = NO_FUNCTION;
    ARRAY_EACH (function, model->catalog.functions)
        if (strcmp(function->name, name) == 0) {
            ck_assert_msg(found == NO_FUNCTION, "two functions are named %s", name);
            found = function - model->catalog.functions.items;
        }
    ck_assert_msg(found != NO_FUNCTION, "no function is named %s", name);
    return found;
}

char *path_text(const struct model *model, uint32_t path)
{
    function_path functions = {0};
    path_tree_functions(&model->calls.paths, path, &functions);
    char *text = xstrdup("");
    ARRAY_EACH (function, functions) {
        const char *name = model_function(model, *function)->name;
        if (strcmp(name, "start") != 0)
            text = reconcat(text, text, *text ? " " : "", name, NULL);
    }
    free(functions.items);
    return text;
}
