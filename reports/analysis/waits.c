/* -O waits: the time in MPI as waiting and transfer, and the code that made partners late. */
#include "reports/timeline/waits/waits.h"

#include <math.h>

#include "reports/analysis/caveats.h"
#include "reports/analysis/measure.h"
#include "reports/analysis/wait_labels.h"
#include "reports/timeline/timeline.h"

enum { USUAL_ROWS = 15, MOST_CAUSES_OF_SITE = 10 };

/* Of a table's total. */
static const double LEAST_SHOWN_SHARE = 0.005;

struct ranked {
    double seconds;
    uint32_t index;
};

typedef ARRAY(struct ranked) ranking;

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds) : COMPARE(a->index, b->index);
}

/* One table, while it is being filled. */
struct listing {
    const struct analysis *analysis;
    const struct wait_states *states;
    struct table *table;
    struct labels labels;
    ranking rows;
};

static struct listing begin_listing(struct table *table, const struct analysis *analysis)
{
    const struct wait_states *states = wait_states_of(analysis->model);
    return (struct listing){analysis, states, table, wait_labels_new(states), {0}};
}

static void add_ranked_rows(struct listing *listing, double total,
                            struct row *(*add_row)(struct listing *listing, uint32_t index))
{
    size_t hidden = 0;
    ARRAY_SORT(listing->rows, compare_ranked);
    ARRAY_EACH (row, listing->rows) {
        bool is_small =
            row - listing->rows.items >= USUAL_ROWS || row->seconds < LEAST_SHOWN_SHARE * total;
        hidden += add_row(listing, row->index)->is_hidden =
            is_small && !listing->analysis->settings->shows_all_rows;
    }
    if (hidden)
        table_add_hint(listing->table, "Not shown: %zu more; -O waits -T shows all.", hidden);
    labels_free(&listing->labels);
    free(listing->rows.items);
}

static double rank_or_unknown(unsigned rank)
{
    return rank == NO_RANK ? NAN : (double)rank;
}

static void add_split_columns(struct table *table, bool is_summed)
{
    static const char *const names[][2] = {{"seconds", "In MPI"},
                                           {"waiting", "Waiting"},
                                           {"transfer", "Transfer"},
                                           {"not_split", "Not Split"}};
    TABLE_EACH (name, names)
        TABLE_COLUMN(table, (*name)[0], (*name)[1], COLUMN_SECONDS, .is_summed = is_summed,
                     .decimals = 3);
}

static void put_split(struct table *table, const struct wait_split *split)
{
    /* The sums are rounded in different orders. */
    double rest = round((split->seconds - split->waiting - split->transfer) * 1e9) / 1e9;
    table_put_number(table, split->seconds);
    table_put_number(table, split->waiting);
    table_put_number(table, split->transfer);
    table_put_number(table, rest > 0 ? rest : 0);
}

static json_t *causes_json(const struct wait_states *states, uint32_t place)
{
    json_t *causes = json_array();
    ARRAY_EACH (charge, states->charges)
        if (charge->place == place && json_array_size(causes) < MOST_CAUSES_OF_SITE) {
            json_t *cause = wait_place_json(states, &states->places.items[charge->cause]);
            json_object_set_new(cause, "seconds", json_real(charge->seconds));
            json_array_append_new(causes, cause);
        }
    return causes;
}

static const struct {
    const char *key;
    const char *role;
} kinds[WAIT_KINDS] = {
    {"late_sender", "sender"}, {"late_receiver", "receiver"}, {"late_for_collective", "member"}};

static struct row *add_site_row(struct listing *listing, uint32_t index)
{
    struct table *table = listing->table;
    const struct wait_place *place = &listing->states->places.items[index];
    struct row *row = table_add_row(table, wait_place_label(&listing->labels, place));
    put_split(table, &place->split);
    put_wait_place(table, listing->states, place);
    table_put_number(table, place->calls);
    enum wait_kind usual = 0;
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++) {
        table_put_number(table, place->waiting_by_kind[kind]);
        usual = place->waiting_by_kind[kind] > place->waiting_by_kind[usual] ? kind : usual;
    }
    table_put_number(table, rank_or_unknown(place->awaited_rank));
    table_put_text(table, place->split.waiting > 0 ? kinds[usual].role : NULL);
    table_put_nested(table,
                     place->split.waiting > 0 ? causes_json(listing->states, index) : json_array());
    return row;
}

