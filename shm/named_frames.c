/* Runs in the signal handler: calls only string functions. */
#include "shm/named_frames.h"

#include "base/table.h"
#include "shm/registry.h"
#include "shm/tree.h"

/* Far above any honest run of taken slots, as the indexes are at most half full. */
enum { LONGEST_SEARCH = 256 };

#define NO_ROOM UINT32_MAX

/* Each index is open-addressed, and a slot holds 1 + a position. */
static _Atomic uint32_t *slot_at(_Atomic uint32_t *index, uint64_t hash, unsigned step)
{
    return &index[((hash * UINT64_C(0x9e3779b97f4a7c15) >> 32) + step) % SHM_NAME_SLOTS];
}

static uint32_t append_text(struct shm_names *names, const char *text, size_t size)
{
    if (atomic_load(&names->text_used) + size > SHM_NAME_BYTES)
        return NO_ROOM;
    uint32_t offset = atomic_fetch_add(&names->text_used, size);
    if (offset + size > SHM_NAME_BYTES)
        return NO_ROOM;
    memcpy(&names->text[offset], text, size);
    return offset;
}

static uint32_t intern_text(struct shm_names *names, const char *text)
{
    size_t size = strlen(text) + 1;
    uint64_t hash = hash_bytes(0, text, size);
    uint32_t made = NO_ROOM;
    for (unsigned step = 0; step < LONGEST_SEARCH; step++) {
        _Atomic uint32_t *slot = slot_at(names->text_index, hash, step);
        uint32_t known = atomic_load(slot);
        if (!known) {
            if (made == NO_ROOM && (made = append_text(names, text, size)) == NO_ROOM)
                break;
            if (atomic_compare_exchange_strong(slot, &known, made + 1))
                return made;
        }
        if (known - 1 + size <= SHM_NAME_BYTES && memcmp(&names->text[known - 1], text, size) == 0)
            return known - 1;
    }
    return NO_ROOM;
}

static uint32_t append_frame(struct shm_names *names, const struct shm_named_frame *frame)
{
    if (atomic_load(&names->frame_count) >= SHM_MAX_NAMED_FRAMES)
        return NO_ROOM;
    uint32_t number = atomic_fetch_add(&names->frame_count, 1);
    if (number >= SHM_MAX_NAMED_FRAMES)
        return NO_ROOM;
    names->frames[number] = *frame;
    return number;
}

static uint32_t intern_frame(struct shm_names *names, const struct shm_named_frame *frame)
{
    uint64_t hash = hash_bytes(0, frame, sizeof *frame);
    uint32_t made = NO_ROOM;
    for (unsigned step = 0; step < LONGEST_SEARCH; step++) {
        _Atomic uint32_t *slot = slot_at(names->frame_index, hash, step);
        uint32_t known = atomic_load(slot);
        if (!known) {
            if (made == NO_ROOM && (made = append_frame(names, frame)) == NO_ROOM)
                break;
            if (atomic_compare_exchange_strong(slot, &known, made + 1))
                return made;
        }
        if (known - 1 < SHM_MAX_NAMED_FRAMES &&
            memcmp(&names->frames[known - 1], frame, sizeof *frame) == 0)
            return known - 1;
    }
    return NO_ROOM;
}

uint32_t shared_text_add(struct shm *shm, const char *text)
{
    uint32_t offset = intern_text(&shm->names, text);
    if (offset == NO_ROOM)
        shm->notices[NOTICE_NAMES_FULL] = true;
    return offset;
}

uint64_t named_frame_key(struct shm *shm, const struct frame_name *frame)
{
    struct shm_named_frame record = {frame->kind, intern_text(&shm->names, frame->name),
                                     intern_text(&shm->names, frame->file), frame->first_line,
                                     frame->line};
    uint32_t number = record.name == NO_ROOM || record.file == NO_ROOM
                          ? NO_ROOM
                          : intern_frame(&shm->names, &record);
    if (number != NO_ROOM)
        return frame_key(0, FIRST_NAMED_FRAME + number);
    shm->notices[NOTICE_NAMES_FULL] = true;
    return frame_key(0, MARKER_TABLE_FULL);
}
