/* With LIBRARY, a library that works, sleeps and replaces pwrite. Else a program that uses it, and
 * then the copy that its argument names. */
#include <dlfcn.h>
#include <unistd.h>

#include "../burn.h"

enum { REPLACED = 42 };

void enter(int sleeps);

#ifdef LIBRARY
DEFINE_BURNER(library_work)

NOINLINE void library_sleep(void);

void library_sleep(void)
{
    usleep(100000);
    KEEP_FRAME();
}

/* Sleeps first, so that a preloaded sampler has not yet seen a copy that was just loaded. */
__attribute__((section("other_code"))) void enter(int sleeps)
{
    if (sleeps)
        library_sleep();
    library_work(0.04);
    KEEP_FRAME();
}

ssize_t pwrite(int fd, const void *data, size_t size, off_t offset)
{
    (void)fd, (void)data, (void)size, (void)offset;
    return REPLACED;
}
#else
int main(int argc, char **argv)
{
    REQUIRE(argc == 2 && pwrite(STDOUT_FILENO, "", 0, 0) == REPLACED);
    enter(0);
    void *copy = dlopen(argv[1], RTLD_NOW | RTLD_DEEPBIND);
    REQUIRE(copy);
    ((void (*)(int))dlsym(copy, "enter"))(1);
    return 0;
}
#endif
