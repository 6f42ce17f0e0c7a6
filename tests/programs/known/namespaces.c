/* With LIBRARY, a plugin that starts threads. Else a program that loads it into two namespaces. */
#include <dlfcn.h>
#include <pthread.h>
#include <threads.h>

#include "../burn.h"

#ifdef LIBRARY
void run(void);

static void *posix_worker(void *unused)
{
    BURN(0.1);
    return unused;
}

static int c11_worker(void *unused)
{
    BURN(0.05);
    return unused == NULL;
}

void run(void)
{
    pthread_t posix;
    thrd_t c11;
    int result;
    REQUIRE(pthread_create(&posix, NULL, posix_worker, NULL) == 0 &&
            pthread_join(posix, NULL) == 0);
    REQUIRE(thrd_create(&c11, c11_worker, NULL) == thrd_success &&
            thrd_join(c11, &result) == thrd_success && result == 1);
}
#else
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *plugin = dlmopen(LM_ID_NEWLM, argv[i], RTLD_NOW);
        REQUIRE(plugin);
        ((void (*)(void))dlsym(plugin, "run"))();
    }
    return 0;
}
#endif
