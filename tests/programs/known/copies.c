/* A plugin that uses a runtime, or with none of these macros the program that runs plugins. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(OPENMP)
void work(void)
{
    for (int i = 0; i < 10; i++) {
#pragma omp parallel num_threads(2)
        __asm__ volatile("");
    }
}
#elif defined(MPI)
#include <mpi.h>
void work(void)
{
    double in[5] = {0}, out[5];
    MPI_Init(NULL, NULL);
    MPI_Allreduce(in, out, 5, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
}
#elif defined(LIBC)
void *volatile kept;
void work(void)
{
    kept = malloc(3000);
    FILE *file = fopen("/dev/null", "w");
    fprintf(file, "%.1f", 12.5);
    fclose(file);
    kept = NULL;
}
#else
int main(int count, char **arguments)
{
    for (int i = 2; i < count; i++) {
        void *plugin = strcmp(arguments[1], "dlmopen") == 0
                           ? dlmopen(LM_ID_NEWLM, arguments[i], RTLD_NOW)
                           : dlopen(arguments[i], RTLD_NOW);
        if (!plugin)
            return puts(dlerror());
        ((void (*)(void))dlsym(plugin, "work"))();
    }
    return 0;
}
#endif