static void note_limits(struct table *table, const struct model *model,
                        const struct wait_states *states)
{
    const struct overview *overview = &model->overview;
    const struct wait_split *total = &states->total;
    if (!total->seconds)
        table_add_note(table, "The timeline has no MPI call.");
    if (total->seconds - total->waiting - total->transfer > LEAST_SHOWN_SHARE * total->seconds)
        table_add_note(table, "Not split: calls whose partner is not known, such as one-sided ones "
                              "and those that make communicators.");
    if (overview->hosts.words.count > 1)
        table_add_note(table,
                       "Between hosts, %s. That can move up to %.3f s between waiting and "
                       "transfer.",
                       states->clock_accuracy, states->doubtful / (double)states->ranks.count);
    if (states->ranks.count < overview->ranks.count)
        table_add_note(table, "Only the first %zu ranks were read; --ranks chooses others.",
                       states->ranks.count);
    if (states->ranks.count < fact_number(overview->first, "ranks"))
        table_add_note(table,
                       "A wait for a rank that was not read is not split, or in a collective "
                       "is taken for transfer.");
    if (overview->timeline.is_thinned)
        table_add_note(table, "Only the calls before the timeline %s are here%s.",
                       strstr(timeline_loss(overview), "thinned") ? "thinned" : "stopped",
                       strstr(timeline_loss(overview), "thinned") ? "; raise --trace-limit" : "");
    if (overview->paused.sum > 0)
        table_add_note(table, "Recording was paused. Where a pause hides only one end of a "
                              "message, later waits can read too short.");
    AUTO_FREE char *damaged = ranks_phrase(&states->damaged_ranks);
    if (states->damaged_ranks.count)
        table_add_note(table, "The timeline is missing, cut short or damaged for %s.", damaged);
    if (selection_filters_stacks(&model->selection))
        table_add_note(table, "Of the filters, only --ranks and --window apply here.");
}

static void fill_sites(struct table *table, const void *context)
{
    struct listing listing = begin_listing(table, context);
    const struct wait_states *states = listing.states;
    if (listing.analysis->is_for_people) {
        add_total_row(table);
        put_split(table, &states->total);
    }
    ARRAY_EACH (place, states->places)
        if (place->calls > 0)
            *ARRAY_ADD(listing.rows) =
                (struct ranked){place->split.seconds, place - states->places.items};
    add_ranked_rows(&listing, states->total.seconds, add_site_row);
    note_limits(table, listing.analysis->model, states);
}

static struct row *add_cause_row(struct listing *listing, uint32_t index)
{
    struct table *table = listing->table;
    const struct wait_place *place = &listing->states->places.items[index];
    struct row *row = table_add_row(table, wait_place_label(&listing->labels, place));
    table_put_number(table, percent_of(place->caused, listing->states->total.waiting));
    table_put_number(table, place->caused);
    table_put_number(table, rank_or_unknown(place->causing_rank));
    put_wait_place(table, listing->states, place);
    return row;
}

static void fill_causes(struct table *table, const void *context)
{
    struct listing listing = begin_listing(table, context);
    const struct wait_states *states = listing.states;
    ARRAY_EACH (place, states->places)
        if (place->caused > 0)
            *ARRAY_ADD(listing.rows) = (struct ranked){place->caused, place - states->places.items};
    add_ranked_rows(&listing, states->total.waiting, add_cause_row);
    double least = LEAST_SHOWN_SHARE * states->total.waiting;
    if (states->places.items[PLACE_OFF_CPU].caused > least)
        table_add_note(table, OFF_CPU_NAME ": the partner had no core, or was blocked unseen.");
    if (states->places.items[PLACE_FEW_SAMPLES].caused > least)
        table_add_note(table, FEW_SAMPLES_NAME ": no function stands out from the sampling noise; "
                                               "run longer, or raise -F.");
}

