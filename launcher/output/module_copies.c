#include "launcher/output/module_copies.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "base/text.h"
#include "format/folder.h"
#include "launcher/job/containers.h"
#include "launcher/job/segment_reading.h"
#include "launcher/output/file_copy.h"
#include "launcher/output/module_extract.h"
#include "shm/calls.h"
#include "shm/regions.h"
#include "shm/tree.h"
#include "symbolize/elf_file.h"

static bool user_could_replace(const char *path)
{
    static const char *const system_folders[] = {"/usr/lib", "/usr/bin/", "/usr/sbin/",
                                                 "/lib",     "/bin/",     "/sbin/"};
    TABLE_EACH (folder, system_folders)
        if (starts_with(path, *folder))
            return false;
    AUTO_FREE char *folder = xstrndup(path, file_name(path) - path);
    return access(path, W_OK) == 0 || access(folder, W_OK) == 0;
}

static void open_if_contained(struct module_copy *module, pid_t pid, const char *path)
{
    AUTO_CLOSE int fd = process_open_file(pid, path);
    struct stat status;
    module->is_located = fstat(fd, &status) == 0;
    module->is_contained =
        module->is_located &&
        !is_same_file(file_identity_of(path), (struct file_identity){status.st_dev, status.st_ino});
    if (module->is_contained)
        module->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

void module_copies_locate(struct module_copies *copies, const struct shm *shm)
{
    uint32_t count = MIN(atomic_load(&shm->module_count), SHM_MAX_MODULES);
    pid_t pid = 0;
    enum file_view view = VIEW_UNKNOWN;
    for (uint32_t number = copies->modules_located + 1; number <= count; number++) {
        struct module_copy *module = &copies->modules[number];
        const struct shm_module *shared = &shm->modules[number - 1];
        if (!module->is_located && !module->is_sampled && shared->ready &&
            module->tried_pid != shared->pid) {
            if (pid != shared->pid)
                view = process_file_view(pid = shared->pid);
            module->tried_pid = pid;
            module->is_located = view == VIEW_SAME || shared->flags;
            AUTO_FREE char *path = shared_module_path(shm, number);
            if (!module->is_located && view == VIEW_DIFFERENT && path)
                open_if_contained(module, pid, path);
        }
        if (number == copies->modules_located + 1 && (module->is_located || module->is_sampled))
            copies->modules_located = number;
    }
}

/* Returns whether it is new and contained. */
static bool notice_module(struct module_copies *copies, const struct shm *shm, uint32_t number)
{
    if (number > SHM_MAX_MODULES || copies->modules[number].is_sampled)
        return false;
    AUTO_FREE char *path = shared_module_path(shm, number);
    if (!path)
        return false;
    struct module_copy *module = &copies->modules[number];
    bool is_contained = module->is_contained;
    bool wanted =
        !shm->modules[number - 1].flags && (copies->is_in_container || user_could_replace(path));
    if (!is_contained)
        module->fd = wanted ? file_open_regular(path) : -1;
    atomic_store(&module->is_sampled, true);
    return is_contained;
}

bool module_copies_notice(struct module_copies *copies, const struct segment *segment,
                          bool with_call_sites)
{
    const struct shm *shm = segment->shm;
    /* The newest entries may be half written, so each call goes back over a few. */
    uint32_t count = shared_entry_count(segment);
    bool is_urgent = false;
    module_copies_locate(copies, shm);
    for (uint32_t i = copies->entries_seen - MIN(copies->entries_seen, 64); i < count; i++)
        is_urgent |= notice_module(copies, shm, frame_module(shm->entries[i].key));
    copies->entries_seen = count;
    for (size_t i = 0; with_call_sites && segment->calls && i < calls_entry_count(segment->calls);
         i++)
        is_urgent |= notice_module(copies, shm, frame_module(segment->calls->entries[i].site));
    for (uint32_t i = 1;
         with_call_sites && i <= MIN(segment->regions->path_count, MAX_REGION_PATHS - 1); i++)
        if (segment->regions->paths[i].kind == REGION_FUNCTION)
            is_urgent |=
                notice_module(copies, shm, frame_module(segment->regions->paths[i].number));
    return is_urgent;
}

void module_copies_identify(struct module_copies *copies, struct profile *profile)
{
    ARRAY_EACH (module, profile->modules) {
        struct module_copy *kept = &copies->modules[module - profile->modules.items + 1];
        if (*module->id || !atomic_load(&kept->is_sampled))
            continue;
        if (!kept->id) {
            Elf *elf =
                kept->fd >= 0 ? elf_file_from_descriptor(kept->fd) : elf_file_open(module->path);
            kept->id = elf ? formatted("crc%08x", elf_file_checksum(elf)) : xstrdup("");
            elf_end(elf);
        }
        module->id = reconcat(module->id, kept->id, NULL);
    }
}

/* A container's links can only be followed from inside, as its open file was. */
static char *real_path_of(const struct module_copy *module, const char *path)
{
    char target[PATH_MAX] = "";
    AUTO_FREE char *descriptor = formatted("/proc/self/fd/%d", module->fd);
    bool is_known = module->is_contained ? readlink(descriptor, target, sizeof target - 1) > 0
                                         : *path == '/' && realpath(path, target);
    return xstrdup(is_known ? target : path);
}

void module_copies_resolve(struct module_copies *copies, struct profile *profile)
{
    json_t *paths = json_object();
    ARRAY_EACH (module, profile->modules) {
        struct module_copy *kept = &copies->modules[module - profile->modules.items + 1];
        if (module->flags || !atomic_load(&kept->is_sampled))
            continue;
        if (!kept->real_path)
            kept->real_path = real_path_of(kept, module->path);
        if (strcmp(kept->real_path, module->path) != 0)
            json_object_set_new(paths, module->path, text_to_json(kept->real_path));
    }
    if (profile->facts)
        json_object_set(profile->facts, REAL_PATHS_FACT, paths);
    json_decref(paths);
}

/* The kernel gives every process the same one, and it is in no file. */
static bool write_vdso(int to)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    size_t size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
    return header && write(to, header, size) == (ssize_t)size;
}

