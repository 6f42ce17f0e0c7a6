#include "symbolize/instructions.h"

#include <pthread.h>

#include "symbolize/elf_file.h"
#include "symbolize/instruction_sets.h"

static struct decoder {
    const struct instruction_set *set;
    csh handle;
    cs_insn *decoded; /* NULL until it is opened */
} decoders[] = {{.set = &x86_64_instructions}, {.set = &aarch64_instructions}};

/* Capstone fills global tables at their first use, whichever handle asks. */
static pthread_mutex_t capstone_lock = PTHREAD_MUTEX_INITIALIZER;

static struct decoder *decoder_for(unsigned machine)
{
    TABLE_EACH (decoder, decoders)
        if (decoder->set->machine.number == machine)
            return decoder;
    return NULL;
}

const struct machine *machine_of(Elf *elf)
{
    GElf_Ehdr header;
    struct decoder *decoder = gelf_getehdr(elf, &header) ? decoder_for(header.e_machine) : NULL;
    return decoder ? &decoder->set->machine : NULL;
}

/* Capstone can be built without an architecture. */
static bool decoder_open(struct decoder *decoder)
{
    if (!decoder->decoded &&
        cs_open(decoder->set->architecture, decoder->set->mode, &decoder->handle) == CS_ERR_OK) {
        cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
        decoder->decoded = cs_malloc(decoder->handle);
    }
    return decoder->decoded;
}

/* Returns false if not even the instruction's length is known. */
static bool decode_one(const struct decoder *decoder, const unsigned char *bytes, size_t size,
                       struct instruction *out)
{
    if (decoder->set->read_first(bytes, size, out))
        return true;
    const unsigned char *next = bytes;
    size_t left = size;
    uint64_t address = out->address;
    if (!cs_disasm_iter(decoder->handle, &next, &left, &address, decoder->decoded))
        return decoder->set->read_refused(bytes, size, out);
    out->size = decoder->decoded->size;
    decoder->set->translate(decoder->decoded, out);
    return true;
}

void instructions_decode(instruction_list *list, unsigned machine, const unsigned char *bytes,
                         uint64_t address, size_t size)
{
    struct decoder *decoder = decoder_for(machine);
    pthread_mutex_lock(&capstone_lock);
    for (size_t at = 0, doubtful_until = 0; at < size && decoder && decoder_open(decoder);) {
        struct instruction *instruction = ARRAY_ADD(*list);
        instruction->address = address + at;
        if (!decode_one(decoder, bytes + at, size - at, instruction))
            doubtful_until = at + LONGEST_INSTRUCTION;
        /* Decoding may be out of step. Nothing is believed here, and no way leads through. */
        if (at < doubtful_until)
            *instruction = (struct instruction){address + at, .size = MAX(instruction->size, 1),
                                                .flow = FLOW_STOP, .work = WORK_UNKNOWN};
        at += instruction->size;
    }
    pthread_mutex_unlock(&capstone_lock);
}

void instructions_read(instruction_list *list, Elf *elf, uint64_t address, size_t size)
{
    const struct machine *machine = machine_of(elf);
    const unsigned char *bytes = elf_file_bytes_at(elf, address, size);
    if (machine && bytes)
        instructions_decode(list, machine->number, bytes, address, size);
}

unsigned instructions_decoder_version(void)
{
    return cs_version(NULL, NULL);
}

bool mnemonic_starts_with(const char *mnemonic, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (*words == *mnemonic && strncmp(mnemonic, words, length) == 0)
            return true;
    }
    return false;
}

static int compare_address(const void *address, const void *instruction)
{
    return COMPARE(*(const uint64_t *)address, ((const struct instruction *)instruction)->address);
}

const struct instruction *instruction_at(const instruction_list *list, uint64_t address)
{
    return list->count
               ? bsearch(&address, list->items, list->count, sizeof *list->items, compare_address)
               : NULL;
}

uint64_t instruction_base_value(const instruction_list *list, const struct instruction *user)
{
    enum { FARTHEST = 10000 };
    uint64_t added = 0;
    unsigned wanted = user->base;
    for (const struct instruction *at = user; at > list->items && user - at < FARTHEST;) {
        at--;
        if (at->result != wanted ||
            (at->addressing != ADDRESSING_SET && at->addressing != ADDRESSING_ADD))
            continue;
        added += at->constant;
        if (at->addressing == ADDRESSING_SET)
            return added;
        wanted = at->base;
    }
    return 0;
}

uint64_t instruction_address_operand(const instruction_list *list, const struct instruction *user)
{
    uint64_t base = user->base ? instruction_base_value(list, user) : 0;
    return base || !user->base ? base + user->constant : 0;
}
