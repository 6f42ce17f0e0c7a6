#include "reports/merge/exchange.h"

#include "reports/merge/exchange_values.h"
#include "reports/model/contexts.h"

static const char *exchange_word(struct exchange *x, struct catalog *catalog, const char *word)
{
    bool is_there = exchange_number(x, word != NULL, 2);
    AUTO_FREE char *text = is_there ? exchange_text(x, word) : NULL;
    return text ? catalog_word(catalog, text) : NULL;
}

static void exchange_catalog(struct exchange *x, struct catalog *catalog)
{
    EXCHANGE_EACH(x, i, catalog->modules.count)
    {
        struct profile_module given = GIVEN(x, catalog->modules.items[i]->identity);
        AUTO_FREE char *path = exchange_text(x, given.path);
        AUTO_FREE char *id = exchange_text(x, given.id);
        unsigned flags = exchange_number(x, given.flags, UINT32_MAX);
        x->in.failed |= !module_id_is_valid(id);
        uint32_t number = catalog_module(catalog, &(struct profile_module){path, id, flags});
        exchange_flag(x, &catalog->modules.items[number]->lacks_names);
    }
    EXCHANGE_EACH(x, i, catalog->functions.count)
    {
        struct function function = GIVEN(x, catalog->functions.items[i]);
        AUTO_FREE char *name = exchange_text(x, function.name);
        function.name = name;
        function.key = exchange_number(x, function.key, UINT64_MAX);
        function.module = exchange_word(x, catalog, function.module);
        function.file = exchange_word(x, catalog, function.file);
        function.line = exchange_number(x, function.line, UINT32_MAX);
        function.group = exchange_number(x, function.group, catalog->groups->names.count);
        *ARRAY_ADD(x->functions) = catalog_function(catalog, &function);
    }
    *ARRAY_ADD(x->sites) = 0;
    EXCHANGE_EACH(x, i, catalog->sites.count - 1)
    {
        struct site site = GIVEN(x, catalog->sites.items[i + 1]);
        site.function = exchange_index(x, site.function, &x->functions);
        site.file = exchange_word(x, catalog, site.file);
        site.line = exchange_number(x, site.line, UINT32_MAX);
        if (!x->in.failed)
            *ARRAY_ADD(x->sites) = catalog_site_like(catalog, site);
    }
}

static void exchange_contexts(struct exchange *x, struct model *model)
{
    EXCHANGE_EACH(x, i, model->contexts.count)
    {
        struct context given = GIVEN(x, model->contexts.items[i]);
        uint32_t parent = i ? exchange_index(x, given.parent, &x->contexts) : 0;
        uint32_t function = i ? exchange_index(x, given.function, &x->functions) : 0;
        uint32_t site = exchange_index(x, given.site, &x->sites);
        if (x->in.failed)
            return;
        uint32_t number = i ? context_child(model, parent, function, site) : 0;
        *ARRAY_ADD(x->contexts) = number;
        struct context *context = &model->contexts.items[number];
        for (int clock = 0; clock < CLOCK_KINDS; clock++) {
            exchange_sum(x, &context->self[clock]);
            exchange_sum(x, &context->samples[clock]);
            exchange_spread(x, &context->exclusive[clock]);
            exchange_spread(x, &context->inclusive[clock]);
        }
    }
    EXCHANGE_EACH(x, i, model->positions.count)
    {
        uint32_t context =
            exchange_index(x, GIVEN(x, model->positions.items[i].context), &x->contexts);
        double date = exchange_real(x, model->oldest_position_date);
        model->oldest_position_date =
            model->positions.count ? MIN(model->oldest_position_date, date) : date;
        exchange_rank_set(x, &model_position_at(model, context)->ranks);
    }
}

static void exchange_profiles(struct exchange *x, struct model *model)
{
    EXCHANGE_EACH(x, i, model->profiles.count)
    {
        uint32_t function = exchange_index(x, i, &x->functions);
        if (x->in.failed)
            return;
        struct function_profile *profile = model_profile_of(model, function);
        exchange_flag(x, &profile->is_listed);
        exchange_sum(x, &profile->samples);
        exchange_sum(x, &profile->calls);
        exchange_sum(x, &profile->serial_seconds);
        exchange_spread(x, &profile->charged);
        for (int clock = 0; clock < CLOCK_KINDS; clock++) {
            exchange_spread(x, &profile->self[clock]);
            exchange_spread(x, &profile->total[clock]);
        }
        exchange_events(x, profile->events);
    }
}

