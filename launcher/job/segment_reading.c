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

void shared_modules_copy(const struct shm *shm, struct profile *profile)
{
    uint32_t count = MIN(atomic_load(&shm->module_count), SHM_MAX_MODULES);
    for (uint32_t number = 1; number <= count; number++) {
        char *path = shared_module_path(shm, number), *id = shared_module_id(shm, number);
        *ARRAY_ADD(profile->modules) = (struct profile_module){
            path ? path : xstrdup(""), id ? id : xstrdup(""), shm->modules[number - 1].flags};
    }
}
