#include <elf.h>
#include <stdbool.h>
#include <string.h>

#include "symbolize/decoder.h"

enum { INSTRUCTION_BYTES = 4, PAGE_BYTES = 4096, X16 = 16, FARTHEST_ADRP_BYTES = 256 };

#define BTI_C UINT32_C(0xd503245f)
#define BR_X17 UINT32_C(0xd61f0220)

/* 0, which is undefined, outside the code. */
static uint32_t instruction(struct code code, size_t at)
{
    uint32_t word = 0;
    if (at % sizeof word == 0 && at < code.size && code.size - at >= sizeof word)
        memcpy(&word, code.bytes + at, sizeof word);
    return word;
}

static bool is_adrp_to(uint32_t word, unsigned number)
{
    return (word & 0x9f00001f) == (0x90000000 | number);
}

static uint64_t adrp_page(struct code code, size_t at)
{
    uint32_t word = instruction(code, at);
    int64_t pages = (int32_t)((word >> 5 << 2 | (word >> 29 & 3)) << 11) >> 11;
    return (code.address + at) / PAGE_BYTES * PAGE_BYTES + pages * PAGE_BYTES;
}

static uint64_t immediate(uint32_t word)
{
    return word >> 10 & 0xfff;
}

/* An add, to a page that an earlier adrp loaded. */
static uint64_t loaded_address(struct code code, size_t at)
{
    uint32_t add = instruction(code, at);
    if ((add & 0xffc00000) != 0x91000000)
        return 0;
    for (size_t back = INSTRUCTION_BYTES; back <= FARTHEST_ADRP_BYTES; back += INSTRUCTION_BYTES)
        if (is_adrp_to(instruction(code, at - back), add >> 5 & 0x1f))
            return adrp_page(code, at - back) + immediate(add);
    return 0;
}

/* [bti c]; adrp x16; ldr x17, [x16, slot]; add x16; [autia1716]; br x17 */
static struct stub stub(struct code section, size_t at, size_t entry_size)
{
    (void)entry_size;
    uint32_t load = instruction(section, at + INSTRUCTION_BYTES);
    if (!is_adrp_to(instruction(section, at), X16) || (load & 0xffc003ff) != 0xf9400211)
        return (struct stub){0};
    size_t start = at, jump = at + (size_t)3 * INSTRUCTION_BYTES;
    if (instruction(section, at - INSTRUCTION_BYTES) == BTI_C)
        start -= INSTRUCTION_BYTES;
    if (instruction(section, jump) != BR_X17)
        jump += INSTRUCTION_BYTES;
    return (struct stub){section.address + start, section.address + jump + INSTRUCTION_BYTES,
                         adrp_page(section, at) + immediate(load) * sizeof(uint64_t)};
}

static uint64_t call_target(struct code call)
{
    uint32_t word = instruction(call, 0);
    return (word & 0xfc000000) == 0x94000000 ? call.address + ((int32_t)(word << 6) >> 4) : 0;
}

const struct decoder aarch64_decoder = {EM_AARCH64,         R_AARCH64_JUMP_SLOT,
                                        R_AARCH64_GLOB_DAT, INSTRUCTION_BYTES,
                                        loaded_address,     stub,
                                        call_target,        NULL};
