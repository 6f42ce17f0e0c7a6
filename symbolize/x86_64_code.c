#include <elf.h>
#include <string.h>

#include "symbolize/decoder.h"

enum { LEA_BYTES = 7, CALL_BYTES = 5, JUMP_BYTES = 6, USUAL_STUB_BYTES = 16 };

/* The target of the rip-relative instruction that ends at offset `end`. */
static uint64_t relative_target(struct code code, size_t end)
{
    int32_t distance;
    memcpy(&distance, code.bytes + end - sizeof distance, sizeof distance);
    return code.address + end + distance;
}

static uint64_t loaded_address(struct code code, size_t at)
{
    const unsigned char *lea = code.bytes + at;
    return at + LEA_BYTES <= code.size && (lea[0] & 0xfb) == 0x48 && lea[1] == 0x8d &&
                   (lea[2] & 0xc7) == 0x05
               ? relative_target(code, at + LEA_BYTES)
               : 0;
}

static struct stub stub(struct code section, size_t at, size_t entry_size)
{
    if (at + JUMP_BYTES > section.size || section.bytes[at] != 0xff ||
        section.bytes[at + 1] != 0x25)
        return (struct stub){0};
    size_t size = entry_size ? entry_size : USUAL_STUB_BYTES;
    uint64_t start = section.address + at / size * size;
    return (struct stub){start, start + size, relative_target(section, at + JUMP_BYTES)};
}

static uint64_t call_target(struct code call)
{
    return call.bytes[0] == 0xe8 ? relative_target(call, CALL_BYTES) : 0;
}

/* "lea ADDRESS(%rip), %rdi" or "mov $ADDRESS, %rdi", and then a call of any form. */
static uint64_t first_argument(struct code code, size_t at)
{
    if (at + LEA_BYTES >= code.size)
        return 0;
    const unsigned char *load = code.bytes + at, call = load[LEA_BYTES];
    if (call != 0xe8 && call != 0xff && call != 0x67)
        return 0;
    uint32_t constant;
    memcpy(&constant, load + LEA_BYTES - sizeof constant, sizeof constant);
    return memcmp(load, "\x48\x8d\x3d", 3) == 0   ? relative_target(code, at + LEA_BYTES)
           : memcmp(load, "\x48\xc7\xc7", 3) == 0 ? constant
                                                  : 0;
}

const struct decoder x86_64_decoder = {EM_X86_64,   R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT,
                                       CALL_BYTES,  loaded_address,     stub,
                                       call_target, first_argument};