static void exchange_row(struct exchange *x, struct time_row *row)
{
    exchange_spread(x, &row->time);
    exchange_max(x, &row->greatest_share);
    exchange_sum(x, &row->samples);
    exchange_sum(x, &row->calls);
    exchange_sum(x, &row->in_calls);
    exchange_events(x, row->events);
    exchange_flag(x, &row->is_throttled);
}

static void exchange_table(struct exchange *x, struct time_table *table,
                           const renumbering *subjects)
{
    exchange_row(x, &table->total);
    EXCHANGE_EACH(x, i, table->rows.count)
    exchange_row(x, time_table_row(table, exchange_index(x, GIVEN(x, table->rows.items[i].subject),
                                                         subjects)));
}

static void exchange_regions(struct exchange *x, struct model *model)
{
    EXCHANGE_EACH(x, i, model->regions.nodes.count)
    {
        struct region like = GIVEN(x, model->regions.nodes.items[i]);
        like.parent = i ? exchange_index(x, like.parent, &x->regions) : 0;
        like.function = exchange_index(x, like.function, &x->functions);
        like.name = exchange_word(x, &model->catalog, like.name);
        like.id =
            (int64_t)(exchange_number(x, (uint64_t)like.id ^ INT64_MAX, UINT64_MAX) ^ INT64_MAX);
        like.kind = exchange_number(x, like.kind, REGION_KIND_COUNT);
        like.api = exchange_number(x, like.api, API_COUNT);
        if ((x->in.failed |= !like.name))
            return;
        uint32_t number = i ? region_child(model, &like) : 0;
        *ARRAY_ADD(x->regions) = number;
        struct region *region = &model->regions.nodes.items[number];
        region->function = like.function;
        region->name = like.name;
        exchange_flag(x, &region->is_throttled);
        exchange_flag(x, &region->is_on_main_thread);
        exchange_flag(x, &region->events_are_sampled);
        exchange_sum(x, &region->calls);
        exchange_sum(x, &region->samples);
        exchange_events(x, region->events);
        exchange_spread(x, &region->self);
        exchange_spread(x, &region->total);
        exchange_spread(x, &region->threads_self);
        exchange_spread(x, &region->threads_total);
    }
}

static void exchange_calls(struct exchange *x, struct call_tables *tables, enum call_key key)
{
    EXCHANGE_EACH(x, i, tables->by[key].rows.count)
    {
        struct call_row given = GIVEN(x, tables->by[key].rows.items[i]);
        enum call_group group = exchange_number(x, given.group, CALL_GROUP_COUNT);
        uint32_t function = exchange_index(x, given.function, &x->functions), place;
        if (key == BY_FILE) {
            AUTO_FREE char *path =
                exchange_text(x, GIVEN(x, tables->files.words.items[given.place]));
            place = word_table_add(&tables->files, path);
        } else {
            place = exchange_index(x, given.place, &x->sites);
        }
        struct call_row *row = call_table_row(&tables->by[key], group, function, place);
        double *const sums[] = {&row->calls, &row->bytes, &row->live_at_peak, &row->busiest_thread,
                                &row->mean_thread};
        TABLE_EACH (sum, sums)
            exchange_sum(x, *sum);
        TABLE_EACH (bin, row->size_bins)
            exchange_sum(x, bin);
        exchange_max(x, &row->most_threads);
        exchange_spread(x, &row->time);
    }
}

static void exchange_threads(struct exchange *x, struct thread_table *table)
{
    EXCHANGE_EACH(x, i, table->rows.count)
    {
        struct thread_row *row = thread_table_row(table, MIN(i, OTHER_THREADS));
        double *const sums[] = {&row->ranks, &row->kernel, &row->openmp, &row->lifetime};
        TABLE_EACH (sum, sums)
            exchange_sum(x, *sum);
        exchange_spread(x, &row->cpu);
    }
    EXCHANGE_EACH(x, i, table->functions.count)
    {
        struct thread_function part = GIVEN(x, table->functions.items[i]);
        part.thread = exchange_number(x, part.thread, OTHER_THREADS + 1);
        part.function = exchange_index(x, part.function, &x->functions);
        part.seconds = exchange_real(x, part.seconds);
        if (!x->is_writing && !x->in.failed)
            thread_table_add_function(table, part);
    }
}