static struct row *add_rank_row(struct listing *listing, uint32_t index)
{
    const struct rank_waits *rank = &listing->states->ranks.items[index];
    struct row *row = table_add_row(listing->table, formatted("%u", rank->rank));
    table_put_number(listing->table, rank->rank);
    table_put_number(listing->table, rank->awaited);
    put_split(listing->table, &rank->split);
    return row;
}

static void fill_ranks(struct table *table, const void *context)
{
    struct listing listing = begin_listing(table, context);
    ARRAY_EACH (rank, listing.states->ranks)
        *ARRAY_ADD(listing.rows) =
            (struct ranked){rank->awaited, rank - listing.states->ranks.items};
    add_ranked_rows(&listing, 0, add_rank_row);
}

static bool is_asked_for(const struct analysis *analysis)
{
    ARRAY_EACH (view, analysis->settings->views)
        if ((*view)->analyse == analyse_waits)
            return true;
    return false;
}

static struct table *add_table(const struct analysis *analysis, table_list *tables, const char *key,
                               const char *title, void (*fill)(struct table *, const void *))
{
    const char *absence = why_no_wait_states(analysis->model, is_asked_for(analysis));
    struct table *table = table_new(
        tables, key, title, MIN(analysis->model->overview.ranks.count, MOST_RANKS_FOR_WAITS));
    list_unless_absent(table, absence, fill, analysis);
    return table;
}

void analyse_waits(const struct analysis *analysis, table_list *tables)
{
    struct table *table =
        add_table(analysis, tables, "waits.sites", "Waiting and Transfer in MPI", fill_sites);
    table->caption = xstrdup("Seconds, summed over a rank's threads; mean over ranks");
    table->label_heading = xstrdup("Call");
    add_split_columns(table, true);
    add_wait_place_columns(table);
    TABLE_COLUMN(table, .key = "calls", .kind = COLUMN_COUNT, .is_summed = true);
    TABLE_EACH (kind, kinds)
        TABLE_COLUMN(table, .key = kind->key, .kind = COLUMN_SECONDS, .is_summed = true);
    TABLE_COLUMN(table, "late_rank", "Most for\nRank", COLUMN_INTEGER, .position = 1);
    TABLE_COLUMN(table, .heading = "Late\nas", .position = 2);
    TABLE_COLUMN(table, .key = "causes", .kind = COLUMN_NESTED);

    table = add_table(analysis, tables, "waits.causes", "What Made the Partners Late", fill_causes);
    table->caption = xstrdup("The waiting, by where the late rank took longer than the one that "
                             "waited for it; mean over ranks");
    table->label_heading = xstrdup("Cause");
    table->is_left_out_if_empty = true;
    table->is_for_programs = table->absence;
    TABLE_COLUMN(table, .heading = "Waiting%", .kind = COLUMN_PERCENT);
    TABLE_COLUMN(table, "seconds", "Waiting", COLUMN_SECONDS, .is_summed = true, .is_sampled = true,
                 .decimals = 3);
    TABLE_COLUMN(table, "rank", "Most on\nRank", COLUMN_INTEGER, .position = 1);
    add_wait_place_columns(table);

    table = add_table(analysis, tables, "waits.ranks", "Who Keeps Others Waiting", fill_ranks);
    table->caption = xstrdup("Seconds; Awaited is summed over the ranks that waited for this one");
    table->label_heading = xstrdup("Rank");
    table->is_for_programs = table->absence || analysis->model->overview.ranks.count < 2;
    TABLE_COLUMN(table, .key = "rank", .kind = COLUMN_INTEGER, .is_identity = true);
    TABLE_COLUMN(table, "awaited", "Awaited", COLUMN_SECONDS, .decimals = 3);
    add_split_columns(table, false);
}
