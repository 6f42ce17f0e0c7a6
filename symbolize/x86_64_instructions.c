#include "symbolize/avx512.h"
#include "symbolize/instruction_sets.h"

static bool is_in_group(const cs_insn *decoded, unsigned group)
{
    return memchr(decoded->detail->groups, (int)group, decoded->detail->groups_count);
}

static enum flow flow_of(const cs_insn *decoded)
{
    switch (decoded->id) {
    case X86_INS_CALL:
        return FLOW_CALL;
    case X86_INS_JMP:
        return FLOW_JUMP;
    case X86_INS_LOOP:
    case X86_INS_LOOPE:
    case X86_INS_LOOPNE:
        return FLOW_BRANCH;
    case X86_INS_RET:
    case X86_INS_HLT:
    case X86_INS_INT3:
    case X86_INS_UD2:
        return FLOW_STOP;
    default:
        return is_in_group(decoded, CS_GRP_JUMP) ? FLOW_BRANCH : FLOW_ON;
    }
}

static unsigned widest_vector(const cs_x86 *x86)
{
    unsigned bits = 0;
    for (const cs_x86_op *operand = x86->operands; operand < x86->operands + x86->op_count;
         operand++) {
        x86_reg number = operand->type == X86_OP_REG ? operand->reg : X86_REG_INVALID;
        if (number >= X86_REG_YMM0 && number <= X86_REG_YMM31)
            bits = 256;
        else if (number >= X86_REG_XMM0 && number <= X86_REG_XMM31)
            bits = MAX(bits, 128);
    }
    return bits;
}

static const cs_x86_op *memory_operand(const cs_x86 *x86)
{
    for (int i = 0; i < x86->op_count; i++)
        if (x86->operands[i].type == X86_OP_MEM)
            return &x86->operands[i];
    return NULL;
}

/* SSE's and AVX's mnemonics end in s or p, for scalar or packed, and a letter for the type. */
static void read_work(const cs_insn *decoded, struct instruction *out)
{
    const cs_x86 *x86 = &decoded->detail->x86;
    const char *name = decoded->mnemonic + (decoded->mnemonic[0] == 'v');
    unsigned bits = widest_vector(x86);
    out->is_division = mnemonic_starts_with(name, "div idiv sqrt fdiv fidiv fsqrt");
    if (!bits) {
        if (mnemonic_starts_with(name, "fadd fsub fmul fdiv fsqrt fiadd fisub fimul fidiv"))
            out->work = WORK_ARITHMETIC;
        return;
    }
    out->is_extension = name != decoded->mnemonic;
    out->is_gather = mnemonic_starts_with(name, "gather pgather");
    if (mnemonic_starts_with(name, "add sub mul div sqrt min max rcp rsqrt hadd hsub dp "
                                   "fmadd fmsub fnmadd fnmsub")) {
        out->work = WORK_ARITHMETIC;
        out->vector_bits = name[strlen(name) - 2] == 'p' ? bits : 0;
    } else if (out->is_gather ||
               mnemonic_starts_with(name, "padd psub pmul pmadd pmin pmax pcmp") ||
               (memory_operand(x86) && mnemonic_starts_with(name, "movap movup movdq movnt"))) {
        out->vector_bits = bits;
    }
}

static void read_memory_use(const cs_insn *decoded, const cs_x86_op *operand,
                            struct instruction *out)
{
    const x86_op_mem *place = &operand->mem;
    bool is_local = place->base == X86_REG_RBP && place->disp < 0 && !place->index;
    bool is_store = operand == decoded->detail->x86.operands &&
                    mnemonic_starts_with(decoded->mnemonic, "mov vmov fst");
    out->reads_frame = is_local && !is_store;
    out->writes_frame = is_local && is_store;
    out->frame_offset = (int32_t)place->disp;
    out->pointer = place->index ? 0 : place->base;
    out->uses_array = place->index || (place->base && place->base != X86_REG_RIP &&
                                       place->base != X86_REG_RSP && !is_local);
}

static bool is_spare(unsigned number)
{
    return (number >= X86_REG_R12 && number <= X86_REG_R15) ||
           (number >= X86_REG_R12D && number <= X86_REG_R15D) ||
           (number >= X86_REG_XMM8 && number <= X86_REG_XMM31) ||
           (number >= X86_REG_YMM8 && number <= X86_REG_YMM31);
}

