/* Compiled to an object file, which objects.c loads as a JIT compiler would. Its code needs no
 * relocation, and only the unwind table tells how large its frames are. */
#ifndef INNER
#define INNER inner
#endif
#ifndef FRAME
#define FRAME 100
#endif

static __attribute__((noinline, used)) void INNER(long count, void (*callback)(void))
{
    volatile char locals[FRAME];
    locals[0] = 0;
    if (callback)
        callback();
    for (long left = count; left > locals[0]; left--) /* hot */
        __asm__ volatile("" : "+r"(left));
}

static __attribute__((used)) int outer(long count, void (*callback)(void))
{
    volatile char locals[3 * FRAME];
    locals[0] = 0;
    INNER(count, callback);
    return locals[0];
}
