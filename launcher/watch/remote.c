#include "launcher/watch/remote.h"

#include "base/proc.h"
#include "launcher/job/segment_reading.h"
#include "launcher/watch/generated/generated_code.h"
#include "launcher/watch/mapped_modules.h"
#include "shm/named_frames.h"
#include "symbolize/eh_frame.h"
#include "symbolize/elf_file.h"
#include "unwind/generated_frames.h"
#include "unwind/python/frames.h"
#include "unwind/region_part.h"

enum { MAPS_INTERVAL_NS = 20 * NS_PER_MS, MOST_NESTED_REGIONS = 64 };

struct remote {
    struct shm *shm;
    uint32_t image;
    uint32_t generation; /* of the sampler's map, when it was copied */
    uint32_t program;
    int64_t maps_read_ns;
    bool is_lasting;
    bool maps_are_final;
    mirror_list mirrors;
    unsigned char *own_tables;
    const struct shm_thread *thread; /* that is being walked */
    struct generated_view generated;
    struct walker walker;
    struct code_map map;
    struct stack stack;
    struct tree_path path;
    struct python_interpreter python;
    struct python_memo *python_memo; /* NULL until there is a Python */
    uintptr_t python_state;
    enum python_outcome python_outcome;
    uintptr_t stack_pointers[MAX_STACK_DEPTH];
};

struct remote *remote_new(struct shm *shm, bool lasting)
{
    rules_start();
    struct remote *remote = xcalloc(1, sizeof *remote);
    remote->shm = shm;
    remote->is_lasting = lasting;
    remote->generated.shm = shm;
    remote->walker.generated = &remote->generated;
    remote->walker.map = &remote->map;
    remote->walker.cache = xcalloc(1, sizeof *remote->walker.cache);
    return remote;
}

void remote_free(struct remote *remote)
{
    if (!remote)
        return;
    free(remote->walker.cache);
    free(remote->own_tables);
    free(remote->python_memo);
    mirrors_free(&remote->mirrors);
    free(remote);
}

static void follow_python(struct remote *remote, const struct shm_thread *thread)
{
    uintptr_t known = remote->image == thread->image ? remote->python.runtime : 0;
    if (!memory_copy(&remote->walker.memory, thread->python, &remote->python,
                     sizeof remote->python))
        remote->python.runtime = 0;
    if (remote->python.runtime && remote->python.runtime != known) {
        free(remote->python_memo);
        remote->python_memo = xcalloc(1, sizeof *remote->python_memo);
    }
    remote->walker.stack_pointers = remote->python.runtime ? remote->stack_pointers : NULL;
}

bool remote_follow_sampler(struct remote *remote, const struct shm_thread *thread)
{
    struct memory *memory = &remote->walker.memory;
    memory->pid = thread->tid;
    memory_forget(memory);
    struct {
        uint32_t count, generation;
    } head;
    if (!memory_copy(memory, thread->code_map, &head, sizeof head) || head.count > MAX_CODE_RANGES)
        return false;
    if (remote->image == thread->image && remote->generation == head.generation)
        return true;
    if (remote->image)
        rule_cache_forget(remote->walker.cache, 1, UINTPTR_MAX);
    follow_python(remote, thread);
    remote->image = thread->image;
    remote->walker.root_sp = thread->root_sp;
    bool copied =
        memory_copy(memory, thread->code_map, &remote->map,
                    offsetof(struct code_map, ranges) + head.count * sizeof remote->map.ranges[0]);
    remote->map.count = copied ? head.count : 0;
    remote->program = thread->program;
    remote->generation = copied ? head.generation : 0;
    return copied;
}

/* Static links have no index of .eh_frame. So the section is copied, with an index behind it, and
 * that copy is what the unwinder sees at the section's address. It also outlasts the process. */
static void index_program(struct remote *remote, pid_t pid, struct code_range *range)
{
    AUTO_FREE char *path = formatted("/proc/%d/exe", pid);
    Elf *elf = elf_file_open(path);
    GElf_Shdr section;
    const Elf_Data *data =
        elf ? elf_rawdata(elf_file_section(elf, ".eh_frame", &section), NULL) : NULL;
    if (data) {
        span_list functions = eh_frame_functions(elf);
        uintptr_t start = range->bias + section.sh_addr;
        size_t index_offset = roundup(start + data->d_size, sizeof(uint64_t)) - start;
        size_t size = index_offset + functions.count * 2 * sizeof(int32_t);
        remote->own_tables = xmemdup(data->d_buf, data->d_size, size);
        unsigned char *out = remote->own_tables + index_offset;
        ARRAY_EACH (function, functions) {
            int32_t entry[] = {(int32_t)(function->start - section.sh_addr),
                               (int32_t)(function->value - section.sh_addr)};
            out = mempcpy(out, entry, sizeof entry);
        }
        remote->walker.memory.tables = (struct window){start, start + size, remote->own_tables};
        range->index_base = start;
        range->index = start + index_offset;
        range->index_entries = functions.count;
        free(functions.items);
    }
    elf_end(elf);
}

void remote_read_maps(struct remote *remote, pid_t pid)
{
    if (remote->maps_are_final)
        return;
    remote->walker.memory.pid = pid;
    if (!remote->walker.root_sp)
        remote->walker.root_sp = process_first_sp(pid);
    struct code_range *range = mapped_modules_add(&remote->map, remote->shm, &remote->walker.memory,
                                                  remote->is_lasting ? &remote->mirrors : NULL);
    if (!range || remote->program)
        return;
    remote->program = range->module;
    if (!range->index)
        index_program(remote, pid, range);
}

void remote_stop_reading_maps(struct remote *remote)
{
    remote->maps_are_final = true;
}

