#include "shm/target.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/libraries.h"
#include "base/system_calls.h"
#include "base/table.h"

/* The first is the kernel's own limit on a #! line. */
enum { LONGEST_INTERPRETER = 256, MOST_NESTED_SCRIPTS = 4 };

extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));

struct file_identity file_identity_of(const char *path)
{
    struct stat status;
    return syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0
               ? (struct file_identity){status.st_dev, status.st_ino}
               : (struct file_identity){0};
}

static long read_at(int fd, void *to, size_t size, uint64_t offset)
{
    return syscall(SYS_pread64, fd, to, size, offset);
}

static struct target run_by(const char *loader)
{
    bool is_glibc = library_is(loader, LOADERS) && !library_is(loader, MUSL_LOADER);
    return (struct target){.kind = is_glibc ? TARGET_GLIBC : TARGET_STATIC,
                           .loader = file_identity_of(loader)};
}

static struct target inspect_elf(int fd, const char *path, const Elf64_Ehdr *header)
{
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != __ehdr_start.e_machine)
        return (struct target){.kind = TARGET_FOREIGN};
    Elf64_Phdr segment;
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (read_at(fd, &segment, sizeof segment, header->e_phoff + i * sizeof segment) !=
            sizeof segment)
            return (struct target){.kind = TARGET_UNKNOWN};
        if (segment.p_type != PT_INTERP)
            continue;
        char loader[4 * LONGEST_INTERPRETER] = "";
        read_at(fd, loader, MIN(segment.p_filesz, sizeof loader - 1), segment.p_offset);
        return run_by(loader);
    }
    /* The loader itself has none, and can be run with the program as its argument. */
    return header->e_type == ET_DYN ? run_by(path) : (struct target){.kind = TARGET_STATIC};
}

static struct target inspect(int folder, const char *path, int scripts_left)
{
    struct target target = {.kind = TARGET_UNKNOWN};
    struct stat status;
    /* Opening a FIFO or a device would have effects. This also rejects a bad pointer. */
    if (syscall(SYS_newfstatat, folder, path, &status, AT_EMPTY_PATH) != 0 || !path ||
        !S_ISREG(status.st_mode))
        return target;
    int fd =
        *path ? (int)syscall(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : folder;
    union {
        Elf64_Ehdr elf;
        char text[LONGEST_INTERPRETER + 1];
    } start = {.text = ""};
    long size = read_at(fd, &start, LONGEST_INTERPRETER, 0);
    if (size >= (long)sizeof start.elf && starts_with(start.text, ELFMAG))
        target = inspect_elf(fd, path, &start.elf);
    if (*path && fd >= 0)
        syscall(SYS_close, fd);
    if (starts_with(start.text, "#!") && scripts_left) {
        char *interpreter = start.text + 2 + strspn(start.text + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        target = inspect(AT_FDCWD, interpreter, scripts_left - 1);
        target.is_script = true;
    }
    return target;
}

struct target target_inspect(int folder, const char *path)
{
    return inspect(folder, path, MOST_NESTED_SCRIPTS);
}
