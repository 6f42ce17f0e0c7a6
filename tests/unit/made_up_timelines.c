#include "tests/unit/made_up_timelines.h"

#include <ftw.h>
#include <math.h>

#include "format/folder.h"
#include "reports/merge/load.h"
#include "tests/unit/made_up_ranks.h"
#include "tests/unit/suites.h"

enum { START_DATE = 1000000, BLOCK_BYTES = 1 << 16 };

struct played_rank *played_ranks_new(unsigned count)
{
    struct played_rank *ranks = xcalloc(count, sizeof *ranks);
    srand48(count);
    for (unsigned i = 0; i < count; i++)
        ranks[i] = (struct played_rank){made_up_rank(), .next_sample = 4 * drand48(), .host = "a"};
    return ranks;
}

static uint32_t node_of(struct played_rank *rank, const char *function)
{
    uint32_t number = word_table_add(&rank->functions, function);
    if (number < rank->nodes.count)
        return rank->nodes.items[number];
    AUTO_FREE char *stack = concat("main ", function, NULL);
    size_t first = rank->profile.nodes.count;
    made_up_cell(&rank->profile, stack, 0, METRIC_USER, 0);
    for (size_t i = first; i < rank->profile.nodes.count; i++)
        TRACE_PUT(&rank->records, TRACE_NODE, i - rank->profile.nodes.items[i].parent, 0,
                  rank->profile.nodes.items[i].address);
    return *ARRAY_ADD(rank->nodes) = rank->profile.nodes.count;
}

static uint64_t step_to(struct played_rank *rank, double time, int64_t unit_ns)
{
    int64_t steps = (llround(time * 1e6) - rank->written_ns) / unit_ns;
    rank->written_ns += steps * unit_ns;
    return steps;
}

static void sample_until(struct played_rank *rank, uint32_t node, double end)
{
    while (rank->next_sample < end) {
        TRACE_PUT(&rank->records, TRACE_SAMPLE, step_to(rank, rank->next_sample, 1000), node);
        rank->next_sample += 3.2 + 1.6 * drand48();
    }
    rank->now = end;
}

void play_work(struct played_rank *rank, const char *function, double length)
{
    sample_until(rank, node_of(rank, function), rank->now + length);
    struct profile_cell *cell =
        &rank->profile.cells.items[word_table_add(&rank->functions, function)];
    cell->weight += (uint64_t)(length * 1e6);
    cell->samples = 1 + cell->weight / 4000000;
}

void play_gap(struct played_rank *rank, double length)
{
    rank->now += length;
    rank->next_sample += length;
}

void play_begin(struct played_rank *rank, const char *call, const char *caller)
{
    size_t known = rank->calls.words.count;
    rank->open_call = word_table_add(&rank->calls, call);
    if (rank->open_call == known)
        trace_put_record(&rank->records, TRACE_CALL_NAME, (uint64_t[]){known, CALLS_MPI}, 2, call);
    rank->open_node = node_of(rank, caller);
    TRACE_PUT(&rank->records, TRACE_CALLER, rank->open_node);
    TRACE_PUT(&rank->records, TRACE_CALL_BEGIN, step_to(rank, rank->now, 1), rank->open_call);
}

void play_end(struct played_rank *rank, double end)
{
    sample_until(rank, rank->open_node, end);
    TRACE_PUT(&rank->records, TRACE_CALL_END, step_to(rank, end, 1), rank->open_call);
}

void play_message(struct played_rank *rank, enum trace_record kind, unsigned peer, unsigned tag)
{
    TRACE_PUT(&rank->records, kind, 0, peer, 8, tag, WORLD_COMMUNICATOR);
}

static void put_block(struct bytes *file, struct bytes records)
{
    AUTO_BYTES struct bytes sealed = bytes_seal(TRACE_MAGIC, &records);
    bytes_put_block(file, &sealed);
}

static struct bytes timeline_of(const struct played_rank *rank)
{
    struct bytes file = {0};
    AUTO_BYTES struct bytes head = {0};
    TRACE_PUT(&head, TRACE_CLOCK, 0, START_DATE * NS_PER_SECOND + llround(rank->clock_lead * 1e6));
    TRACE_PUT(&head, TRACE_THREAD, 1);
    put_block(&file, head);
    for (struct reader rest = reader_of(&rank->records), fields; reader_has_more(&rest);) {
        const unsigned char *first = rest.at;
        while (reader_has_more(&rest) && rest.at - first < BLOCK_BYTES)
            trace_read_record(&rest, &fields);
        put_block(&file, (struct bytes){(unsigned char *)first, rest.at - first, 0});
    }
    return file;
}

static void write_rank(struct played_rank *rank, const char *folder, unsigned number,
                       unsigned count)
{
    AUTO_BYTES struct bytes timeline = timeline_of(rank);
    json_object_update_new(
        rank->profile.facts,
        json_pack("{ss si sf sf s{sI sn sb}}", "host", rank->host, "ranks", count, "start",
                  START_DATE + rank->clock_lead / 1e3, "wall_seconds", rank->now / 1e3, "timeline",
                  "bytes", (json_int_t)timeline.size, "clock_error", "has_requests", true));
    AUTO_BYTES struct bytes profile = profile_encode(&rank->profile);
    AUTO_FREE char *profile_path = folder_rank_path(folder, number);
    AUTO_FREE char *timeline_path = folder_trace_path(folder, number);
    ck_assert(file_publish(profile_path, &profile, PUBLISH_REPLACE) &&
              file_publish(timeline_path, &timeline, PUBLISH_REPLACE));
    profile_free(&rank->profile);
    bytes_free(&rank->records);
    word_table_free(&rank->functions);
    word_table_free(&rank->calls);
    free(rank->nodes.items);
}

struct model played_model(struct played_rank *ranks, unsigned count, struct selection selection)
{
    char *folder = xstrdup(P_tmpdir "/prun-timelines-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(folder));
    for (unsigned rank = 0; rank < count; rank++)
        write_rank(&ranks[rank], folder, rank, count);
    free(ranks);
    struct model model = made_up_model(selection);
    model.folder = folder;
    ck_assert_ptr_null(model_load(&model));
    return model;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void played_model_free(struct model *model)
{
    ck_assert_int_eq(nftw(model->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    free((char *)model->folder);
    model_free(model);
}
