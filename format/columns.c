#include "format/columns.h"

#include "base/map.h"
#include "base/support.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "a field is copied to and from the first bytes of a uint64_t"
#endif

static bool is_text(const struct column *column)
{
    return column->coding == COLUMN_TEXT || column->coding == COLUMN_TEXT_OR_NULL;
}

static void put_recurring(struct bytes *out, struct map *known, uint64_t value)
{
    uint32_t *number = map_at(known, 0, value);
    bytes_put_number(out, *number);
    if (!*number) {
        bytes_put_number(out, value);
        *number = known->count;
    }
}

/* Returns whether any value is other than 0 or "". */
static bool put_column(struct bytes *out, const struct column *column, const char *field,
                       size_t record_size, size_t count)
{
    struct map known = {0};
    uint64_t previous = 0;
    bool has_values = false;
    for (size_t i = 0; i < count; i++, field += record_size) {
        if (is_text(column)) {
            const char *text = *(char *const *)field;
            bytes_put_text(out, text);
            has_values |= text && *text;
            continue;
        }
        uint64_t value = 0;
        memcpy(&value, field, column->size);
        if (column->coding == COLUMN_RECURRING)
            put_recurring(out, &known, value);
        else if (column->coding == COLUMN_STEP)
            bytes_put_signed(out, (int64_t)(value - previous));
        else
            bytes_put_number(out, column->coding == COLUMN_BACK ? i - value : value);
        previous = value;
        has_values |= value != 0;
    }
    map_free(&known);
    return has_values;
}

void columns_put(struct bytes *out, const struct record_layout *layout, const void *records,
                 size_t count)
{
    AUTO_BYTES struct bytes values = {0};
    bytes_put_number(out, count);
    for (size_t i = 0; count && i < layout->column_count; i++) {
        const struct column *column = &layout->columns[i];
        values.size = 0;
        /* The first is always written, so that a few bytes cannot claim many records. */
        if (!put_column(&values, column, (const char *)records + column->offset,
                        layout->record_size, count) &&
            i > 0)
            values.size = 0;
        bytes_put_block(out, &values);
    }
}

size_t columns_read_count(struct reader *in)
{
    return read_below(in, MIN((uint64_t)(in->end - in->at), UINT32_MAX));
}

static void read_texts(struct reader *in, const struct column *column, char *field,
                       size_t record_size, size_t count)
{
    bool is_empty = !reader_has_more(in);
    for (size_t i = 0; i < count; i++, field += record_size) {
        char *text = is_empty ? xstrdup("") : read_text(in);
        if (*text || column->coding == COLUMN_TEXT)
            *(char **)field = text;
        else
            free(text);
    }
}

static void read_numbers(struct reader *in, const struct column *column, char *field,
                         size_t record_size, size_t count)
{
    ARRAY(uint64_t) known = {0};
    uint64_t value = 0, all_bits = 0;
    for (size_t i = 0; i < count; i++, field += record_size) {
        if (column->coding == COLUMN_RECURRING) {
            uint64_t number = read_below(in, known.count + 1);
            if (number && known.count)
                value = known.items[number - 1];
            else
                *ARRAY_ADD(known) = value = read_number(in);
        } else if (column->coding == COLUMN_STEP) {
            value += (uint64_t)read_signed(in);
        } else {
            value = column->coding == COLUMN_BACK ? i - read_number(in) : read_number(in);
        }
        all_bits |= value;
        /* A copy of a known size is one instruction. */
        if (column->size == sizeof(uint32_t))
            memcpy(field, &value, sizeof(uint32_t));
        else if (column->size == sizeof(uint64_t))
            memcpy(field, &value, sizeof(uint64_t));
        else
            *(bool *)field = value;
    }
    in->failed |= column->size < sizeof value && all_bits >> 8 * column->size;
    free(known.items);
}

void columns_read(struct reader *in, const struct record_layout *layout, void *records,
                  size_t count)
{
    for (size_t i = 0; count && i < layout->column_count; i++) {
        const struct column *column = &layout->columns[i];
        struct reader values = reader_has_more(in) ? read_block(in) : (struct reader){0};
        char *first = (char *)records + column->offset;
        if (is_text(column))
            read_texts(&values, column, first, layout->record_size, count);
        else if (reader_has_more(&values))
            read_numbers(&values, column, first, layout->record_size, count);
        in->failed |= values.failed || reader_has_more(&values);
    }
}
