#include "symbolize/jump_tables.h"

#include "symbolize/elf_file.h"

enum { FARTHEST_STEP = 12, MOST_ENTRIES = 4096 };

struct jump_table {
    uint64_t address;
    size_t count; /* 0 if no comparison guards the index */
    unsigned entry_bytes;
    bool is_signed;
    uint64_t origin; /* a target is this and an entry, shifted */
    unsigned shift;
};

/* The nearest of its kind at or before `last`, in code that runs straight into it; or NULL. */
static const struct instruction *step_before(const instruction_list *code,
                                             const struct instruction *last, enum addressing kind)
{
    for (const struct instruction *at = last; last - at < FARTHEST_STEP; at--) {
        if (at->addressing == kind)
            return at;
        if (at == code->items || (at[-1].flow != FLOW_ON && at[-1].flow != FLOW_BRANCH))
            break;
    }
    return NULL;
}

static struct jump_table table_of(const instruction_list *code, const struct instruction *jump)
{
    const struct instruction *load = step_before(code, jump, ADDRESSING_LOAD_ENTRY);
    if (!load)
        return (struct jump_table){0};
    const struct instruction *bound = step_before(code, load, ADDRESSING_COMPARE);
    const struct instruction *add = step_before(code, jump, ADDRESSING_ADD_ENTRY);
    struct jump_table table = {instruction_address_operand(code, load),
                               bound && bound->constant < MOST_ENTRIES ? bound->constant + 1 : 0,
                               load->entry_bytes, .is_signed = load->is_signed};
    table.origin = table.entry_bytes < sizeof(uint64_t) ? table.address : 0;
    if (add && add > load) {
        table.origin = instruction_base_value(code, add);
        table.shift = add->constant & 63;
        table.is_signed |= add->is_signed;
    }
    return table;
}

static uint64_t target_in(const struct jump_table *table, const unsigned char *entry)
{
    uint64_t value = 0, sign = UINT64_C(1) << (8 * table->entry_bytes - 1);
    memcpy(&value, entry, table->entry_bytes);
    return table->origin + ((table->is_signed ? (value ^ sign) - sign : value) << table->shift);
}

void jump_table_read(number_list *targets, Elf *elf, const instruction_list *code,
                     const struct instruction *jump)
{
    struct jump_table table = table_of(code, jump);
    /* What follows a table can pass for more entries, unless they count from the table itself. */
    size_t count = !table.address                  ? 0
                   : table.count                   ? table.count
                   : table.origin == table.address ? MOST_ENTRIES
                                                   : 0;
    for (size_t i = 0; i < count; i++) {
        const unsigned char *entry =
            elf_file_bytes_at(elf, table.address + i * table.entry_bytes, table.entry_bytes);
        const struct instruction *target =
            entry ? instruction_at(code, target_in(&table, entry)) : NULL;
        if (target)
            *ARRAY_ADD(*targets) = target - code->items;
        else if (!table.count)
            break;
    }
}
