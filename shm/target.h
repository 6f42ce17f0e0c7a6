/* What kind of program an exec is about to start. Makes only bare system calls and allocates
 * nothing, because the sampler uses it between vfork and exec. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct file_identity {
    uint64_t device;
    uint64_t inode;
};

/* All zeros if there is no such file. */
struct file_identity file_identity_of(const char *path);

static inline bool is_same_file(struct file_identity one, struct file_identity other)
{
    return one.device == other.device && one.inode == other.inode;
}

enum target_kind {
    TARGET_UNKNOWN, /* missing, unreadable, or a script without a #! line */
    TARGET_GLIBC,
    TARGET_STATIC,  /* or with another libc's loader, which cannot load the sampler either */
    TARGET_FOREIGN, /* for another word size or CPU */
};

struct target {
    enum target_kind kind;
    bool is_script; /* the rest then describes its interpreter */
    struct file_identity loader;
};

/* The arguments are those of execveat: an empty `path` stands for the descriptor itself. */
struct target target_inspect(int folder, const char *path);
