/* Runs in the signal handler: calls only string functions, and probes a page before it reads. */
#include "unwind/arch/arch.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>

#include "base/table.h"
#include "unwind/memory.h"

enum { INSTRUCTION_BYTES = 4, CALL_NUMBER_REGISTER = 8 };

#define BTI_C UINT32_C(0xd503245f)
#define SVC UINT32_C(0xd4000001)
#define MOV_X8_SIGRETURN (UINT32_C(0xd2800008) | SYS_rt_sigreturn << 5)
/* These take a 12-bit immediate, which may be shifted. */
#define IMMEDIATE_BITS UINT32_C(0x007ffc00)
#define SUB_SP_SP UINT32_C(0xd10003ff)
#define ADD_X29_SP UINT32_C(0x910003fd)

static uint32_t instruction(const unsigned char *code, size_t index)
{
    uint32_t word;
    memcpy(&word, code + index * INSTRUCTION_BYTES, sizeof word);
    return word;
}

static uint32_t immediate(uint32_t word)
{
    return (word >> 10 & 0xfff) << (word >> 22 & 1) * 12;
}

void arch_registers_from_signal(const ucontext_t *context, struct registers *registers)
{
    memcpy(registers->value, context->uc_mcontext.regs, sizeof context->uc_mcontext.regs);
    registers->value[REGISTER_SP] = context->uc_mcontext.sp;
    registers->value[REGISTER_PC] = context->uc_mcontext.pc;
    registers->known = ALL_REGISTERS;
}

void arch_registers_from_perf(const uint64_t *values, struct registers *registers)
{
    memcpy(registers->value, values, sizeof registers->value);
    registers->known = ALL_REGISTERS;
}

enum call_kind arch_call_before(const unsigned char *bytes, uintptr_t return_address,
                                uintptr_t *target)
{
    uint32_t word = instruction(bytes, 0);
    if ((word & 0xfc000000) == 0x94000000) { /* bl */
        *target = return_address - INSTRUCTION_BYTES + ((int32_t)(word << 6) >> 4);
        return CALL_DIRECT;
    }
    /* blr, also with authentication */
    return (word & 0xfefff000) == 0xd63f0000 ? CALL_INDIRECT : CALL_NONE;
}

bool arch_is_stub(const unsigned char *code)
{
    size_t first = instruction(code, 0) == BTI_C;
    /* adrp x16, ...; ldr x17, [x16, ...] */
    return (instruction(code, first) & 0x9f00001f) == 0x90000010 &&
           (instruction(code, first + 1) & 0xffc003ff) == 0xf9400211;
}

uintptr_t arch_stub_slot(const unsigned char *code, uintptr_t address)
{
    size_t first = instruction(code, 0) == BTI_C;
    uint32_t adrp = instruction(code, first), load = instruction(code, first + 1);
    int64_t pages = (int32_t)((adrp >> 5 << 2 | (adrp >> 29 & 3)) << 11) >> 11;
    return ((address + first * INSTRUCTION_BYTES) / SMALLEST_PAGE + pages) * SMALLEST_PAGE +
           (load >> 10 & 0xfff) * sizeof(uint64_t);
}

size_t arch_locals_size(const unsigned char *code)
{
    size_t size = 0;
    bool has_frame_pointer = false;
    for (size_t i = 0; i < PROLOGUE_BYTES / INSTRUCTION_BYTES; i++) {
        uint32_t word = instruction(code, i), operation = word & ~IMMEDIATE_BITS;
        has_frame_pointer |= operation == ADD_X29_SP;
        if (operation == ADD_X29_SP || (has_frame_pointer && operation == SUB_SP_SP))
            size += immediate(word);
    }
    return size;
}

bool arch_read_assembly_prologue(const unsigned char *code, struct assembly_frame *frame)
{
    /* sub sp, sp, #size; stp d8, d9, [sp] */
    if ((instruction(code, 0) & ~IMMEDIATE_BITS) != SUB_SP_SP || instruction(code, 1) != 0x6d0027e8)
        return false;
    *frame = (struct assembly_frame){.size = immediate(instruction(code, 0))};
    return true;
}

bool arch_is_signal_return(const unsigned char *code)
{
    return (instruction(code, 0) == MOV_X8_SIGRETURN && instruction(code, 1) == SVC) ||
           (instruction(code, 1) == MOV_X8_SIGRETURN && instruction(code, 2) == SVC);
}

uint64_t arch_call_argument(const ucontext_t *context, int position)
{
    return context->uc_mcontext.regs[position];
}

