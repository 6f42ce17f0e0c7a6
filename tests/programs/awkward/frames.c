/* Stacks and code that lead an unwinder astray. */
#include <limits.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "awkward.h"

static void *work_here(void *unused)
{
    WORK();
    return unused;
}

static void tiny_stacks(char **arguments)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    run_threads(2, work_here, &attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, 4 * PTHREAD_STACK_MIN) == 0);
    run_threads(1, work_here, &attributes);
}

static void *fill_stack(void *unused)
{
    pthread_attr_t attributes;
    void *bottom;
    size_t size;
    WORK();
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &bottom, &size);
    volatile char filler[(char *)&bottom - (char *)bottom - 512];
    filler[0] = 1;
    SPIN(100000000);
    return filler[0] ? unused : NULL;
}

/* All but 5 KB of a stack that is known to suffice without a profiler. */
static void *use_known_amount(void *unused)
{
    volatile char filler[65536 - 5500];
    for (size_t i = sizeof filler; i--;)
        filler[i] = 1;
    SPIN(20000000);
    return unused;
}

static void nearly_full_stacks(char **arguments)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 65536);
    run_threads(1, use_known_amount, &attributes);
    run_threads(1, fill_stack, &attributes);
}

static void own_thread_stack(char **arguments)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    for (int i = 0; i < 3; i++) {
        void *stack = mmap(NULL, 65536, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        pthread_attr_setstack(&attributes, stack, 65536);
        run_threads(1, work_here, &attributes);
        munmap(stack, 65536);
    }
}

static ucontext_t scheduler, coroutine;

static void take_turns(void)
{
    for (;;) {
        work(0.001);
        swapcontext(&coroutine, &scheduler);
    }
}

static void coroutines(char **arguments)
{
    static char stack[8192];
    WORK();
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&coroutine, take_turns, 0);
    for (int i = 0; i < 50; i++)
        swapcontext(&scheduler, &coroutine);
}

static const unsigned long junk[] = {0,          1,
                                     8,          0x1000,
                                     0xdeadbeef, 0x7ffffffff000,
                                     -1UL,       -4096UL,
                                     1UL << 62,  (unsigned long)&scheduler};

static void generated_code(char **arguments)
{
#ifdef __aarch64__
    /* mov x9, x29; mov x29, x1; 1: subs x0, x0, 1; b.ne 1b; mov x29, x9; ret */
    static const unsigned code[] = {0xaa1d03e9, 0xaa0103fd, 0xf1000400,
                                    0x54ffffe1, 0xaa0903fd, 0xd65f03c0};
#else
    /* push %rbp; mov %rsi,%rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret */
    static const unsigned char code[] = {0x55, 0x48, 0x89, 0xf5, 0x48, 0xff,
                                         0xcf, 0x75, 0xfb, 0x5d, 0xc3};
#endif
    for (size_t i = 0; i < sizeof junk / sizeof junk[0]; i++) {
        void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        memcpy(page, code, sizeof code);
        mprotect(page, 4096, PROT_EXEC);
        ((void (*)(long, unsigned long))page)(20000000, junk[i]);
        munmap(page, 4096);
    }
    WORK();
}

#ifdef __aarch64__
#define LOOP(name, before, table, after)                                        \
    void name(long count, unsigned long value);                                 \
    __asm__(".text\n.type " #name ", %function\n" #name ":\n" table "\n" before \
            "\n1: subs x0, x0, 1\nb.ne 1b\n" after "\n.size " #name ", . - " #name "\n")

#define SPOIL "stp x29, x30, [sp, -16]!; mov x29, x1; mov x30, x1"
#define MEND "ldp x29, x30, [sp], 16; ret"
LOOP(no_table, SPOIL, "", MEND);
LOOP(wrong_register, SPOIL, ".cfi_startproc; .cfi_def_cfa x29, 16; .cfi_offset x30, -8",
     MEND "; .cfi_endproc");
LOOP(wrong_size, SPOIL, ".cfi_startproc; .cfi_def_cfa_offset 0x7000000; .cfi_offset x30, -8",
     MEND "; .cfi_endproc");
LOOP(forgets_push, SPOIL, ".cfi_startproc", MEND "; .cfi_endproc");
LOOP(follows_pointer, "", ".cfi_startproc; .cfi_escape 0x0f, 3, 0x71, 0, 0x06",
     "ret; .cfi_endproc");
LOOP(never_returns, "mov x9, x30; adr x30, . + 8", ".cfi_startproc", "ret x9; .cfi_endproc");
LOOP(junk_stack_pointer, "mov x9, sp; mov sp, x1", ".cfi_startproc",
     "mov sp, x9; ret; .cfi_endproc");
#else
#define LOOP(name, before, table, after)                                        \
    void name(long count, unsigned long value);                                 \
    __asm__(".text\n.type " #name ", @function\n" #name ":\n" table "\n" before \
            "\n1: dec %rdi\njnz 1b\n" after "\n.size " #name ", . - " #name "\n")

LOOP(no_table, "push %rbp; mov %rsi, %rbp; push %rsi", "", "pop %rsi; pop %rbp; ret");
LOOP(wrong_register, "push %rbp; mov %rsi, %rbp", ".cfi_startproc; .cfi_def_cfa %rbp, 16",
     "pop %rbp; ret; .cfi_endproc");
LOOP(wrong_size, "push %rsi", ".cfi_startproc; .cfi_def_cfa_offset 0x7000000",
     "pop %rsi; ret; .cfi_endproc");
LOOP(forgets_push, "push %rsi", ".cfi_startproc", "pop %rsi; ret; .cfi_endproc");
LOOP(follows_pointer, "", ".cfi_startproc; .cfi_escape 0x0f, 3, 0x74, 0, 0x06",
     "ret; .cfi_endproc");
LOOP(never_returns, "", ".cfi_startproc; .cfi_def_cfa_offset 0; .cfi_same_value %rip",
     "ret; .cfi_endproc");
LOOP(junk_stack_pointer, "mov %rsp, %rax; mov %rsi, %rsp", ".cfi_startproc",
     "mov %rax, %rsp; ret; .cfi_endproc");
#endif

static void wrong_unwind_tables(char **arguments)
{
    void (*const loops[])(long, unsigned long) = {no_table,          wrong_register,  wrong_size,
                                                  forgets_push,      follows_pointer, never_returns,
                                                  junk_stack_pointer};
    for (size_t loop = 0; loop < sizeof loops / sizeof loops[0]; loop++)
        for (size_t i = 0; i < sizeof junk / sizeof junk[0]; i++)
            loops[loop](4000000, junk[i]);
    WORK();
}

static NOINLINE void recurse(int depth)
{
    depth ? recurse(depth - 1) : WORK();
    KEEP_FRAME();
}

static void ten_thousand_deep(char **arguments)
{
    recurse(10000);
}

RUN_CASES(CASE(tiny_stacks), CASE(nearly_full_stacks), CASE(own_thread_stack), CASE(coroutines),
          CASE(generated_code), CASE(wrong_unwind_tables), CASE(ten_thousand_deep))
