/* A library with BYTES of thread-local storage. */
#ifndef BYTES
#define BYTES 64
#endif

int next_number(void);

_Thread_local char counters[BYTES];

int next_number(void)
{
    return ++counters[BYTES - 1];
}
