#include "symbolize/sve.h"

enum {
    PACKED = 1,
    ARITHMETIC = 2 | PACKED,
    DIVIDES = 4,
    MEMORY = 8 | PACKED,
    GATHERS = 16 | MEMORY
};

/* The groups of the Arm architecture's index by encoding. The first that matches holds. */
static const struct {
    uint32_t mask;
    uint32_t value;
    unsigned traits;
} groups[] = {
    {0xff3ee000, 0x650c8000, ARITHMETIC | DIVIDES}, /* fdiv, fdivr */
    {0xff3fe000, 0x650da000, ARITHMETIC | DIVIDES}, /* fsqrt */
    {0xff20e000, 0x65008000, ARITHMETIC},           /* predicated */
    {0xff20e000, 0x65000000, ARITHMETIC},           /* unpredicated */
    {0xff200000, 0x65200000, ARITHMETIC},           /* multiply-add */
    {0xff38e000, 0x65002000, ARITHMETIC},           /* recursive reductions */
    {0xff3fe000, 0x65182000, ARITHMETIC},           /* fadda */
    {0xff3efc00, 0x650e3000, ARITHMETIC},           /* frecpe, frsqrte */
    {0xff3ce000, 0x6408a000, PACKED},               /* conversions of odd elements */
    {0xff000000, 0x64000000, ARITHMETIC},           /* indexed, complex and pairwise */
    {0xff3ce000, 0x04140000, PACKED | DIVIDES},     /* of integers */
    {0xff800000, 0x85800000, 0},                    /* whole registers, which are spills */
    {0xffc0a000, 0xe5800000, 0},
    {0xfe008000, 0x84000000, GATHERS}, /* with 32-bit offsets */
    {0xfe608000, 0x84208000, GATHERS},
    {0xfe000000, 0xc4000000, GATHERS}, /* with 64-bit offsets */
    {0xfe00a000, 0xe4008000, GATHERS}, /* scatters */
    {0xfe00e000, 0xe400a000, GATHERS},
    {0x9e000000, 0x84000000, MEMORY},
    {0x1e000000, 0x04000000, 0},
};

static bool has(unsigned traits, unsigned trait)
{
    return (traits & trait) == trait;
}

bool sve_read(uint32_t word, struct instruction *out)
{
    TABLE_EACH (group, groups) {
        if ((word & group->mask) != group->value)
            continue;
        out->work = has(group->traits, ARITHMETIC) ? WORK_ARITHMETIC : WORK_OTHER;
        out->vector_bits = has(group->traits, PACKED) ? SCALABLE_BITS : 0;
        out->is_extension = true;
        out->is_division = has(group->traits, DIVIDES);
        out->is_gather = has(group->traits, GATHERS);
        out->uses_array = has(group->traits, MEMORY);
        return true;
    }
    return false;
}
