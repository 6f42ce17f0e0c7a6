/* Writes and reads a rank's file. The tables below are its layout: only ever add at their ends. */
#include "format/columns.h"
#include "format/epoch_coding.h"
#include "format/profile_check.h"
#include "format/rank_file_v1.h"

#define FIELD(field, coding) COLUMN(RECORD, field, COLUMN_##coding)

#define RECORD struct profile
static const struct column outline_columns[] = {
    FIELD(counter_count, PLAIN),
    FIELD(epochs.count, PLAIN),
    FIELD(epochs.length_ns, PLAIN),
    FIELD(epochs.first_edge_ns, PLAIN),
};
#undef RECORD

#define RECORD struct profile_metric
static const struct column metric_columns[] = {
    FIELD(name, TEXT),   FIELD(label, TEXT),  FIELD(unit, TEXT),
    FIELD(scope, PLAIN), FIELD(merge, PLAIN), FIELD(value, PLAIN),
};
#undef RECORD

#define RECORD struct profile_module
static const struct column module_columns[] = {FIELD(path, TEXT), FIELD(id, TEXT),
                                               FIELD(flags, PLAIN)};
#undef RECORD

#define RECORD struct named_frame
static const struct column frame_columns[] = {
    FIELD(kind, TEXT),        FIELD(name, TEXT),  FIELD(file, TEXT),
    FIELD(first_line, PLAIN), FIELD(line, PLAIN),
};
#undef RECORD

#define RECORD struct profile_thread
static const struct column thread_columns[] = {
    FIELD(pid, STEP),          FIELD(tid, STEP),   FIELD(program, PLAIN),     FIELD(flags, PLAIN),
    FIELD(lifetime_ns, PLAIN), FIELD(order, STEP), FIELD(name, TEXT_OR_NULL),
};
#undef RECORD

#define RECORD struct profile_node
static const struct column node_columns[] = {FIELD(parent, BACK), FIELD(module, PLAIN),
                                             FIELD(address, RECURRING)};
#undef RECORD

#define RECORD struct profile_cell
static const struct column cell_columns[] = {
    FIELD(node, STEP),     FIELD(thread, PLAIN),     FIELD(metric, PLAIN),
    FIELD(samples, PLAIN), FIELD(weight, RECURRING), FIELD(region, PLAIN),
};
#undef RECORD

#define RECORD struct profile_call
static const struct column call_columns[] = {
    FIELD(name, TEXT),      FIELD(file, TEXT),          FIELD(group, PLAIN),
    FIELD(thread, PLAIN),   FIELD(module, PLAIN),       FIELD(address, RECURRING),
    FIELD(size_bin, PLAIN), FIELD(calls, PLAIN),        FIELD(ns, PLAIN),
    FIELD(bytes, PLAIN),    FIELD(live_at_peak, PLAIN), FIELD(node, STEP),
};
#undef RECORD

#define RECORD struct profile_region
static const struct column region_columns[] = {
    FIELD(parent, BACK),  FIELD(kind, PLAIN),   FIELD(api, PLAIN), FIELD(flags, PLAIN),
    FIELD(module, PLAIN), FIELD(number, PLAIN), FIELD(name, TEXT),
};
#undef RECORD

#define RECORD struct region_time
#define FOUR_COUNTS(first)                                          \
    FIELD(counts[first], PLAIN), FIELD(counts[(first) + 1], PLAIN), \
        FIELD(counts[(first) + 2], PLAIN), FIELD(counts[(first) + 3], PLAIN)
_Static_assert(MAX_COUNTERS == 16, "each counter has a column");
static const struct column region_time_columns[] = {
    FIELD(region, STEP),
    FIELD(thread, PLAIN),
    FIELD(calls, PLAIN),
    FIELD(self_ns, PLAIN),
    FIELD(counts_are_sampled, PLAIN),
    FOUR_COUNTS(0),
    FOUR_COUNTS(4),
    FOUR_COUNTS(8),
    FOUR_COUNTS(12),
};
#undef RECORD

#define RECORD struct late_frame
static const struct column late_frame_columns[] = {FIELD(address, PLAIN)};
#undef RECORD

#define RECORD struct profile_peer
static const struct column peer_columns[] = {FIELD(number, STEP), FIELD(is_fetched, PLAIN),
                                             FIELD(messages, PLAIN), FIELD(bytes, PLAIN)};
#undef RECORD

enum { TAG_FACTS, TAG_OUTLINE, FIRST_TABLE_TAG };

static const struct record_layout outline = {sizeof(struct profile), outline_columns,
                                             COUNT_OF(outline_columns)};

#define TABLE(array, columns)                                                \
    {                                                                        \
        offsetof(struct profile, array),                                     \
        {                                                                    \
            ITEM_SIZE((struct profile){0}.array), columns, COUNT_OF(columns) \
        }                                                                    \
    }

/* A table's tag is FIRST_TABLE_TAG plus its index here. */
static const struct table {
    size_t offset; /* of its ARRAY in the profile */
    struct record_layout layout;
} tables[] = {
    TABLE(metrics, metric_columns),
    TABLE(modules, module_columns),
    TABLE(named_frames, frame_columns),
    TABLE(threads, thread_columns),
    TABLE(nodes, node_columns),
    TABLE(cells, cell_columns),
    TABLE(calls, call_columns),
    TABLE(regions, region_columns),
    TABLE(region_times, region_time_columns),
    TABLE(late_frames, late_frame_columns),
    TABLE(peers, peer_columns),
};

