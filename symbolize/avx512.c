/* The names of the fields are those of Intel's manual, volume 2, chapter 2. */
#include "symbolize/avx512.h"

enum { EVEX = 0x62, LONG_VEX = 0xc4, SHORT_VEX = 0xc5 };
enum { MAP_0F = 1, MAP_0F38 = 2, MAP_0F3A = 3, MAP_HALF_0F = 5, MAP_HALF_0F38 = 6 };
enum { PREFIX_66 = 1, PREFIX_F3 = 2, CONVERT_HALF = 0x13 };
enum { REGISTER_MODE = 3, HAS_SIB = 4, NO_INDEX = 4, STACK_POINTER = 4, NO_BASE = 5 };

struct encoding {
    unsigned char bytes[LONGEST_INSTRUCTION]; /* zeros past the end of the code */
    unsigned opcode_at;
    unsigned map;
    unsigned prefix;
    unsigned bits;
};

static bool is_among(unsigned opcode, const char *opcodes)
{
    return opcode && strchr(opcodes, (int)opcode);
}

/* Dot products, also AMX's, and products of complex numbers or of 16-bit "brain" floats. */
static bool is_rare_arithmetic(const struct encoding *code)
{
    unsigned opcode = code->bytes[code->opcode_at];
    if (code->map == MAP_HALF_0F38)
        return code->prefix != PREFIX_66 && opcode != CONVERT_HALF;
    return code->map == MAP_0F38 &&
           (is_among(opcode, "\x5c\x5e\x6c") ||
            (code->prefix != PREFIX_66 && is_among(opcode, "\x52\x9a\x9b\xaa\xab")));
}

static void read_work(const struct encoding *code, struct instruction *out)
{
    unsigned opcode = code->bytes[code->opcode_at], row = opcode >> 4, column = opcode & 15;
    bool is_arithmetic = false, is_scalar = false;
    if (code->map == MAP_0F || code->map == MAP_HALF_0F) {
        /* sqrt, add, mul, sub, min, div and max */
        is_arithmetic = is_among(opcode, "\x51\x58\x59\x5c\x5d\x5e\x5f");
        is_scalar = code->prefix >= PREFIX_F3;
        out->is_division = is_among(opcode, "\x51\x5e");
    } else if ((code->map == MAP_0F38 || code->map == MAP_HALF_0F38) && code->prefix == PREFIX_66) {
        bool is_fused = row >= 9 && row <= 11 && column >= 6;
        /* rcp and rsqrt */
        is_arithmetic = is_fused || is_among(opcode, "\x4c\x4d\x4e\x4f\xca\xcb\xcc\xcd");
        is_scalar = (opcode & 1) && column >= 9;
        out->is_gather = (row == 9 || row == 10) && column < 4;
    }
    out->is_extension = true;
    out->work = is_arithmetic              ? WORK_ARITHMETIC
                : is_rare_arithmetic(code) ? WORK_UNKNOWN
                                           : WORK_OTHER;
    /* Scalar moves and conversions use the narrowest registers too. */
    bool is_packed = is_arithmetic ? !is_scalar : code->bits > 128 || out->is_gather;
    out->vector_bits = is_packed ? code->bits : 0;
}

static bool read_operands(const struct encoding *code, size_t size, struct instruction *out)
{
    const unsigned char *opcode = code->bytes + code->opcode_at;
    unsigned mode = opcode[1] >> 6, base = opcode[1] & 7;
    bool has_sib = mode != REGISTER_MODE && base == HAS_SIB;
    bool has_index = has_sib && (opcode[2] >> 3 & 7) != NO_INDEX;
    base = has_sib ? opcode[2] & 7 : base;
    bool is_absolute = !mode && base == NO_BASE;
    unsigned displacement = mode == 2 || is_absolute ? 4 : mode == 1;
    bool has_immediate =
        code->map == MAP_0F3A ||
        (code->map == MAP_0F && is_among(*opcode, "\x70\x71\x72\x73\xc2\xc4\xc5\xc6"));
    unsigned length = code->opcode_at + 2 + has_sib + displacement + has_immediate;
    if (length > size || !is_among(code->map, "\1\2\3\5\6"))
        return false;
    out->size = length;
    out->uses_array = has_index || (mode != REGISTER_MODE && !is_absolute && base != STACK_POINTER);
    read_work(code, out);
    return true;
}

bool avx512_read_evex(const unsigned char *bytes, size_t size, struct instruction *out)
{
    if (*bytes != EVEX)
        return false;
    struct encoding code = {.opcode_at = 4};
    memcpy(code.bytes, bytes, MIN(size, sizeof code.bytes));
    code.map = code.bytes[1] & 7;
    code.prefix = code.bytes[2] & 3;
    /* A rounding mode takes the place of the width, which is then the greatest. */
    bool rounds = (code.bytes[3] & 0x10) && code.bytes[5] >> 6 == REGISTER_MODE;
    code.bits = rounds ? 512 : 128 << MIN(code.bytes[3] >> 5 & 3, 2);
    return read_operands(&code, size, out);
}

bool avx512_read_vex(const unsigned char *bytes, size_t size, struct instruction *out)
{
    if (*bytes != LONG_VEX && *bytes != SHORT_VEX)
        return false;
    struct encoding code = {.opcode_at = *bytes == LONG_VEX ? 3 : 2};
    memcpy(code.bytes, bytes, MIN(size, sizeof code.bytes));
    code.map = *bytes == LONG_VEX ? code.bytes[1] & 31 : MAP_0F;
    code.prefix = code.bytes[code.opcode_at - 1] & 3;
    /* On mask registers, the bit for the width means something else. */
    code.bits = code.map != MAP_0F && code.bytes[code.opcode_at - 1] & 4 ? 256 : 128;
    return read_operands(&code, size, out);
}
