/* Calls each function that replacements.c can replace. */
#include <pthread.h>
#include <stdarg.h>

#include "../burn.h"

int __printf_chk(int level, const char *format, ...);
int __fprintf_chk(FILE *stream, int level, const char *format, ...);
/* In replacements.c. */
void use_own_names(void);

static NOINLINE void print_list(const char *format, ...)
{
    va_list rest;
    va_start(rest, format);
    vprintf(format, rest);
    va_end(rest);
}

static NOINLINE void print(void)
{
    printf("printf %d %.1f\n", 1, 2.5);
    fprintf(stdout, "fprintf %d %d %d %d %d %d %d\n", 1, 2, 3, 4, 5, 6, 7);
    __printf_chk(1, "__printf_chk %d\n", 3);
    __fprintf_chk(stdout, 1, "__fprintf_chk %d\n", 4);
    print_list("vprintf %d\n", 5);
    char word[8] = "";
    FILE *text = fmemopen("scanned", sizeof "scanned", "r");
    REQUIRE(fscanf(text, "%7s", word) == 1 && puts(word) > 0);
}

static NOINLINE void open_and_close(void)
{
    FILE *file = fopen("/dev/null", "w");
    REQUIRE(file && fclose(file) == 0);
}

static NOINLINE void allocate(void)
{
    void *volatile block = calloc(3, 100000);
    block = realloc(block, 500000);
    free(block);
    KEEP_FRAME();
}

static NOINLINE void take_lock(void)
{
    pthread_spinlock_t lock;
    REQUIRE(pthread_spin_init(&lock, 0) == 0 && pthread_spin_lock(&lock) == 0);
}

int main(void)
{
    print();
    open_and_close();
    allocate();
    take_lock();
    use_own_names();
    return 0;
}
