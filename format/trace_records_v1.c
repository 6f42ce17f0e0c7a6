#include "format/trace_records_v1.h"

#include "base/support.h"
#include "format/trace_records.h"

/* A record starts with one number of its kind and first field. */
enum { KIND_BITS = 4, V1_COUNTERS = 16, USAGE_FIELDS = 4 };

/* How many numbers follow that one. */
static const uint8_t later_fields[] = {
    [TRACE_THREAD] = 2,   [TRACE_SAMPLE] = 1, [TRACE_REGION] = 1,   [TRACE_CALL_BEGIN] = 1,
    [TRACE_CALL_END] = 1, [TRACE_SEND] = 3,   [TRACE_RECEIVE] = 3,  [TRACE_SPAN] = 3,
    [TRACE_BLOCKED] = 2,  [TRACE_COUNT] = 1,  [TRACE_NODE] = 2,     [TRACE_CALL_NAME] = 1,
    [TRACE_USAGE] = 2,    [TRACE_CLOCK] = 1,  [TRACE_THINNING] = 1,
};

bool trace_v1_upgrade(const struct bytes *block, struct bytes *out)
{
    struct reader in = reader_of(block);
    while (reader_has_more(&in)) {
        uint64_t head = read_number(&in), fields[USAGE_FIELDS + V1_COUNTERS] = {head >> KIND_BITS};
        enum trace_record kind = head % (1 << KIND_BITS);
        if (kind >= COUNT_OF(later_fields))
            return false;
        bool is_known_thread = kind == TRACE_THREAD && !(fields[0] & 1);
        size_t count = 1;
        while (!is_known_thread && count <= later_fields[kind])
            fields[count++] = read_number(&in);
        if (kind == TRACE_USAGE) {
            uint64_t counters = fields[count++] = read_below(&in, V1_COUNTERS + 1);
            while (counters--)
                fields[count++] = read_number(&in);
        }
        AUTO_FREE char *name = kind == TRACE_CALL_NAME ? read_text(&in) : NULL;
        if (!in.failed)
            trace_put_record(out, kind, fields, count, name);
    }
    return !in.failed;
}
