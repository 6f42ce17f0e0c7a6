/* Compiled to an object file, which objects.c loads as a JIT compiler would. Its code needs no
 * relocation, and its frames are of any size. */
#ifndef INNER
#define INNER inner
#endif
#ifndef FRAME
#define FRAME 100
#endif
#ifdef ALIGNED
#define ALIGNMENT 64
#else
#define ALIGNMENT 1
#endif

static __attribute__((noinline, used)) void INNER(long count, void (*callback)(void))
{
    _Alignas(ALIGNMENT) volatile char locals[FRAME];
    locals[0] = 0;
    if (callback)
        callback();
    for (long left = count; left > locals[0]; left--) /* hot */
        __asm__ volatile("" : "+r"(left));
}

static __attribute__((used)) int outer(long count, void (*callback)(void))
{
    volatile char locals[3 * FRAME];
    /* The kernel's copy of a stack ends at the first page that was never touched. */
    for (unsigned at = 0; at < sizeof locals; at += FRAME)
        locals[at] = 0;
    INNER(count, callback);
    return locals[0];
}
