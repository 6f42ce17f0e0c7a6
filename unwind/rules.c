/* Runs in the signal handler: calls only libunwind's remote interface. */
#include "unwind/rules.h"

#include <libunwind.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "unwind/signing.h"

/* Exported, but missing from the headers; perf relies on it too. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t ip, unw_dyn_info_t *table,
                        unw_proc_info_t *info, int need_unwind_info, void *argument);

/* To learn a rule, one step is taken with a marker in each register, an address that cannot be
 * real. A load from near a marker gives that address with LOADED set. The caller's registers then
 * spell out where each came from. */
#define MARKER_AREA (UINT64_C(1) << 62)
#define LOADED (UINT64_C(1) << 61)
#define MARKER(number) (MARKER_AREA | (uint64_t)(number) << 48 | UINT64_C(1) << 40)

/* A thread in a step may be waiting for a core, so a fork waits for it by the clock. */
enum { FORK_WAIT_NAPS = 20000, NAP_NS = 50000 };

/* After other errors libunwind guesses from the frame pointer or link register, which may be junk.
 */
enum { GIVE_UP = -UNW_ESTOPUNWIND };

struct step {
    struct memory *memory;
    const struct code_range *range;
    struct registers registers;
    bool learning;
    bool has_table;
    uintptr_t function_start;
    struct frame_program program;
};

/* How libunwind's private `struct dwarf_cie_info` has always begun. */
struct unwind_info {
    unw_word_t common_start, common_end, function_start, function_end;
};

static unw_addr_space_t address_space;
/* Counts the steps under way, and above them the forks, which keep new steps out. */
static _Atomic uint64_t gate;
#define ONE_FORK (UINT64_C(1) << 32)

static int find_proc_info(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info,
                          int need_unwind_info, void *argument)
{
    struct step *step = argument;
    const struct code_range *range = step->range;
    unw_dyn_info_t table = {
        .start_ip = ip,
        .end_ip = ip + 1,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = range->index_base,
                  .table_data = range->index,
                  .table_len = range->index_entries * 2 * sizeof(int32_t) / sizeof(unw_word_t)},
    };
    step->has_table = search_unwind_table(space, ip, &table, info, need_unwind_info, argument) == 0;
    step->function_start = step->has_table ? info->start_ip : 0;
    if (ARCH_SIGNS_RETURN_ADDRESSES && step->has_table && need_unwind_info) {
        const struct unwind_info *found = info->unwind_info;
        step->program =
            (struct frame_program){.start = found->function_start, .end = found->function_end};
    }
    return step->has_table ? 0 : GIVE_UP;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *word, int write,
                         void *argument)
{
    (void)space;
    struct step *step = argument;
    if (write)
        return -UNW_EINVAL;
    if (step->learning && address >= MARKER_AREA) {
        /* A load through a loaded value must not pass for a plain one. */
        *word = address & LOADED ? MARKER(REGISTER_COUNT) | LOADED : address | LOADED;
        return 0;
    }
    if (!memory_read(step->memory, address, word))
        return GIVE_UP;
    if (ARCH_SIGNS_RETURN_ADDRESSES)
        *word = signing_hidden(step->memory, &step->program, address, *word);
    return 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *word, int write,
                           void *argument)
{
    (void)space;
    const struct step *step = argument;
    if (write || number < 0 || number >= REGISTER_COUNT ||
        !(step->registers.known & REGISTER_BIT(number)))
        return GIVE_UP;
    *word = step->registers.value[number];
    return 0;
}

static void put_unwind_info(unw_addr_space_t space, unw_proc_info_t *info, void *argument)
{
    (void)space, (void)info, (void)argument;
}

static int no_dynamic_info(unw_addr_space_t space, unw_word_t *list, void *argument)
{
    (void)space, (void)argument;
    *list = 0;
    return -UNW_ENOINFO;
}