typedef ARRAY(void) any_array;

static any_array array_of(const struct profile *profile, const struct table *table)
{
    any_array array;
    memcpy(&array, (const char *)profile + table->offset, sizeof array);
    return array;
}

/* Empties `body` for the next. */
static void put_section(struct bytes *payload, unsigned tag, struct bytes *body)
{
    bytes_put_number(payload, tag);
    bytes_put_block(payload, body);
    body->size = 0;
}

struct bytes profile_encode(const struct profile *profile)
{
    AUTO_BYTES struct bytes payload = {0};
    AUTO_BYTES struct bytes body = {0};
    AUTO_FREE char *facts = json_dumps(profile->facts, JSON_COMPACT | JSON_REAL_PRECISION(15));
    bytes_put_text(&body, facts);
    put_section(&payload, TAG_FACTS, &body);
    columns_put(&body, &outline, profile, 1);
    put_section(&payload, TAG_OUTLINE, &body);
    TABLE_EACH (table, tables) {
        any_array array = array_of(profile, table);
        columns_put(&body, &table->layout, array.items, array.count);
        put_section(&payload, FIRST_TABLE_TAG + (table - tables), &body);
    }
    struct bytes file = bytes_seal(RANK_MAGIC, &payload);
    if (profile->epochs.count) {
        AUTO_BYTES struct bytes epochs = epochs_encode(profile);
        AUTO_BYTES struct bytes sealed = bytes_seal(EPOCHS_MAGIC, &epochs);
        bytes_put_block(&file, &sealed);
    }
    return file;
}

static void read_table(struct reader *in, const struct table *table, struct profile *profile)
{
    any_array array = array_of(profile, table);
    if ((in->failed |= array.items != NULL))
        return;
    array.count = array.capacity = columns_read_count(in);
    array.items = array.count ? xcalloc(array.count, table->layout.record_size) : NULL;
    columns_read(in, &table->layout, array.items, array.count);
    memcpy((char *)profile + table->offset, &array, sizeof array);
}

static bool read_sections(const struct bytes *payload, struct profile *profile)
{
    struct reader in = reader_of(payload);
    while (reader_has_more(&in)) {
        uint64_t tag = read_number(&in);
        struct reader body = read_block(&in);
        if (tag == TAG_FACTS && !profile->facts) {
            AUTO_FREE char *text = read_text(&body);
            profile->facts = json_loads(text, 0, NULL);
        } else if (tag == TAG_OUTLINE) {
            columns_read(&body, &outline, profile, read_below(&body, 2));
        } else if (tag - FIRST_TABLE_TAG < COUNT_OF(tables)) {
            read_table(&body, &tables[tag - FIRST_TABLE_TAG], profile);
        }
        in.failed |= body.failed;
    }
    return !in.failed;
}

/* Finds the first attachment with this magic, and checks that none is cut short. The attachments
 * behind another rank's profile are that rank's. */
static bool find_attachment(struct reader rest, const char *magic, struct bytes *found)
{
    bool is_own = true;
    while (reader_has_more(&rest)) {
        struct reader block = read_block(&rest);
        struct bytes attachment = {(unsigned char *)block.at, block.end - block.at, 0};
        is_own &= !sealed_has_magic(&attachment, RANK_MAGIC);
        if (is_own && !found->size && sealed_has_magic(&attachment, magic))
            *found = attachment;
    }
    return !rest.failed;
}

struct error *profile_decode(const struct bytes *file, struct profile *profile)
{
    AUTO_BYTES struct bytes payload = {0};
    struct bytes epochs = {0};
    struct reader rest;
    struct error *error = bytes_unseal_first(RANK_MAGIC, file, &payload, &rest);
    if (error)
        return error;
    if (sealed_version(file) > 1 && !find_attachment(rest, EPOCHS_MAGIC, &epochs))
        return error_new(CUT_SHORT_MESSAGE);
    profile->epochs.attachments_offset = rest.at - file->data;
    bool is_read = sealed_version(file) > 1 ? read_sections(&payload, profile)
                                            : rank_file_v1_decode(&payload, profile);
    return is_read && profile_is_sound(profile) ? NULL : error_new("its contents are malformed");
}

struct error *profile_decode_epochs(const struct bytes *file, struct profile *profile)
{
    if (!profile->epochs.count)
        return NULL;
    AUTO_BYTES struct bytes payload = {0};
    struct bytes sealed = {0};
    struct reader rest = reader_of(file);
    read_bytes(&rest, profile->epochs.attachments_offset);
    struct error *error = find_attachment(rest, EPOCHS_MAGIC, &sealed) && sealed.size
                              ? bytes_unseal(EPOCHS_MAGIC, &sealed, &payload)
                              : error_new(CUT_SHORT_MESSAGE);
    if (error || !epochs_decode(&payload, profile))
        return error ? error : error_new("its epochs are malformed");
    sample_periods_find(profile);
    return NULL;
}
