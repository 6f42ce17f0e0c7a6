/* A JIT compiler in small, which announces its code in /tmp/perf-PID.map. It prints the name of
 * each map that it makes. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../burn.h"

/* A function counts down, or calls `next` with the count and `after`. */
typedef void code(long count, void *next, void *after);

#define PATTERN(name, instructions)                                                 \
    extern const char name[], name##_end[];                                         \
    __asm__(".pushsection .rodata\n.balign 4\n" #name ":\n" instructions "\n" #name \
            "_end:\n.popsection")

#ifdef __aarch64__
#define COUNT_DOWN "1: subs x0, x0, #1; b.ne 1b;"
#define OPEN "stp x29, x30, [sp, #-16]!; mov x29, sp; sub sp, sp, #48;"
#define CLOSE "mov sp, x29; ldp x29, x30, [sp], #16; ret"
PATTERN(frameless, COUNT_DOWN "ret");
PATTERN(framed, OPEN COUNT_DOWN CLOSE);
PATTERN(calling, OPEN "mov x9, x1; mov x1, x2; blr x9;" CLOSE);
PATTERN(unchained, "str x30, [sp, #-48]!; mov x30, #0;" COUNT_DOWN "ldr x30, [sp], #48; ret");
#else
#define COUNT_DOWN "1: dec %rdi; jnz 1b;"
#define OPEN "push %rbp; mov %rsp, %rbp; sub $48, %rsp;"
PATTERN(frameless, COUNT_DOWN "ret");
PATTERN(framed, OPEN COUNT_DOWN "leave; ret");
PATTERN(calling, OPEN "mov %rsi, %rax; mov %rdx, %rsi; call *%rax; leave; ret");
PATTERN(unchained, "push $0; push $0; push $0;" COUNT_DOWN "add $24, %rsp; ret");
#endif

struct function {
    char *start;
    size_t size;
};

enum { PAGE_BYTES = 65536, ROUND = 1000000 };

static const double UNIT = 0.1;

static char *new_page(void)
{
    char *page = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(page != MAP_FAILED);
    return page;
}

static struct function emit(char *at, const char *pattern, const char *end)
{
    memcpy(at, pattern, end - pattern);
    __builtin___clear_cache(at, at + (end - pattern));
    return (struct function){at, end - pattern};
}

#define EMIT(at, pattern) emit(at, pattern, pattern##_end)

static const char *map_path(void)
{
    static char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    return path;
}

/* What an earlier process with this pid has left would get in the way of the cases. */
static void remove_old_map(void)
{
    unlink(map_path());
    puts(map_path());
}

static void write_line(const char *path, const char *mode, struct function function,
                       const char *name)
{
    FILE *map = fopen(path, mode);
    REQUIRE(map);
    fprintf(map, "%lx %zx %s\n", (unsigned long)function.start, function.size, name);
    fclose(map);
}

static struct function announce(struct function function, const char *name)
{
    write_line(map_path(), "a", function, name);
    return function;
}

static NOINLINE void run(struct function function, double seconds, void *next, void *after)
{
    FOR_CPU_SECONDS (seconds)
        ((code *)function.start)(ROUND, next, after);
}

static void run_for(struct function function, double seconds)
{
    run(function, seconds, NULL, NULL);
    KEEP_FRAME();
}

static NOINLINE void native_work(long count)
{
    SPIN(count);
}

static NOINLINE void native_sleep(void)
{
    usleep(300000);
    KEEP_FRAME();
}

static void stacks(char **arguments)
{
    remove_old_map();
    char *page = new_page();
    struct function outer = announce(EMIT(page, calling), "outer");
    struct function middle = announce(EMIT(page + 64, calling), "middle");
    struct function bare = announce(EMIT(page + 128, frameless), "bare_leaf");
    struct function leaf = announce(EMIT(page + 192, framed), "framed_leaf");
    run_for(bare, UNIT);
    run_for(leaf, UNIT);
    run(outer, UNIT, middle.start, bare.start);
    run(outer, UNIT, middle.start, leaf.start);
    run(outer, UNIT, middle.start, (void *)native_work);
    run(outer, 1e-5, middle.start, (void *)native_sleep);
    run_for(announce(EMIT(new_page() + PAGE_BYTES / 2, unchained), "unchained"), UNIT);
    KEEP_FRAME();
}

static void at_exit(char **arguments)
{
    remove_old_map();
    char *page = new_page();
    struct function first = EMIT(page, frameless), second = EMIT(page + 64, frameless);
    run_for(first, UNIT);
    run_for(second, 2 * UNIT);
    announce(first, "first");
    FILE *map = fopen(map_path(), "a");
    fprintf(map, "0x%016lx 0x%016zx second", (unsigned long)second.start, second.size);
}

