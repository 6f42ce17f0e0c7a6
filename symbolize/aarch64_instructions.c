#include "symbolize/instruction_sets.h"
#include "symbolize/sve.h"

enum { INSTRUCTION_BYTES = 4 };

static uint32_t word_at(const unsigned char *bytes, size_t size)
{
    uint32_t word = 0;
    memcpy(&word, bytes, MIN(size, sizeof word));
    return word;
}

static bool read_first(const unsigned char *bytes, size_t size, struct instruction *out)
{
    uint32_t word = word_at(bytes, size);
    out->size = INSTRUCTION_BYTES;
    /* Capstone 4 knows BTI only as a hint with a number. */
    if ((word & 0xffffff3f) == 0xd503241f)
        out->work = WORK_LANDING;
    return out->work == WORK_LANDING || sve_read(word, out);
}

static enum flow flow_of(const cs_insn *decoded)
{
    const char *name = decoded->mnemonic;
    return mnemonic_starts_with(name, "b. cbz cbnz tbz tbnz")               ? FLOW_BRANCH
           : mnemonic_starts_with(name, "ret brk hlt udf")                  ? FLOW_STOP
           : mnemonic_starts_with(name, "bl")                               ? FLOW_CALL
           : mnemonic_starts_with(name, "br") || decoded->id == ARM64_INS_B ? FLOW_JUMP
                                                                            : FLOW_ON;
}

/* From the first operand with an arrangement, as in "v0.2d". A single lane has no count. */
static unsigned arranged_bits(const char *operands)
{
    char *letter;
    const char *dot = strchr(operands, '.');
    unsigned long lanes = dot ? strtoul(dot + 1, &letter, 10) : 0;
    if (lanes < 2)
        return 0;
    return lanes * (*letter == 'b' ? 8 : *letter == 'h' ? 16 : *letter == 's' ? 32 : 64);
}

static void read_work(const cs_insn *decoded, struct instruction *out)
{
    const char *name = decoded->mnemonic;
    out->is_division = mnemonic_starts_with(name, "fdiv fsqrt sdiv udiv");
    if (mnemonic_starts_with(name, "fadd fsub fmul fnmul fdiv fsqrt fmadd fmsub fnmadd fnmsub fmla "
                                   "fmls fmax fmin fabd frecpe frecps frsqrt fcadd fcmla"))
        out->work = WORK_ARITHMETIC;
    /* Scalar code also copies and clears whole registers. */
    if (!mnemonic_starts_with(name, "mov fmov orr eor and bi bsl dup"))
        out->vector_bits = arranged_bits(decoded->op_str);
    if (decoded->op_str[0] == 'q')
        out->vector_bits = 128;
}

static void read_memory_use(const cs_insn *decoded, const arm64_op_mem *place,
                            struct instruction *out)
{
    const char *name = decoded->mnemonic;
    bool is_load = starts_with(name, "ld"), is_pair = name[2] == 'p';
    bool is_local = (place->base == ARM64_REG_SP || place->base == ARM64_REG_X29) && !place->index;
    out->reads_frame = is_local && is_load && !is_pair;
    out->writes_frame = is_local && !is_load && !is_pair;
    out->frame_offset = place->disp;
    out->uses_array = !is_local;
    out->pointer = place->index || decoded->detail->arm64.writeback ? 0 : place->base;
    if (!is_load)
        return;
    char last = name[strlen(name) - 1];
    out->addressing = place->index ? ADDRESSING_LOAD_ENTRY : ADDRESSING_LOAD;
    out->base = place->base;
    out->constant = place->disp;
    out->entry_bytes = last == 'b'                              ? 1
                       : last == 'h'                            ? 2
                       : last == 'w' || *decoded->op_str == 'w' ? 4
                                                                : 8;
    out->is_signed = starts_with(name, "ldrs");
}

/* gcc's unoptimised code has come to use the last vector registers. */
static bool is_spare(unsigned number)
{
    return (number >= ARM64_REG_X20 && number <= ARM64_REG_X28) ||
           (number >= ARM64_REG_W20 && number <= ARM64_REG_W28) ||
           (number >= ARM64_REG_D8 && number <= ARM64_REG_D23) ||
           (number >= ARM64_REG_S8 && number <= ARM64_REG_S23) ||
           (number >= ARM64_REG_V8 && number <= ARM64_REG_V23);
}

static void read_addressing(const cs_insn *decoded, const cs_arm64_op *last,
                            struct instruction *out)
{
    const cs_arm64 *arm = &decoded->detail->arm64;
    bool has_constant = last->type == ARM64_OP_IMM;
    if (arm->operands[0].type == ARM64_OP_REG &&
        !mnemonic_starts_with(decoded->mnemonic, "st cmp cmn ccm tst fcmp"))
        out->result = arm->operands[0].reg;
    out->writes_spare = is_spare(out->result) && !starts_with(decoded->mnemonic, "ldp");
    out->constant = has_constant ? (uint64_t)last->imm << (last->shift.value & 63) : 0;
    if (decoded->id == ARM64_INS_ADR || decoded->id == ARM64_INS_ADRP) {
        out->addressing = ADDRESSING_SET;
        out->is_page = decoded->id == ARM64_INS_ADRP;
    } else if (strcmp(decoded->mnemonic, "cmp") == 0 && has_constant) {
        out->addressing = ADDRESSING_COMPARE;
    } else if (strcmp(decoded->mnemonic, "add") == 0 && arm->op_count == 3) {
        out->addressing = has_constant ? ADDRESSING_ADD : ADDRESSING_ADD_ENTRY;
        out->base = arm->operands[1].reg;
        out->constant = has_constant ? out->constant : last->shift.value;
        out->is_signed = strstr(decoded->op_str, "sxt");
    }
}

static void translate(const cs_insn *decoded, struct instruction *out)
{
    const cs_arm64 *arm = &decoded->detail->arm64;
    out->flow = flow_of(decoded);
    if (strcmp(decoded->mnemonic, "nop") == 0)
        out->work = WORK_PADDING;
    if (!arm->op_count)
        return;
    const cs_arm64_op *last = &arm->operands[arm->op_count - 1];
    if (out->flow != FLOW_ON) {
        out->target = out->flow != FLOW_STOP && last->type == ARM64_OP_IMM ? last->imm : 0;
        return;
    }
    read_work(decoded, out);
    read_addressing(decoded, last, out);
    for (const cs_arm64_op *operand = arm->operands; operand <= last; operand++)
        if (operand->type == ARM64_OP_MEM)
            read_memory_use(decoded, &operand->mem, out);
}

/* A few bits give the class of even a newer instruction, and most classes hold no arithmetic. */
static bool read_refused(const unsigned char *bytes, size_t size, struct instruction *out)
{
    uint32_t word = word_at(bytes, size);
    bool is_floating_or_simd = (word & 0x0e000000) == 0x0e000000;
    bool is_matrix = (word & 0x9e000000) == 0x80000000;
    bool leaves_by_register = (word & 0xfe200000) == 0xd6000000;
    out->work = is_floating_or_simd || is_matrix ? WORK_UNKNOWN : WORK_OTHER;
    out->flow = leaves_by_register || !word ? FLOW_STOP : FLOW_ON;
    return true;
}

const struct instruction_set aarch64_instructions = {
    {EM_AARCH64, R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT, .call_bytes = INSTRUCTION_BYTES},
    CS_ARCH_ARM64,
    CS_MODE_LITTLE_ENDIAN,
    read_first,
    translate,
    read_refused};
