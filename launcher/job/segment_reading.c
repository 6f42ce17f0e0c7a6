#include "launcher/job/segment_reading.h"

#include "symbolize/elf_file.h"

static const struct shm_module *ready_module(const struct shm *shm, uint32_t number)
{
    const struct shm_module *module =
        number - 1 < SHM_MAX_MODULES ? &shm->modules[number - 1] : NULL;
    return module && atomic_load(&module->ready) ? module : NULL;
}

char *shared_module_path(const struct shm *shm, uint32_t number)
{
    const struct shm_module *module = ready_module(shm, number);
    uint32_t offset = module ? module->path : SHM_PATH_BYTES;
    return offset < SHM_PATH_BYTES ? xstrndup(&shm->paths[offset], SHM_PATH_BYTES - offset) : NULL;
}

char *shared_module_id(const struct shm *shm, uint32_t number)
{
    const struct shm_module *module = ready_module(shm, number);
    return module ? build_id_text(module->build_id, module->build_id_size) : NULL;
}

uint32_t shared_entry_count(const struct segment *segment)
{
    return MIN(atomic_load(&segment->shm->entry_count), segment->entry_capacity - 1) + 1;
}

uint32_t shared_parent(const struct segment *segment, uint32_t entry)
{
    uint32_t parent = segment->shm->entries[entry].parent;
    return parent < entry ? parent : 0;
}

void shared_modules_copy(const struct shm *shm, struct profile *profile)
{
    uint32_t count = MIN(atomic_load(&shm->module_count), SHM_MAX_MODULES);
    for (uint32_t number = 1; number <= count; number++) {
        char *path = shared_module_path(shm, number), *id = shared_module_id(shm, number);
        *ARRAY_ADD(profile->modules) = (struct profile_module){
            path ? path : xstrdup(""), id ? id : xstrdup(""), shm->modules[number - 1].flags};
    }
}

char *shared_name(const struct shm *shm, uint32_t offset)
{
    return offset < SHM_NAME_BYTES ? xstrndup(&shm->names.text[offset], SHM_NAME_BYTES - offset)
                                   : xstrdup("");
}

char *shared_frame_name(const struct shm *shm, uint64_t key)
{
    uint64_t number = key - FIRST_NAMED_FRAME;
    return shared_name(shm, number < SHM_MAX_NAMED_FRAMES ? shm->names.frames[number].name
                                                          : SHM_NAME_BYTES);
}

void shared_named_frames_copy(const struct shm *shm, struct profile *profile)
{
    static const char *const kinds[NAMED_KIND_COUNT] = {FRAME_PYTHON, FRAME_GENERATED, FRAME_MARKER,
                                                        FRAME_GPU};
    uint32_t count = MIN(atomic_load(&shm->names.frame_count), SHM_MAX_NAMED_FRAMES);
    for (uint32_t i = 0; i < count; i++) {
        struct shm_named_frame frame = shm->names.frames[i];
        *ARRAY_ADD(profile->named_frames) = (struct named_frame){
            xstrdup(kinds[frame.kind % NAMED_KIND_COUNT]), shared_name(shm, frame.name),
            shared_name(shm, frame.file), frame.first_line, frame.line};
    }
}
