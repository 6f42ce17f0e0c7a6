#include "format/trace_records.h"

#include "base/table.h"

/* A head is a number of kind and length. The longest length means that the true one follows. */
enum { LENGTH_BITS = 3, LONG_RECORD = (1 << LENGTH_BITS) - 1 };

static size_t number_size(uint64_t number)
{
    return (64 - __builtin_clzll(number | 1) + 6) / 7;
}

void trace_put_record(struct bytes *block, enum trace_record kind, const uint64_t *numbers,
                      size_t count, const char *text)
{
    while (!text && count && !numbers[count - 1])
        count--;
    size_t length = text ? number_size(strlen(text)) + strlen(text) : 0;
    for (size_t i = 0; i < count; i++)
        length += number_size(numbers[i]);
    bytes_put_number(block, (uint64_t)kind << LENGTH_BITS | MIN(length, LONG_RECORD));
    if (length >= LONG_RECORD)
        bytes_put_number(block, length);
    for (size_t i = 0; i < count; i++)
        bytes_put_number(block, numbers[i]);
    if (text)
        bytes_put_text(block, text);
}

uint64_t trace_read_record(struct reader *block, struct reader *fields)
{
    uint64_t head = read_number(block), length = head & LONG_RECORD;
    *fields = length == LONG_RECORD ? read_block(block) : read_bytes(block, length);
    return head >> LENGTH_BITS;
}

uint64_t trace_read_field(struct reader *fields)
{
    return reader_has_more(fields) ? read_number(fields) : 0;
}
