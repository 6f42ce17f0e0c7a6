/* Prints those of the names on its input that the library resolves to code of prun's. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments)
{
    void *library = dlopen(arguments[count - 1], RTLD_LAZY);
    char name[256];
    Dl_info found;
    while (library && scanf("%255s", name) == 1)
        if (dladdr(dlsym(library, name), &found) && strstr(found.dli_fname, "libprun"))
            puts(name);
    return !library;
}
