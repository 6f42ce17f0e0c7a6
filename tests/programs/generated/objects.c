/* Loads object files and registers them with the GDB JIT interface, the way that LLVM does. The
 * arguments behind the case's name are builds of kernels.c. */
#include <elf.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../burn.h"

struct jit_code_entry {
    struct jit_code_entry *next, *previous;
    const char *image;
    uint64_t image_size;
};

enum { JIT_REGISTER = 1, JIT_UNREGISTER };

volatile struct {
    uint32_t version, action;
    struct jit_code_entry *relevant, *first;
} __jit_debug_descriptor = {.version = 1};

typedef int kernel(long count, void (*callback)(void));

enum { ROOM = 65536, ROUND = 300000 };

static const double UNIT = 0.1;

struct object {
    struct jit_code_entry entry;
    char *code;
    kernel *outer;
    _Alignas(8) char image[ROOM];
};

static struct object *object_new(void)
{
    struct object *object = calloc(1, sizeof *object);
    object->code =
        mmap(NULL, ROOM, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(object->code != MAP_FAILED);
    return object;
}

static void find_outer(struct object *object, const Elf64_Shdr *table, const Elf64_Shdr *names)
{
    const Elf64_Sym *symbols = (const Elf64_Sym *)(object->image + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
        if (strcmp(object->image + names->sh_offset + symbols[i].st_name, "outer") == 0)
            object->outer = (kernel *)(object->code + symbols[i].st_value);
}

static struct object *load(struct object *object, const char *path)
{
    FILE *file = fopen(path, "r");
    REQUIRE(file);
    object->entry.image = object->image;
    object->entry.image_size = fread(object->image, 1, ROOM, file);
    fclose(file);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object->image;
    Elf64_Shdr *sections = (Elf64_Shdr *)(object->image + header->e_shoff);
    for (Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        if (section->sh_flags & SHF_EXECINSTR) {
            memcpy(object->code, object->image + section->sh_offset, section->sh_size);
            section->sh_addr = (uintptr_t)object->code;
        }
        if (section->sh_type == SHT_SYMTAB)
            find_outer(object, section, &sections[section->sh_link]);
    }
    __builtin___clear_cache(object->code, object->code + ROOM);
    return object;
}

static struct object *enter(struct object *object)
{
    object->entry.next = __jit_debug_descriptor.first;
    __sync_synchronize();
    __jit_debug_descriptor.relevant = __jit_debug_descriptor.first = &object->entry;
    __jit_debug_descriptor.action = JIT_REGISTER;
    return object;
}

static void remove_newest(void)
{
    __jit_debug_descriptor.relevant = __jit_debug_descriptor.first;
    __jit_debug_descriptor.first = __jit_debug_descriptor.first->next;
    __jit_debug_descriptor.action = JIT_UNREGISTER;
}

static NOINLINE void run(const struct object *object, double seconds, void (*callback)(void))
{
    FOR_CPU_SECONDS (seconds)
        object->outer(callback ? 1 : ROUND, callback);
}

static NOINLINE void native_work(void)
{
    SPIN(ROUND);
}

static NOINLINE void native_sleep(void)
{
    usleep(300000);
    KEEP_FRAME();
}

static NOINLINE void native_write(void)
{
    REQUIRE(write(STDOUT_FILENO, "x", 1) == 1);
    KEEP_FRAME();
}

static void stacks(char **arguments)
{
    struct object *first = enter(load(object_new(), arguments[2]));
    run(first, 1e-5, native_sleep);
    run(first, UNIT, NULL);
    struct object *second = enter(load(object_new(), arguments[3]));
    run(second, 2 * UNIT, NULL);
    run(first, UNIT, native_work);
    for (int i = 0; i < 100; i++)
        second->outer(1, native_write);
    KEEP_FRAME();
}

/* The second object gets the first one's entry, image and code. Then its code is run unregistered.
 */
static void reused(char **arguments)
{
    struct object *object = enter(load(object_new(), arguments[2]));
    run(object, UNIT, NULL);
    remove_newest();
    run(enter(load(object, arguments[3])), 2 * UNIT, NULL);
    remove_newest();
    run(object, UNIT, NULL);
}

static void forked(char **arguments)
{
    struct object *inherited = enter(load(object_new(), arguments[2]));
    if (fork() == 0) {
        run(inherited, UNIT, NULL);
        run(enter(load(object_new(), arguments[3])), UNIT, NULL);
        exit(0);
    }
    run(enter(load(object_new(), arguments[3])), UNIT, NULL);
    wait(NULL);
}

/* Behind the two real objects, the list has entries that make no sense, and then runs in a circle.
 */
static void damaged_list(char **arguments)
{
    static struct jit_code_entry wild = {.image = (char *)8, .image_size = 4096};
    static struct jit_code_entry huge = {&wild, NULL, "\177ELF", UINT64_MAX};
    static struct jit_code_entry text = {&huge, NULL, "no object at all", 16};
    wild.next = __jit_debug_descriptor.first = &text;
    struct object *cut_short = enter(load(object_new(), arguments[2]));
    cut_short->entry.image_size /= 2;
    for (int i = 0; i < 300; i++) {
        struct object *garbled = load(object_new(), arguments[2]);
        for (int left = 30; left; left--)
            garbled->image[lrand48() % garbled->entry.image_size] ^= (char)(1 << lrand48() % 8);
        enter(garbled);
    }
    run(enter(load(object_new(), arguments[2])), UNIT, NULL);
    run(enter(load(object_new(), arguments[3])), 2 * UNIT, NULL);
    KEEP_FRAME();
}

RUN_CASES(CASE(stacks), CASE(reused), CASE(forked), CASE(damaged_list))
