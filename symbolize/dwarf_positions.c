#include "symbolize/dwarf_positions.h"

#include <dwarf.h>

#include "symbolize/dwarf_names.h"

enum { DEEPEST_NESTING = 256 };

static struct located_address *first_from(const struct dwarf_positions *positions, uint64_t address)
{
    size_t low = 0, high = positions->addresses.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (positions->addresses.items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return positions->addresses.items + low;
}

/* Moves the addresses that the call covers from the scope around it into its own. */
static bool claim_addresses(struct dwarf_positions *positions, Dwarf_Die *call, uint32_t outer)
{
    bool has_any = false;
    const struct located_address *all_end = positions->addresses.items + positions->addresses.count;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(call, next, &base, &start, &end)) > 0;)
        for (struct located_address *at = first_from(positions, start);
             at < all_end && at->address < end; at++)
            if (at->position.scope == outer) {
                at->position.scope = positions->calls.count + 1;
                has_any = true;
            }
    return has_any;
}

static void add_calls_under(struct dwarf_positions *positions, Dwarf_Die *parent, uint32_t scope,
                            int nesting)
{
    Dwarf_Die child;
    if (nesting > DEEPEST_NESTING || dwarf_child(parent, &child) != 0)
        return;
    do {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_lexical_block)
            add_calls_under(positions, &child, scope, nesting + 1);
        if (tag != DW_TAG_inlined_subroutine || !claim_addresses(positions, &child, scope))
            continue;
        struct inlined_call call = {{scope, dwarf_number_of(&child, DW_AT_call_line),
                                     dwarf_relative_file_of(&child, DW_AT_call_file)},
                                    1 + (scope ? positions->calls.items[scope - 1].depth : 0)};
        *ARRAY_ADD(positions->calls) = call;
        add_calls_under(positions, &child, positions->calls.count, nesting + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

bool dwarf_positions_find(struct dwarf_index *index, struct dwarf_positions *positions)
{
    if (!positions->addresses.count)
        return true;
    struct dwarf_scope scope = dwarf_index_scope(index, positions->addresses.items->address);
    if (scope.function)
        add_calls_under(positions, scope.function, 0, 0);
    ARRAY_EACH (at, positions->addresses) {
        Dwarf_Line *line = scope.unit ? dwarf_getsrc_die(scope.unit, at->address) : NULL;
        int number;
        if (dwarf_lineno(line, &number) == 0) {
            at->position.line = number;
            at->position.file = dwarf_linesrc(line, NULL, NULL);
        }
    }
    return scope.is_whole;
}