static void exchange_programs(struct exchange *x, struct model *model)
{
    EXCHANGE_EACH(x, i, model->programs.count)
    {
        AUTO_FREE char *name = exchange_text(x, GIVEN(x, model->programs.items[i].name));
        struct program *program = model_program_named(model, name);
        *ARRAY_ADD(x->programs) = program - model->programs.items;
        exchange_ranks(x, &program->ranks);
        x->in.failed |= !program->ranks.count;
        exchange_sum(x, &program->other_threads_cpu);
        TABLE_EACH (table, program->tables)
            exchange_table(x, table, &x->functions);
    }
}

static float exchange_float(struct exchange *x, float value)
{
    double wide = exchange_real(x, value);
    return wide > -1e30 && wide < 1e30 ? (float)wide : 0;
}

static void exchange_summaries(struct exchange *x, struct rank_summaries *summaries)
{
    EXCHANGE_EACH(x, i, summaries->words.words.count)
    {
        AUTO_FREE char *word = exchange_text(x, GIVEN(x, summaries->words.words.items[i]));
        *ARRAY_ADD(x->words) = word_table_add(&summaries->words, word);
    }
    EXCHANGE_EACH(x, i, summaries->ranks.count)
    {
        if (!x->is_writing)
            ARRAY_ADD(summaries->ranks)->first_row = summaries->rows.count;
        struct rank_summary *summary =
            &summaries->ranks.items[x->is_writing ? i : summaries->ranks.count - 1];
        summary->host = exchange_index(x, summary->host, &x->words);
        summary->affinity = exchange_index(x, summary->affinity, &x->words);
        summary->program = exchange_index(x, summary->program, &x->programs);
        struct summary_times *times = &summary->times;
        float *const fields[] = {&times->wall,         &times->work,         &times->mpi,
                                 &times->queued,       &times->busy_threads, &times->team_size,
                                 &times->team_busiest, &times->team_mean,    &times->in_openmp};
        TABLE_EACH (field, fields)
            **field = exchange_float(x, **field);
        EXCHANGE_EACH(x, at, summary->row_count)
        {
            struct summary_row *row = x->is_writing
                                          ? &summaries->rows.items[summary->first_row + at]
                                          : ARRAY_ADD(summaries->rows);
            row->function = exchange_index(x, row->function, &x->functions);
            row->seconds = exchange_float(x, row->seconds);
            summary->row_count += !x->is_writing;
        }
    }
}

static void exchange_model(struct exchange *x, struct model *model)
{
    exchange_overview(x, &model->overview);
    exchange_catalog(x, &model->catalog);
    /* A batch whose every file is damaged has nothing else. */
    if (model->overview.ranks.count > x->ranks_before) {
        exchange_contexts(x, model);
        exchange_profiles(x, model);
        exchange_regions(x, model);
        TABLE_EACH (table, model->lines)
            exchange_table(x, table, &x->sites);
        for (int key = 0; key < CALL_KEYS; key++)
            exchange_calls(x, &model->calls, key);
        exchange_threads(x, &model->threads);
        exchange_sum(x, &model->samples);
        exchange_sum(x, &model->cut_samples);
        exchange_spread(x, &model->waiting_for_core);
        exchange_programs(x, model);
        exchange_summaries(x, &model->summaries);
    }
    renumbering *const lists[] = {&x->functions, &x->sites, &x->contexts,
                                  &x->regions,   &x->words, &x->programs};
    TABLE_EACH (list, lists)
        free((*list)->items);
}

struct bytes model_write(struct model *model)
{
    struct exchange x = {.is_writing = true};
    exchange_model(&x, model);
    return x.out;
}

bool model_absorb(struct model *model, const struct bytes *written)
{
    struct exchange x = {.in = reader_of(written)};
    exchange_model(&x, model);
    const struct overview *overview = &model->overview;
    return !x.in.failed && !reader_has_more(&x.in) &&
           model->summaries.ranks.count == overview->ranks.count &&
           (!overview->ranks.count ||
            (json_is_object(overview->first) && overview->hosts.words.count));
}