static void reused(char **arguments)
{
    remove_old_map();
    struct function function = EMIT(new_page(), frameless);
    for (int round = 0; round < 2; round++) {
        run_for(announce(function, "first"), UNIT / 2);
        announce(function, "never_run");
        run_for(announce(function, "second"), UNIT);
    }
}

static void written_anew(char **arguments)
{
    remove_old_map();
    struct function function = EMIT(new_page(), frameless);
    write_line(map_path(), "w", function, "first");
    run_for(function, UNIT);
    write_line(map_path(), "w", function, "second");
    run_for(function, UNIT);
    char part[80];
    snprintf(part, sizeof part, "%s.part", map_path());
    write_line(part, "w", function, "second");
    rename(part, map_path());
    run_for(function, UNIT);
}

static void removed(char **arguments)
{
    remove_old_map();
    char *page = new_page();
    struct function first = announce(EMIT(page, frameless), "first");
    struct function second = announce(EMIT(page + 64, frameless), "second");
    run_for(first, UNIT);
    unlink(map_path());
    run_for(second, 2 * UNIT);
}

/* The child runs its parent's code, and then its own in the same place. */
static void forked(char **arguments)
{
    remove_old_map();
    struct function function = announce(EMIT(new_page(), frameless), "first");
    if (fork() == 0) {
        remove_old_map();
        run_for(function, UNIT / 2);
        run_for(announce(function, "second"), 2 * UNIT);
        exit(0);
    }
    run_for(function, UNIT / 2);
    wait(NULL);
}

static void among_junk(char **arguments)
{
    remove_old_map();
    char *page = new_page();
    struct function first = announce(EMIT(page, frameless), "first");
    struct function second = EMIT(page + 64, frameless);
    FILE *map = fopen(map_path(), "a");
    unsigned long address = (unsigned long)first.start;
    fprintf(map, "\n\nword\n%lx\n%lx 8\n%lx 0 empty\n%lx -1 negative\n%lx 8z joined\n", address,
            address, address, address, address);
    fprintf(map, "0 ffffffffffffffff everything\n1%016lx 8 too_wide\n%lx 8 \t \n", address,
            address);
    fprintf(map, "%*s %lx 8 end_of_a_long_line\n", 65536, "x", address);
    for (int i = 0; i < 200000; i++)
        fprintf(map, "%x 10 filler%c%d\xff\n", 0x10000 + 16 * i, i % 1000 ? '_' : '\0', i);
    fprintf(map, "%lX\t%zx second\r\n", (unsigned long)second.start, second.size);
    fclose(map);
    run_for(first, UNIT);
    run_for(second, 2 * UNIT);
}

static void killed(char **arguments)
{
    remove_old_map();
    char *page = new_page();
    run_for(announce(EMIT(page, frameless), "first"), UNIT);
    run_for(announce(EMIT(page + 64, frameless), "second"), 2 * UNIT);
    kill(0, SIGKILL);
}

static void no_map(char **arguments)
{
    remove_old_map();
    run_for(EMIT(new_page(), frameless), UNIT);
}

/* The second argument says what is wrong with the map. */
static void strangers_map(char **arguments)
{
    remove_old_map();
    struct function function = EMIT(new_page(), frameless);
    char part[80];
    snprintf(part, sizeof part, "%s.part", map_path());
    write_line(part, "w", function, "strangers");
    struct timespec long_ago[] = {{time(NULL) - 60, 0}, {time(NULL) - 60, 0}};
    if (strcmp(arguments[2], "old") == 0)
        REQUIRE(utimensat(AT_FDCWD, part, long_ago, 0) == 0);
    if (strcmp(arguments[2], "foreign") == 0)
        REQUIRE(chown(part, 12345, 12345) == 0);
    if (strcmp(arguments[2], "link") == 0)
        REQUIRE(puts(part) >= 0 && symlink(part, map_path()) == 0);
    else if (strcmp(arguments[2], "fifo") == 0)
        REQUIRE(unlink(part) == 0 && mkfifo(map_path(), 0600) == 0);
    else
        REQUIRE(rename(part, map_path()) == 0);
    run_for(function, UNIT);
}

RUN_CASES(CASE(stacks), CASE(at_exit), CASE(reused), CASE(written_anew), CASE(removed),
          CASE(forked), CASE(among_junk), CASE(killed), CASE(no_map), CASE(strangers_map))
