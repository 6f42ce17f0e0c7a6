/* Runs in the signal handler: reads through `struct memory`. */
#include "unwind/signing.h"

#include "base/table.h"

enum { NEGATE_RA_STATE = 0x2d, PACKED_OFFSET = 2, MOST_NUMBER_BYTES = 10 };

/* The operands of DWARF's call-frame opcodes: so many bytes, a LEB128 number, or a block. */
static const char OPERANDS[][3] = {
    [0x02] = "1",  [0x03] = "2",  [0x04] = "4",  [0x05] = "nn", [0x06] = "n",  [0x07] = "n",
    [0x08] = "n",  [0x09] = "nn", [0x0c] = "nn", [0x0d] = "n",  [0x0e] = "n",  [0x0f] = "b",
    [0x10] = "nb", [0x11] = "nn", [0x12] = "nn", [0x13] = "n",  [0x14] = "nn", [0x15] = "nn",
    [0x16] = "nb", [0x2e] = "n",  [0x2f] = "nn"};

static unsigned next_byte(struct memory *memory, uintptr_t *at)
{
    uint64_t word = 0;
    size_t offset = *at % sizeof word;
    memory_read(memory, (*at)++ - offset, &word);
    return word >> 8 * offset & 0xff;
}

static uint64_t next_number(struct memory *memory, uintptr_t *at)
{
    uint64_t number = 0;
    for (unsigned i = 0, byte = 0x80; i < MOST_NUMBER_BYTES && (byte & 0x80); i++) {
        byte = next_byte(memory, at);
        number |= (uint64_t)(byte & 0x7f) << 7 * i;
    }
    return number;
}

static unsigned next_opcode(struct memory *memory, uintptr_t *at)
{
    unsigned opcode = next_byte(memory, at);
    const char *operand = opcode < COUNT_OF(OPERANDS)    ? OPERANDS[opcode]
                          : opcode >> 6 == PACKED_OFFSET ? "n"
                                                         : "";
    for (; *operand; operand++) {
        if (*operand == 'n') {
            next_number(memory, at);
        } else {
            uint32_t length = *operand == 'b' ? next_number(memory, at) : (uint32_t)*operand - '0';
            *at += length;
        }
    }
    return opcode;
}

uint64_t signing_hidden(struct memory *memory, struct frame_program *program, uintptr_t address,
                        uint64_t word)
{
    if (address >= program->end)
        return word;
    uintptr_t at =
        program->scanned <= address ? MAX(program->scanned, program->start) : program->start;
    while (at < MIN(address + sizeof word, program->end)) {
        uintptr_t place = at;
        if (place <= address)
            program->scanned = place;
        if (next_opcode(memory, &at) == NEGATE_RA_STATE && place >= address)
            word &= ~(UINT64_C(0xff) << 8 * (place - address));
    }
    return word;
}
