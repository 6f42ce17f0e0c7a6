/* Runs in the signal handler: reads through `struct python_reader`. CPython describes the formats
 * in Objects/lnotab_notes.txt and InternalDocs/code_objects.md. */
#include "unwind/python/line_tables.h"

enum { LONGEST_TABLE = 1 << 20 };

struct table_cursor {
    struct python_reader *reader;
    uintptr_t at;
    uintptr_t end;
};

static bool has_more(const struct table_cursor *cursor)
{
    return cursor->at < cursor->end && !cursor->reader->has_failed;
}

static uint8_t next_byte(struct table_cursor *cursor)
{
    return has_more(cursor) ? python_byte(cursor->reader, cursor->at++) : 0;
}

/* 3.9: pairs of a step to where a line starts, and the step to that line. */
static int64_t line_from_starts(struct table_cursor *cursor, int64_t line, uint32_t offset)
{
    for (uint32_t start = 0; has_more(cursor) && (start += next_byte(cursor)) <= offset;)
        line += (int8_t)next_byte(cursor);
    return line;
}

/* 3.10: pairs of a range's length, and the step to its line. */
static int64_t line_from_ranges(struct table_cursor *cursor, int64_t line, uint32_t offset)
{
    for (uint32_t end = 0; has_more(cursor);) {
        end += next_byte(cursor);
        int8_t step = (int8_t)next_byte(cursor);
        line += step == INT8_MIN ? 0 : step;
        if (offset < end)
            return step == INT8_MIN ? 0 : line;
    }
    return 0;
}

/* Six bits in each byte, the lowest first. The lowest of all is the sign. */
static int64_t next_signed_number(struct table_cursor *cursor)
{
    enum { DIGIT_BITS = 6, HAS_MORE = 1 << DIGIT_BITS, MOST_BITS = 36 };
    uint64_t number = 0;
    uint8_t byte = HAS_MORE;
    for (int shift = 0; (byte & HAS_MORE) && shift < MOST_BITS; shift += DIGIT_BITS) {
        byte = next_byte(cursor);
        number |= (uint64_t)(byte % HAS_MORE) << shift;
    }
    return number & 1 ? -(int64_t)(number >> 1) : (int64_t)(number >> 1);
}

/* From 3.11: entries whose first byte alone has the top bit, with their form and length. */
static int64_t line_from_locations(struct table_cursor *cursor, int64_t line, uint32_t offset)
{
    enum { STARTS_ENTRY = 0x80, FIRST_ONE_LINE_FORM = 10, FIRST_LONG_FORM = 13, NO_LINE = 15 };
    for (uint32_t end = 0; has_more(cursor);) {
        uint8_t first = next_byte(cursor);
        if (!(first & STARTS_ENTRY))
            continue;
        int form = first >> 3 & 15;
        end += 2 * (first % 8 + 1);
        if (form >= FIRST_LONG_FORM && form != NO_LINE)
            line += next_signed_number(cursor);
        else if (form >= FIRST_ONE_LINE_FORM && form != NO_LINE)
            line += form - FIRST_ONE_LINE_FORM;
        if (offset < end)
            return form == NO_LINE ? 0 : line;
    }
    return 0;
}

uint32_t python_line_at(struct python_reader *reader, struct python_array table,
                        uint32_t first_line, uint32_t offset)
{
    if (table.length > LONGEST_TABLE)
        return 0;
    struct table_cursor cursor = {reader, table.data, table.data + table.length};
    unsigned minor = reader->layout->minor;
    int64_t line = minor == 9    ? line_from_starts(&cursor, first_line, offset)
                   : minor == 10 ? line_from_ranges(&cursor, first_line, offset)
                                 : line_from_locations(&cursor, first_line, offset);
    return line > 0 && line <= INT32_MAX ? (uint32_t)line : 0;
}