/* A call that the kernel has rewound looks just like one that is about to be made. So only those
 * count that can wait, and whose callers must therefore expect EINTR. */
long arch_restarting_call(const ucontext_t *context)
{
    static const unsigned short waiting_calls[] = {
        SYS_read,     SYS_readv,    SYS_write,     SYS_writev,          SYS_ioctl,
        SYS_openat,   SYS_wait4,    SYS_waitid,    SYS_accept,          SYS_accept4,
        SYS_connect,  SYS_recvfrom, SYS_recvmsg,   SYS_recvmmsg,        SYS_sendto,
        SYS_sendmsg,  SYS_sendmmsg, SYS_flock,     SYS_fcntl,           SYS_futex,
        SYS_sendfile, SYS_splice,   SYS_getrandom, SYS_mq_timedreceive, SYS_mq_timedsend};
    uintptr_t pc = arch_interrupted_pc(context);
    TABLE_EACH (call, waiting_calls)
        if (context->uc_mcontext.regs[CALL_NUMBER_REGISTER] == *call &&
            pc % INSTRUCTION_BYTES == 0 && own_page_is_readable(pc / SMALLEST_PAGE * SMALLEST_PAGE))
            return instruction((const unsigned char *)pc, 0) == SVC ? *call : -1;
    return -1;
}

void arch_interrupt_call(ucontext_t *context)
{
    context->uc_mcontext.pc += INSTRUCTION_BYTES;
    context->uc_mcontext.regs[0] = -EINTR;
}

bool arch_call_has_ended(const ucontext_t *context)
{
    uintptr_t last = arch_interrupted_pc(context) - INSTRUCTION_BYTES;
    return last % INSTRUCTION_BYTES == 0 &&
           own_page_is_readable(last / SMALLEST_PAGE * SMALLEST_PAGE) &&
           instruction((const unsigned char *)last, 0) == SVC;
}

void arch_handler_entry_moved(ucontext_t *context, intptr_t shift)
{
    context->uc_mcontext.sp += shift;
    context->uc_mcontext.regs[1] += shift;
    context->uc_mcontext.regs[2] += shift;
    context->uc_mcontext.regs[REGISTER_FP] += shift;
}

/* Vector state that outgrows the context lies behind it, and a record points there. */
void arch_signal_frame_moved(ucontext_t *context, intptr_t shift)
{
    struct _aarch64_ctx *record = (struct _aarch64_ctx *)context->uc_mcontext.__reserved;
    for (; record->magic; record = (struct _aarch64_ctx *)((char *)record + record->size))
        if (record->magic == EXTRA_MAGIC)
            ((struct extra_context *)record)->datap += shift;
}

#define RET UINT32_C(0xd65f03c0)
#define BLR_X3 UINT32_C(0xd63f0060)
/* stp x29, x30, [sp, #imm]! and ldp x29, x30, [sp], #imm take a 7-bit number of words. */
#define PAIR_OFFSET_BITS UINT32_C(0x003f8000)
#define PUSH_RECORD UINT32_C(0xa9807bfd)
#define POP_RECORD UINT32_C(0xa8c07bfd)

enum frame_mark arch_frame_mark(const unsigned char *code, uintptr_t address)
{
    uint32_t word = address % INSTRUCTION_BYTES ? 0 : instruction(code, 0);
    return (word & ~IMMEDIATE_BITS) == ADD_X29_SP ? FRAME_OPENS
           : word == RET                          ? FRAME_CLOSES
                                                  : FRAME_UNMARKED;
}

bool arch_read_frame_edge(const unsigned char *code, struct frame_edge *edge)
{
    *edge = (struct frame_edge){0};
    size_t at = instruction(code, 0) == BLR_X3;
    uint32_t word = instruction(code, at);
    if (!at && (word == RET || (word & ~PAIR_OFFSET_BITS) == PUSH_RECORD))
        return true;
    if ((word & ~PAIR_OFFSET_BITS) != POP_RECORD || instruction(code, at + 1) != RET)
        return false;
    edge->size = (word >> 15 & 0x3f) * sizeof(uint64_t);
    edge->saved_fp = -(int64_t)edge->size;
    edge->saved_pc = edge->saved_fp + (int64_t)sizeof(uint64_t);
    return true;
}

bool arch_is_in_trampoline(const unsigned char *code)
{
    static const uint32_t form[] = {0xa9bf7bfd, ADD_X29_SP, BLR_X3, 0xa8c17bfd, RET};
    return memmem(code + INSTRUCTION_BYTES - sizeof form, 2 * sizeof form - INSTRUCTION_BYTES, form,
                  sizeof form);
}