static void read_addressing(const cs_insn *decoded, const cs_x86_op *memory,
                            struct instruction *out)
{
    const cs_x86 *x86 = &decoded->detail->x86;
    const cs_x86_op *first = &x86->operands[0], *second = &x86->operands[1];
    if (x86->op_count && first->type == X86_OP_REG && decoded->id != X86_INS_CMP &&
        decoded->id != X86_INS_TEST && decoded->id != X86_INS_PUSH)
        out->result = first->reg;
    out->writes_spare = is_spare(out->result) && decoded->id != X86_INS_POP;
    if (x86->op_count == 2 && second->type == X86_OP_IMM) {
        out->constant = second->imm;
        out->addressing = decoded->id == X86_INS_CMP   ? ADDRESSING_COMPARE
                          : decoded->id == X86_INS_MOV ? ADDRESSING_SET
                                                       : ADDRESSING_NONE;
    } else if (memory && memory->mem.base == X86_REG_RIP) {
        out->constant = decoded->address + decoded->size + memory->mem.disp;
        out->addressing = decoded->id == X86_INS_LEA ? ADDRESSING_SET : ADDRESSING_LOAD;
    } else if (memory && memory->mem.index &&
               memory->mem.scale == (decoded->id == X86_INS_MOVSXD ? 4 : 8) &&
               decoded->id != X86_INS_LEA) {
        out->addressing = ADDRESSING_LOAD_ENTRY;
        out->base = memory->mem.base;
        out->constant = memory->mem.disp;
        out->entry_bytes = memory->mem.scale;
        out->is_signed = true;
    }
}

static bool is_register(const cs_x86_op *operand, x86_reg number)
{
    return operand->type == X86_OP_REG && operand->reg == number;
}

static void read_write_to_stack_pointer(const cs_insn *decoded, struct instruction *out)
{
    const cs_x86_op *from = &decoded->detail->x86.operands[1];
    bool is_offset = decoded->id == X86_INS_LEA && !from->mem.index;
    if (from->type == X86_OP_IMM && (decoded->id == X86_INS_SUB || decoded->id == X86_INS_ADD)) {
        out->stack_growth = (int32_t)(decoded->id == X86_INS_SUB ? from->imm : -from->imm);
    } else if (is_offset && (from->mem.base == X86_REG_RSP || from->mem.base == X86_REG_RBP)) {
        out->stack_growth = (int32_t)-from->mem.disp;
        out->stack_use = from->mem.base == X86_REG_RBP ? STACK_FROM_FP : STACK_MOVES;
    } else {
        bool restores = decoded->id == X86_INS_MOV && is_register(from, X86_REG_RBP);
        out->stack_use = restores ? STACK_FROM_FP : STACK_IS_LOST;
    }
}

static void read_stack_use(const cs_insn *decoded, struct instruction *out)
{
    enum { WORD = sizeof(uint64_t) };
    const cs_x86_op *first = decoded->detail->x86.operands;
    if (decoded->id == X86_INS_PUSH || decoded->id == X86_INS_POP) {
        bool pushes = decoded->id == X86_INS_PUSH;
        out->stack_growth = pushes ? WORD : -WORD;
        if (is_register(first, X86_REG_RBP))
            out->stack_use = pushes ? STACK_PUSHES_FP : STACK_POPS_FP;
    } else if (decoded->id == X86_INS_LEAVE) {
        out->stack_growth = -WORD;
        out->stack_use = STACK_LEAVES;
    } else if (out->result == X86_REG_RSP) {
        read_write_to_stack_pointer(decoded, out);
    } else if (out->result == X86_REG_RBP && decoded->id == X86_INS_MOV &&
               is_register(first + 1, X86_REG_RSP)) {
        out->stack_use = STACK_SETS_FP;
    }
}

static void translate(const cs_insn *decoded, struct instruction *out)
{
    const cs_x86 *x86 = &decoded->detail->x86;
    if (decoded->id == X86_INS_NOP) {
        out->work = WORK_PADDING;
        return;
    }
    const cs_x86_op *memory = memory_operand(x86);
    out->flow = flow_of(decoded);
    if (out->flow != FLOW_ON && out->flow != FLOW_STOP && x86->operands[0].type == X86_OP_IMM)
        out->target = x86->operands[0].imm;
    if (out->flow == FLOW_ON && decoded->id != X86_INS_PUSH && decoded->id != X86_INS_MOV)
        read_work(decoded, out);
    read_addressing(decoded, memory, out);
    read_stack_use(decoded, out);
    if (memory && decoded->id != X86_INS_LEA)
        read_memory_use(decoded, memory, out);
}

const struct instruction_set x86_64_instructions = {
    {EM_X86_64, R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, .call_bytes = 5, .stub_bytes = 16,
     .main_register = X86_REG_RDI},
    CS_ARCH_X86,
    CS_MODE_64,
    avx512_read_evex,
    translate,
    avx512_read_vex};
