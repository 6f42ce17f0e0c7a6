/* The sampled loops of the source, each with all the versions that the compiler made of it. A loop
 * without lines is one loop of the machine code. */
#pragma once

#include "base/map.h"
#include "reports/model/time_table.h"
#include "symbolize/loops.h"

/* No more than this share of a scalar loop's arithmetic is packed. A compiler may pack a few
 * neighbouring operations of one pass, without vectorising the loop. */
#define MOST_PACKED_IN_SCALAR_LOOP 0.25

/* Row 0 stands for no loop. */
struct loop_row {
    /* These three tell it from the others. */
    uint32_t site; /* its function, file and first line */
    uint32_t last_line;
    uint64_t address; /* where it starts, if it has no lines; else 0 */
    uint32_t outer;   /* the earlier row of the loop around it in the same function */

    struct spread time[CLOCK_KINDS]; /* in its own instructions */
    /* Parts of its amount, over all ranks and threads. */
    double with_arithmetic;
    double packed; /* the same, times each version's packed share */
    double undecoded;
    double by_width[VECTOR_WIDTHS];
    bool uses_extensions;
    /* The most instructions in any sampled version. */
    double divisions;
    double gathers;
    double calls;
    /* For findings: user time in optimised versions, summed over ranks. */
    double scalar_seconds[CLOCK_KINDS]; /* innermost ones that compute on arrays */
    double narrow_seconds[CLOCK_KINDS]; /* the packed share of those with SSE or Neon alone */
};

/* What is amiss with a function's machine code. Amounts are summed over ranks. */
struct code_row {
    uint32_t function;
    double unread[CODE_STATES][CLOCK_KINDS]; /* outside the loops that were found */
    double unoptimised_seconds[CLOCK_KINDS];
};

/* What a sampled address was found to be. */
struct code_point {
    const struct function_loops *code;
    const struct code_loop *loop; /* may be NULL */
    uint32_t row;
    uint32_t function; /* that was compiled */
};

struct loop_table {
    ARRAY(struct loop_row) rows;
    struct map row_numbers;
    ARRAY(struct code_row) code;
    struct map code_numbers;
    /* Bit n: a rank's CPU has vectors of 128 n bits. Bit 0: a rank did not record that. */
    uint32_t cpu_widths;

    /* These only save work while ranks are added. */
    ARRAY(struct code_point) points;
    struct map point_numbers;
};

/* These two make it if need be. The pointer lasts until the next row is made. */
struct loop_row *loop_table_row(struct loop_table *table, const struct loop_row *like);
struct code_row *loop_table_code(struct loop_table *table, uint32_t function);
void loop_table_note_cpu(struct loop_table *table, double vector_bits);
void loop_table_free(struct loop_table *table);

/* The widest vectors that the CPUs of all ranks have; 0 if that is not known. */
unsigned loop_table_cpu_bits(const struct loop_table *table);

/* The share of its floating-point arithmetic that is packed, weighted by time over its versions.
 * NAN if it has none, was never sampled, or has an instruction that could not be decoded. */
double loop_vector_share(const struct loop_row *row);
/* That of the packed versions with most time: 0 for a scalar loop, SCALABLE_BITS, or NAN. */
double loop_vector_bits(const struct loop_row *row);