void remote_note_mapping(struct remote *remote, uintptr_t start, size_t length, const char *path)
{
    for (uint32_t i = 0; i < remote->map.count; i++) {
        struct code_range *range = &remote->map.ranges[i];
        if (range->end <= start || range->start >= start + length)
            continue;
        AUTO_FREE char *known = shared_module_path(remote->shm, range->module);
        if (known && strcmp(file_name(known), file_name(path)) == 0)
            continue;
        rule_cache_forget(remote->walker.cache, range->start, range->end);
        code_map_remove(&remote->map, range);
        remote->maps_read_ns = 0;
    }
}

uint32_t remote_program(const struct remote *remote)
{
    return remote->program;
}

bool remote_knows_code(const struct remote *remote, uintptr_t address)
{
    return code_map_find(&remote->map, address);
}

static enum walk_end walk_native_frames(struct remote *remote, const struct registers *registers,
                                        uintptr_t part)
{
    unsigned depth = remote->stack.depth;
    remote->walker.stop_at = part;
    enum walk_end end = walk_stack(&remote->walker, registers, &remote->stack);
    /* A preloaded sampler learns of a library only from a sample in it. But generated code is in
     * none, however often we look. */
    if ((end == WALK_UNKNOWN_MODULE || remote->walker.met_generated_code) &&
        clock_ns(CLOCK_MONOTONIC) - remote->maps_read_ns > MAPS_INTERVAL_NS) {
        remote_read_maps(remote, remote->walker.memory.pid);
        remote->maps_read_ns = clock_ns(CLOCK_MONOTONIC);
        remote->stack.depth = depth;
        end = walk_stack(&remote->walker, registers, &remote->stack);
    }
    if (!remote->walker.met_generated_code)
        return end;
    generated_frames_claim(&remote->generated, remote->thread, &remote->stack);
    generated_code_catch_up(remote->generated.module);
    /* The rows may be new, and the nodes of the last stack those of code that has been replaced. */
    remote->path.depth = 0;
    remote->stack.depth = depth;
    return walk_stack(&remote->walker, registers, &remote->stack);
}

static enum walk_end walk_up_to(struct remote *remote, const struct registers *registers,
                                uintptr_t part, uintptr_t descriptor)
{
    struct python_walk python = {
        .shm = remote->shm,
        .walker = &remote->walker,
        .interpreter = &remote->python,
        .memo = remote->python_memo,
        .remote = &remote->walker.memory,
        .thread_id = descriptor,
        .last_state = &remote->python_state,
        .first_frame = remote->stack.depth,
        .is_opener = remote->stack.depth,
    };
    enum walk_end end = walk_native_frames(remote, registers, part);
    if (remote->python.runtime) {
        enum python_outcome outcome = python_interleave(&python, &end, &remote->stack);
        remote->python_outcome = MAX(remote->python_outcome, outcome);
    }
    return end;
}

static void mark_wait_for_gil(struct remote *remote, uintptr_t futex)
{
    struct stack *stack = &remote->stack;
    struct python_reader reader;
    if (stack->depth == MAX_STACK_DEPTH ||
        !python_reader_start(&reader, &remote->python, remote->python_memo,
                             &remote->walker.memory) ||
        !python_futex_is_gils(&reader, futex))
        return;
    memmove(&stack->frames[1], stack->frames, stack->depth++ * sizeof *stack->frames);
    stack->frames[0] = named_frame_key(
        remote->shm, &(struct frame_name){NAMED_MARKER, WAITING_FOR_GIL_NAME, .file = ""});
}

/* Goes on as the sampler's own walk does. False if the parts make no sense. */
static bool walk_openers(struct remote *remote, uintptr_t address)
{
    struct memory *memory = &remote->walker.memory;
    for (int left = MOST_NESTED_REGIONS; left; left--) {
        struct region_part part;
        struct parallel_region region;
        if (!memory_copy(memory, address, &part, sizeof part))
            return false;
        if (!part.region) {
            stack_add_path(remote->shm, &remote->stack, part.origin_node);
            return true;
        }
        if (!memory_copy(memory, (uintptr_t)part.region, &region, sizeof region))
            return false;
        /* The program can have overwritten it, and a bool must be 0 or 1. */
        unsigned char knows_fp;
        memcpy(&knows_fp, &region.opener.knows_fp, 1);
        region.opener.knows_fp = knows_fp;
        struct registers opener = registers_of_frame(&region.opener);
        address = (uintptr_t)region.outer;
        if (walk_up_to(remote, &opener, address, region.openers_descriptor) != WALK_STOPPED)
            return true;
    }
    return false;
}

uint32_t remote_walk(struct remote *remote, const struct remote_stack *stack)
{
    remote->walker.memory.stack_is_copy = !stack->stands_still;
    remote->walker.memory.stack = stack->copy;
    remote->thread = stack->thread;
    remote->stack.depth = 0;
    remote->python_outcome = PYTHON_ABSENT;
    if (walk_up_to(remote, &stack->registers, stack->part, stack->descriptor) == WALK_STOPPED) {
        /* An opener stands still for as long as its region lasts. */
        remote->walker.memory.stack_is_copy = false;
        if (!walk_openers(remote, stack->part))
            return 0;
    }
    mark_wait_for_gil(remote, stack->first_argument);
    stack_mark_sync(remote->shm, &remote->stack, stack->syncing_for);
    return tree_node_of(remote->shm, &remote->stack, &remote->path);
}

enum python_outcome remote_python_outcome(const struct remote *remote)
{
    return remote->python_outcome;
}

uint32_t remote_inherited_region(struct remote *remote, uintptr_t part)
{
    struct region_part copy;
    return part && memory_copy(&remote->walker.memory, part, &copy, sizeof copy)
               ? copy.annotated_path
               : 0;
}
