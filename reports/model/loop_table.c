#include "reports/model/loop_table.h"

#include <math.h>

enum { CPU_WIDTH_STEP = 128, WIDEST_CPU_BITS = 2048 };

struct loop_row *loop_table_row(struct loop_table *table, const struct loop_row *like)
{
    if (!like->site)
        return table->rows.items;
    uint32_t *number = map_at(&table->row_numbers, like->site, like->address + like->last_line);
    return ARRAY_NUMBERED(table->rows, number, like->site, like->last_line, like->address,
                          .outer = like->outer);
}

struct code_row *loop_table_code(struct loop_table *table, uint32_t function)
{
    uint32_t *number = map_at(&table->code_numbers, 0, function);
    return ARRAY_NUMBERED(table->code, number, .function = function);
}

void loop_table_note_cpu(struct loop_table *table, double vector_bits)
{
    bool is_known = vector_bits > 0 && vector_bits <= WIDEST_CPU_BITS;
    table->cpu_widths |= 1U << (is_known ? (unsigned)vector_bits / CPU_WIDTH_STEP : 0);
}

void loop_table_free(struct loop_table *table)
{
    free(table->rows.items);
    map_free(&table->row_numbers);
    free(table->code.items);
    map_free(&table->code_numbers);
    free(table->points.items);
    map_free(&table->point_numbers);
}

unsigned loop_table_cpu_bits(const struct loop_table *table)
{
    return table->cpu_widths ? CPU_WIDTH_STEP * __builtin_ctz(table->cpu_widths) : 0;
}

double loop_vector_share(const struct loop_row *row)
{
    return row->with_arithmetic > 0 && row->undecoded == 0 ? row->packed / row->with_arithmetic
                                                           : NAN;
}

double loop_vector_bits(const struct loop_row *row)
{
    unsigned best = 0;
    for (unsigned width = 1; width < VECTOR_WIDTHS; width++)
        if (row->by_width[width] > (best ? row->by_width[best] : 0))
            best = width;
    return row->by_width[best] > 0 && row->undecoded == 0 ? (double)vector_width_bits(best) : NAN;
}
