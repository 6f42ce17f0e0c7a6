/* What an ELF image of the GDB JIT interface says. Its sections have their run-time addresses, but
 * as a rule its relocations have not been applied. Nothing in it is trusted. */
#pragma once

#include "base/bytes.h"
#include "shm/named_frames.h"
#include "symbolize/spans.h"

struct jit_image {
    span_list functions; /* a value is an offset into `names` */
    struct bytes names;
    span_list rules; /* a value is the bits of a struct rule */
    /* Both NULL unless it has DWARF. */
    struct Elf *elf;
    struct Dwarf *dwarf;
    struct bytes contents; /* which those two read */
};

/* Takes `contents` over. An image that makes no sense has no functions. */
struct jit_image jit_image_read(struct bytes contents);
void jit_image_free(struct jit_image *image);

/* The key of the named frame for that address, or 0. */
uint64_t jit_image_frame(const struct jit_image *image, struct shm *shm, uint64_t address);
