#include "launcher/accounting/tree_copy.h"

#include "launcher/job/segment_reading.h"
#include "launcher/watch/generated/generated_code.h"
#include "shm/generated_code.h"

#define UNUSABLE UINT32_MAX

struct tree_copy tree_copy_begin(const struct segment *segment, struct profile *profile)
{
    uint32_t count = shared_entry_count(segment);
    return (struct tree_copy){segment->shm, profile, count, xcalloc(count, sizeof(uint32_t)),
                              xcalloc(count, sizeof(uint16_t))};
}

static uint32_t copy_node(struct tree_copy *copy, uint32_t index, unsigned depth_left)
{
    if (copy->numbers[index])
        return copy->numbers[index];
    const volatile struct shm_entry *entry = &copy->shm->entries[index];
    uint64_t key = entry->key;
    if (frame_is_generated(key))
        key = generated_code_frame(key);
    uint32_t above = entry->parent;
    struct profile_node node = {0, frame_module(key), frame_address(key)};
    if (above >= index || !depth_left || node.module > copy->profile->modules.count ||
        (!node.module && node.address > MARKER_PAUSED &&
         node.address - FIRST_NAMED_FRAME >= copy->profile->named_frames.count) ||
        (above && (node.parent = copy_node(copy, above, depth_left - 1)) == UNUSABLE) ||
        copy->depths[above] >= MAX_STACK_DEPTH)
        return copy->numbers[index] = UNUSABLE;
    copy->depths[index] = copy->depths[above] + 1;
    *ARRAY_ADD(copy->profile->nodes) = node;
    return copy->numbers[index] = copy->profile->nodes.count;
}

uint32_t tree_copy_node(struct tree_copy *copy, uint32_t entry)
{
    uint32_t number =
        entry && entry < copy->entry_count ? copy_node(copy, entry, MAX_STACK_DEPTH) : 0;
    return number == UNUSABLE ? 0 : number;
}

void tree_copy_end(struct tree_copy *copy)
{
    free(copy->numbers);
    free(copy->depths);
}
