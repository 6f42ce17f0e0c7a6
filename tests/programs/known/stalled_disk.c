/* Preloaded, it stands in for a file system that stops answering: while the file "stall" exists,
 * prun's recorder can neither publish a file nor append to a timeline. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static void stall(void)
{
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    /* It is a FIFO, so opening it waits without any CPU time, as a stalled disk does. */
    if (strcmp(name, "profile-writer") == 0)
        close(open("stall", O_RDONLY));
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    stall();
    __typeof__(renameat2) *real = dlsym(RTLD_NEXT, "renameat2");
    return real(from_folder, from, to_folder, to, flags);
}

int rename(const char *from, const char *to)
{
    stall();
    return ((__typeof__(rename) *)dlsym(RTLD_NEXT, "rename"))(from, to);
}

ssize_t write(int fd, const void *data, size_t size)
{
    stall();
    return ((__typeof__(write) *)dlsym(RTLD_NEXT, "write"))(fd, data, size);
}