static void store_whole(const struct profile_module *module, int from,
                        const struct experiment *experiment)
{
    struct file_copy copy =
        file_copy_begin(experiment, folder_module_path(experiment->folder, module->id), from);
    bool written =
        copy.to >= 0 && (from >= 0 ? file_copy_contents(&copy, from) : write_vdso(copy.to));
    Elf *same =
        file_copy_close(&copy) && written ? elf_file_open_matching(copy.part, module->id) : NULL;
    file_copy_end(&copy, same);
    elf_end(same);
}

/* A checksum has just been taken from this very descriptor, and would cost a second reading. */
static bool has_id(Elf *elf, const char *id)
{
    AUTO_FREE char *found = starts_with(id, "crc") ? xstrdup(id) : elf_file_id(elf);
    return strcmp(found, id) == 0;
}

static void store(const struct profile_module *module, int from,
                  const struct experiment *experiment)
{
    Elf *elf = elf_file_from_descriptor(from);
    if (!elf || !module_wants_extract(elf)) {
        store_whole(module, from, experiment);
    } else if (has_id(elf, module->id)) {
        struct file_copy copy =
            file_copy_begin(experiment, folder_extract_path(experiment->folder, module->id), from);
        bool written = copy.to >= 0 && module_extract_write(elf, from, module->path, copy.to);
        file_copy_end(&copy, file_copy_close(&copy) && written);
    }
    elf_end(elf);
}

void module_copies_store(struct module_copies *copies, const struct profile *profile,
                         const struct experiment *experiment)
{
    ARRAY_EACH (module, profile->modules) {
        struct module_copy *kept = &copies->modules[module - profile->modules.items + 1];
        if (!atomic_load(&kept->is_sampled) || kept->is_settled || !*module->id)
            continue;
        if (kept->fd >= 0 || (module->flags & MODULE_VDSO))
            store(module, kept->fd, experiment);
        cleanup_close(&kept->fd);
        kept->is_settled = true;
    }
}
