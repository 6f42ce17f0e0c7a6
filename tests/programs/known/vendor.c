/* With LIBRARY, a stand-in for a vendor's library. Else a program that calls those that it is
 * given. */
#include <dlfcn.h>
#include <unistd.h>

#include "../burn.h"

#ifdef LIBRARY
void enter(void);

void enter(void)
{
    BURN(0.02);
    REQUIRE(write(STDOUT_FILENO, ".", 1) == 1);
}
#else
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        REQUIRE(library);
        ((void (*)(void))dlsym(library, "enter"))();
    }
    return 0;
}
#endif
