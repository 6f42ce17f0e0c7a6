/* Machine code, decoded by Capstone into the few facts that prun asks of any processor's. Every
 * build knows x86-64 and aarch64, so that a report can be made on another kind of machine. */
#pragma once

#include <gelf.h>

#include "base/support.h"

enum flow {
    FLOW_ON,
    FLOW_CALL,
    FLOW_BRANCH, /* on a condition */
    FLOW_JUMP,
    FLOW_STOP, /* a return or a trap */
};

enum work {
    WORK_OTHER,
    WORK_ARITHMETIC, /* in floating point: not a move, a comparison or a conversion */
    WORK_PADDING,
    WORK_LANDING, /* marks where an indirect jump may arrive */
    WORK_UNKNOWN, /* it could not be decoded, and may be arithmetic */
};

/* The ways in which compilers build the addresses of functions and of jump tables. */
enum addressing {
    ADDRESSING_NONE,
    ADDRESSING_SET,        /* result = constant */
    ADDRESSING_ADD,        /* result = base + constant */
    ADDRESSING_LOAD,       /* reads at base + constant */
    ADDRESSING_LOAD_ENTRY, /* reads `entry_bytes` in a table at base + constant */
    ADDRESSING_ADD_ENTRY,  /* result = base + (an entry << constant) */
    ADDRESSING_COMPARE,    /* with the constant */
};

/* What it does to the stack and frame pointers beyond `stack_growth`. Only x86-64's say so. */
enum stack_use {
    STACK_MOVES,
    STACK_PUSHES_FP,
    STACK_POPS_FP,
    STACK_SETS_FP, /* to the stack pointer */
    STACK_FROM_FP, /* the growth counts from the frame pointer */
    STACK_LEAVES,  /* the same, and it pops that */
    STACK_IS_LOST, /* by a write of any other kind */
};

/* In the place of a width, for SVE, whose vectors are as wide as the CPU's. */
enum { SCALABLE_BITS = 1 };

enum { LONGEST_INSTRUCTION = 15 }; /* in bytes */

struct instruction {
    uint64_t address;
    uint64_t target; /* of a direct call, branch or jump; else 0 */
    uint64_t constant;
    int32_t frame_offset; /* of the local variable that it reads or writes */
    int32_t stack_growth; /* in bytes; a call has none */
    uint16_t result;      /* registers are Capstone's numbers, and 0 is none */
    uint16_t base;
    uint16_t pointer; /* to the array that it uses; 0 if it also has an index, or moves that on */
    uint16_t vector_bits; /* 0 unless it works on several values at once */
    uint8_t size;
    uint8_t entry_bytes;
    enum flow flow : 8;
    enum work work : 8;
    enum addressing addressing : 8;
    enum stack_use stack_use : 8;
    bool is_page : 1;     /* the constant is only the start of an address's page */
    bool is_signed : 1;   /* the table's entry is */
    bool is_division : 1; /* of any type, or a square root */
    bool is_gather : 1;   /* or a scatter */
    bool uses_array : 1;  /* memory that is neither a local nor a global variable */
    bool reads_frame : 1;
    bool writes_frame : 1;
    bool is_extension : 1; /* not every CPU of the architecture has it: AVX, AVX-512 or SVE */
    bool writes_spare : 1; /* a register that only an optimiser has use for */
};

typedef ARRAY(struct instruction) instruction_list;

/* What is not in the instructions themselves. */
struct machine {
    unsigned number; /* in an ELF header */
    unsigned jump_slot_relocation;
    unsigned data_slot_relocation;
    unsigned call_bytes;
    unsigned stub_bytes;    /* where a section does not say; 0 if stubs vary in size */
    unsigned main_register; /* in which glibc's entry code passes main; 0 if it is not loaded so */
};

/* NULL for another processor's file. */
const struct machine *machine_of(Elf *elf);

static inline bool machine_relocates_slot(const struct machine *machine, uint64_t relocation)
{
    return relocation == machine->jump_slot_relocation ||
           relocation == machine->data_slot_relocation;
}

/* Appends the instructions of these addresses, if the file holds them. Any thread may call it. */
void instructions_read(instruction_list *list, Elf *elf, uint64_t address, size_t size);
/* The same for bytes in memory, and a machine's number. */
void instructions_decode(instruction_list *list, unsigned machine, const unsigned char *bytes,
                         uint64_t address, size_t size);
/* Another release of Capstone may know more instructions. */
unsigned instructions_decoder_version(void);

/* The one that starts at `address` in a rising list, or NULL. */
const struct instruction *instruction_at(const instruction_list *list, uint64_t address);
/* The base plus the constant of one of the list's instructions. The base has the value that it was
 * last given in the list's order, which is a guess; 0 if it was given none. */
uint64_t instruction_address_operand(const instruction_list *list, const struct instruction *user);
/* The same for the base alone. */
uint64_t instruction_base_value(const instruction_list *list, const struct instruction *user);
