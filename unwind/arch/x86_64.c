/* Runs in the signal handler: calls only string functions. */
#include "unwind/arch/arch.h"

#include <errno.h>
#include <string.h>

#include "base/table.h"

static const unsigned char ENDBR64[] = {0xf3, 0x0f, 0x1e, 0xfa};

void arch_registers_from_signal(const ucontext_t *context, struct registers *registers)
{
    static const unsigned char source[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (int i = 0; i < REGISTER_COUNT; i++)
        registers->value[i] = context->uc_mcontext.gregs[source[i]];
    registers->known = ALL_REGISTERS;
}

void arch_registers_from_perf(const uint64_t *values, struct registers *registers)
{
    static const unsigned char source[REGISTER_COUNT] = {0,  3,  2,  1,  4,  5,  6,  7, 9,
                                                         10, 11, 12, 13, 14, 15, 16, 8};
    for (int i = 0; i < REGISTER_COUNT; i++)
        registers->value[i] = values[source[i]];
    registers->known = ALL_REGISTERS;
}

/* The length of "ff /2" with this ModRM byte and the byte behind it; 0 for other instructions. */
static int indirect_call_length(unsigned modrm, unsigned next)
{
    unsigned mode = modrm >> 6, base = modrm & 7;
    if ((modrm >> 3 & 7) != 2)
        return 0;
    if (mode == 3)
        return 2;
    bool has_sib = base == 4;
    bool long_offset = mode == 2 || (mode == 0 && (has_sib ? (next & 7) : base) == 5);
    return 2 + has_sib + (long_offset ? 4 : (int)mode);
}

enum call_kind arch_call_before(const unsigned char *bytes, uintptr_t return_address,
                                uintptr_t *target)
{
    const unsigned char *end = bytes + CALL_MAX_BYTES;
    if (end[-5] == 0xe8) {
        int32_t distance;
        memcpy(&distance, end - 4, sizeof distance);
        *target = return_address + distance;
        return CALL_DIRECT;
    }
    for (int length = 2; length < CALL_MAX_BYTES; length++)
        if (end[-length] == 0xff &&
            indirect_call_length(end[1 - length], length > 2 ? end[2 - length] : 0) == length)
            return CALL_INDIRECT;
    return CALL_NONE;
}

bool arch_is_stub(const unsigned char *code)
{
    if (memcmp(code, ENDBR64, sizeof ENDBR64) == 0)
        code += sizeof ENDBR64;
    code += code[0] == 0x41 && code[1] == 0xbb ? 6 : 0; /* mold's mov $index, %r11d */
    code += *code == 0xf2;                              /* the bnd prefix */
    return code[0] == 0xff && code[1] == 0x25;
}

size_t arch_locals_size(const unsigned char *code)
{
    for (const unsigned char *at = code; at + 7 <= code + PROLOGUE_BYTES; at++) {
        uint32_t size;
        memcpy(&size, at + 3, sizeof size);
        if (memcmp(at, "\x48\x81\xec", 3) == 0) /* sub $imm32, %rsp */
            return size;
        if (memcmp(at, "\x48\x83\xec", 3) == 0) /* sub $imm8, %rsp */
            return at[3];
        if (memcmp(at, "\x48\x83\xc4\x80", 4) == 0) /* add $-128, %rsp */
            return 128;
    }
    return 0;
}

bool arch_read_assembly_prologue(const unsigned char *code, struct assembly_frame *frame)
{
    /* sub $imm8, %rsp; mov %rbx, (%rsp); mov %rbp, 8(%rsp) */
    if (code[0] != 0x48 || memcmp(code, "\x48\x83\xec", 3) != 0 ||
        memcmp(code + 4, "\x48\x89\x1c\x24\x48\x89\x6c\x24\x08", 9) != 0)
        return false;
    frame->size = code[3] + sizeof(uint64_t);
    frame->saved_fp = (int16_t)-code[3];
    frame->moves_sp = memmem(code, ASSEMBLY_PROLOGUE_BYTES, "\x48\x89\xe3", 3); /* mov %rsp, %rbx */
    return true;
}

enum { SYSCALL_BYTES = 2 };

uint64_t arch_call_argument(const ucontext_t *context, int position)
{
    static const unsigned char source[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};
    return context->uc_mcontext.gregs[source[position]];
}

/* The syscall instruction leaves the address behind it in rcx, and the flags in r11. */
static bool is_in_call(const greg_t *registers, greg_t end)
{
    return registers[REG_RCX] == end && registers[REG_R11] == registers[REG_EFL];
}

long arch_restarting_call(const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    return is_in_call(registers, registers[REG_RIP] + SYSCALL_BYTES) ? registers[REG_RAX] : -1;
}

void arch_interrupt_call(ucontext_t *context)
{
    context->uc_mcontext.gregs[REG_RIP] += SYSCALL_BYTES;
    context->uc_mcontext.gregs[REG_RAX] = -EINTR;
}

bool arch_call_has_ended(const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    return is_in_call(registers, registers[REG_RIP]);
}

void arch_handler_entry_moved(ucontext_t *context, intptr_t shift)
{
    context->uc_mcontext.gregs[REG_RSP] += shift;
    context->uc_mcontext.gregs[REG_RSI] += shift;
    context->uc_mcontext.gregs[REG_RDX] += shift;
}

void arch_signal_frame_moved(ucontext_t *context, intptr_t shift)
{
    if (context->uc_mcontext.fpregs)
        context->uc_mcontext.fpregs = (fpregset_t)((char *)context->uc_mcontext.fpregs + shift);
}

enum { PUSH_RBP = 0x55, POP_RBP = 0x5d, LEAVE = 0xc9, RET = 0xc3, RET_POPPING = 0xc2 };

/* mov %rsp, %rbp has two encodings. */
static bool sets_frame_pointer(const unsigned char *code)
{
    return memcmp(code, "\x48\x89\xe5", 3) == 0 || memcmp(code, "\x48\x8b\xec", 3) == 0;
}

enum frame_mark arch_frame_mark(const unsigned char *code, uintptr_t address)
{
    (void)address;
    if (code[0] == PUSH_RBP && sets_frame_pointer(code + 1))
        return FRAME_OPENS;
    bool returns = (code[0] == POP_RBP || code[0] == LEAVE) && code[1] == RET;
    /* mov %rbp, %rsp; pop %rbp */
    bool restores = code[0] == 0x48 && (memcmp(code, "\x48\x89\xec\x5d", 4) == 0 ||
                                        memcmp(code, "\x48\x8b\xe5\x5d", 4) == 0);
    return returns || restores ? FRAME_CLOSES : FRAME_UNMARKED;
}

/* The length of the instruction at `at`, if it is one that an epilogue has; else 0. Adds what it
 * takes off the stack to `size`. */
static size_t read_epilogue_step(const unsigned char *at, uint32_t *size)
{
    int32_t wide;
    memcpy(&wide, at + 3, sizeof wide);
    bool adds_narrow = memcmp(at, "\x48\x83\xc4", 3) == 0 && at[3] <= INT8_MAX;
    if (adds_narrow || (memcmp(at, "\x48\x81\xc4", 3) == 0 && wide >= 0)) { /* add $imm, %rsp */
        *size += adds_narrow ? at[3] : wide;
        return adds_narrow ? 4 : 7;
    }
    size_t prefix = at[0] == 0x41;
    if ((at[prefix] & 0xf8) == 0x58) { /* pop */
        *size += sizeof(uint64_t);
        return prefix + 1;
    }
    if (at[0] == 0xff && (at[1] & 0xf8) == 0xd0) /* call *%reg */
        return 2;
    return memcmp(at, "\xc5\xf8\x77", 3) == 0 ? 3 : 0; /* vzeroupper */
}

bool arch_read_frame_edge(const unsigned char *code, struct frame_edge *edge)
{
    enum { WORD = sizeof(uint64_t), LONGEST_STEP = 7 };
    *edge = (struct frame_edge){.size = WORD, .saved_pc = -WORD};
    if (code[-1] == PUSH_RBP && sets_frame_pointer(code)) {
        edge->size += WORD;
        return true;
    }
    if (arch_frame_mark(code + (memcmp(code, ENDBR64, sizeof ENDBR64) ? 0 : sizeof ENDBR64), 0) ==
        FRAME_OPENS)
        return true;
    uint32_t size_at_fp = 0;
    for (size_t at = 0, length = 1; length && at + LONGEST_STEP <= FRAME_EDGE_BYTES; at += length) {
        if (code[at] == RET || code[at] == RET_POPPING) {
            edge->saved_fp = size_at_fp ? (int64_t)size_at_fp - WORD - edge->size : 0;
            return true;
        }
        size_at_fp = code[at] == POP_RBP ? edge->size : size_at_fp;
        length = read_epilogue_step(code + at, &edge->size);
    }
    return false;
}

bool arch_is_in_trampoline(const unsigned char *code)
{
    /* Without a frame pointer, and from Python 3.13 on with one. Both call *%rcx. */
    static const char *const forms[] = {"\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3",
                                        "\x55\x48\x89\xe5\xff\xd1\x5d\xc3"};
    TABLE_EACH (form, forms) {
        size_t length = strlen(*form);
        if (memmem(code + 1 - length, 2 * length - 1, *form, length))
            return true;
    }
    return false;
}