bool rules_start(void)
{
    static unw_accessors_t accessors = {
        .find_proc_info = find_proc_info,
        .put_unwind_info = put_unwind_info,
        .get_dyn_info_list_addr = no_dynamic_info,
        .access_mem = access_memory,
        .access_reg = access_register,
    };
    if (!address_space)
        address_space = unw_create_addr_space(&accessors, 0);
    /* Its own cache is behind a lock and outlives dlclose. */
    return address_space && unw_set_caching_policy(address_space, UNW_CACHE_NONE) == 0;
}

enum outcome { STEP_NOT_NOW, STEP_FAILED, STEP_AT_ROOT, STEP_TAKEN, STEP_THROUGH_SIGNAL };

#if ARCH_HAS_LINK_REGISTER
static bool is_in_signal_return(struct step *step)
{
    enum { INSTRUCTION = SIGNAL_RETURN_BYTES / 3 };
    unsigned char code[SIGNAL_RETURN_BYTES];
    /* A caller's pc is one short of the return address. */
    uintptr_t pc = (step->registers.value[REGISTER_PC] + 1) / INSTRUCTION * INSTRUCTION;
    return memory_copy(step->memory, pc - INSTRUCTION, code, sizeof code) &&
           arch_is_signal_return(code);
}

static enum outcome leave_signal_frame(struct step *step, struct registers *caller)
{
    uintptr_t saved = step->registers.value[REGISTER_SP] + SIGNAL_FRAME_CONTEXT_OFFSET +
                      offsetof(ucontext_t, uc_mcontext.regs);
    for (int number = 0; number < REGISTER_COUNT && !step->learning; number++)
        if (!memory_read_stack(step->memory, saved + number * sizeof(uint64_t),
                               &caller->value[number]))
            return STEP_FAILED;
    caller->known = ALL_REGISTERS;
    return STEP_THROUGH_SIGNAL;
}

/* Faced with a table that it cannot follow, libunwind uses up the link register instead. */
static enum outcome kind_of_step(unw_cursor_t *cursor)
{
    unw_save_loc_t link;
    return unw_get_save_loc(cursor, REGISTER_LINK, &link) == 0 && link.type != UNW_SLT_NONE
               ? STEP_TAKEN
               : STEP_FAILED;
}
#else
static enum outcome kind_of_step(unw_cursor_t *cursor)
{
    return unw_is_signal_frame(cursor) > 0 ? STEP_THROUGH_SIGNAL : STEP_TAKEN;
}
#endif

static enum outcome run_libunwind(struct step *step, struct registers *caller)
{
    unw_cursor_t cursor;
    if (unw_init_remote(&cursor, address_space, step) != 0)
        return STEP_FAILED;
    int result = unw_step(&cursor);
    if (result <= 0)
        return result == 0 ? STEP_AT_ROOT : STEP_FAILED;
    enum outcome outcome = kind_of_step(&cursor);
    uint64_t wanted =
        outcome == STEP_THROUGH_SIGNAL
            ? ALL_REGISTERS
            : CALLEE_SAVED_REGISTERS | REGISTER_BIT(REGISTER_SP) | REGISTER_BIT(REGISTER_PC);
    caller->known = 0;
    for (int number = 0; number < REGISTER_COUNT; number++)
        if ((wanted & REGISTER_BIT(number)) &&
            unw_get_reg(&cursor, number == REGISTER_PC ? UNW_REG_IP : number,
                        &caller->value[number]) == 0)
            caller->known |= REGISTER_BIT(number);
    return outcome;
}

static enum outcome take_step(struct step *step, struct registers *caller)
{
    const struct code_range *range = step->range;
    if (step->memory->is_own)
        step->memory->tables = range->permanent
                                   ? window_in_place(range->tables_start, range->tables_end)
                                   : (struct window){0};
#if ARCH_HAS_LINK_REGISTER
    if (is_in_signal_return(step))
        return leave_signal_frame(step, caller);
#endif
    uint64_t count = atomic_load(&gate);
    do {
        if (count >= ONE_FORK)
            return STEP_NOT_NOW;
    } while (!atomic_compare_exchange_weak(&gate, &count, count + 1));
    enum outcome outcome = run_libunwind(step, caller);
    atomic_fetch_sub(&gate, 1);
    return outcome;
}

static struct step step_with_markers(struct memory *memory, const struct code_range *range,
                                     uintptr_t address)
{
    struct step step = {.memory = memory, .range = range, .learning = true};
    for (int number = 0; number < REGISTER_COUNT; number++)
        step.registers.value[number] = MARKER(number);
    step.registers.value[REGISTER_PC] = address;
    step.registers.known = ALL_REGISTERS;
    return step;
}

/* Where the caller's `value` was loaded from, counted from its sp; 0 if still in that register. */
static int64_t saved_at(uint64_t value, int number, uint64_t sp)
{
    return value == MARKER(number) ? 0 : (int64_t)((value ^ LOADED) - sp);
}

static struct rule rule_from_markers(const struct registers *caller)
{
    uint64_t sp = caller->value[REGISTER_SP];
    if (!(caller->known & REGISTER_BIT(REGISTER_FP)))
        return (struct rule){.kind = RULE_UNUSUAL};
    bool from_sp = sp - MARKER(REGISTER_SP) <= UINT32_MAX;
    return rule_make(from_sp ? RULE_FROM_SP : RULE_FROM_FP,
                     sp - MARKER(from_sp ? REGISTER_SP : REGISTER_FP),
                     saved_at(caller->value[REGISTER_FP], REGISTER_FP, sp),
                     saved_at(caller->value[REGISTER_PC], REGISTER_LINK, sp));
}

struct rule rules_learn(struct memory *memory, const struct code_range *range, uintptr_t address)
{
    struct step step = step_with_markers(memory, range, address);
    struct registers caller;
    switch (take_step(&step, &caller)) {
    case STEP_NOT_NOW:
        return (struct rule){.kind = RULE_UNKNOWN};
    case STEP_AT_ROOT:
        return (struct rule){.kind = RULE_ROOT};
    case STEP_THROUGH_SIGNAL:
        return (struct rule){.kind = RULE_UNUSUAL};
    case STEP_TAKEN:
        return rule_from_markers(&caller);
    default:
        return (struct rule){.kind = step.has_table ? RULE_UNUSUAL : RULE_NO_TABLE};
    }
}

bool rules_step(struct memory *memory, const struct code_range *range, struct registers *registers)
{
    struct step step = {.memory = memory, .range = range, .registers = *registers};
    struct registers caller;
    enum outcome outcome = take_step(&step, &caller);
    if (outcome < STEP_TAKEN)
        return false;
    /* A return address may be the first byte of another function; an interrupted pc is exact. */
    if (outcome == STEP_TAKEN)
        caller.value[REGISTER_PC] = arch_plain_return_address(caller.value[REGISTER_PC]) - 1;
    *registers = caller;
    return true;
}

uintptr_t rules_function_start(struct memory *memory, const struct code_range *range,
                               uintptr_t address)
{
    struct step step = step_with_markers(memory, range, address);
    struct registers caller;
    take_step(&step, &caller);
    return step.function_start;
}

void rules_before_fork(void)
{
    atomic_fetch_add(&gate, ONE_FORK);
    /* A futex that nobody wakes: unlike nanosleep(), it is no cancellation point. */
    for (int left = FORK_WAIT_NAPS; left && atomic_load(&gate) % ONE_FORK; left--)
        syscall(SYS_futex, &(int){0}, FUTEX_WAIT_PRIVATE, 0, &(struct timespec){0, NAP_NS});
}

void rules_after_fork(bool in_child)
{
    /* If a step was still running, the child's gate stays shut for good. */
    if (in_child)
        atomic_store(&gate, atomic_load(&gate) % ONE_FORK ? ONE_FORK + 1 : 0);
    else
        atomic_fetch_sub(&gate, ONE_FORK);
}
