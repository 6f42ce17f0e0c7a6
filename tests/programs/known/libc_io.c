/* Uses files in the less common ways, each with a known number of bytes. */
#include <aio.h>
#include <dirent.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static char block[1 << 20];

static void check(long is_true)
{
    if (!is_true)
        abort();
}

/* Each gets the number that was just given back, by a call that prun does not see. */
static void write_to_next_descriptor(const char *name)
{
    int fd = (int)syscall(SYS_openat, AT_FDCWD, name, O_WRONLY | O_CREAT, 0600);
    check(write(fd, block, 50) == 50);
    close(fd);
}

static void reuse_descriptors(void)
{
    closedir(fdopendir(open(".", O_RDONLY)));
    write_to_next_descriptor("after_closedir");
    syscall(SYS_close, open(".", O_RDONLY));
    write_to_next_descriptor("after_syscall");
    endmntent(fopen("/dev/null", "r"));
    write_to_next_descriptor("after_endmntent");
}

static void scan(const char *name)
{
    FILE *file = fopen(name, "w");
    for (int i = 0; i < 5000; i++)
        fprintf(file, "%d %d %d %d %d %.1f %.1f %.1f %.1f %.1f %.1f %.1f %.1f %.1f\n", i, 1, 2, 3,
                4, .5, 1., 2., 3., 4., 5., 6., 7., 8.);
    check(freopen(name, "r", file) != NULL);
    double sum = 0;
    for (double number; ungetc(getc(file), file) != EOF && fscanf(file, "%lf", &number) == 1;)
        sum += number;
    check(sum == 5000 * (4999 / 2.0 + 46.5));
    fclose(file);
}

static void move_bytes(void)
{
    int fd = open("vectors", O_RDWR | O_CREAT, 0600), ends[2];
    check(pwritev2(fd, &(struct iovec){block, 300}, 1, 0, 0) == 300);
    check(dprintf(fd, "%s %.1f", "text", 2.5) == 8);
    struct aiocb request = {.aio_fildes = fd, .aio_buf = block, .aio_nbytes = 200};
    aio_read(&request);
    while (aio_suspend((const struct aiocb *[]){&request}, 1, NULL) != 0)
        continue;
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    check(send(ends[0], block, 70, 0) == 70 && recv(ends[1], block, 99, 0) == 70);
}

static void use_names(void)
{
    struct stat status;
    mkdir("folder", 0700);
    int folder = open("folder", O_RDONLY);
    close(creat("folder/old", 0600));
    check(stat("./folder/../folder//old", &status) == 0 && fstatat(folder, "old", &status, 0) == 0);
    check(rename("folder/old", "new") == 0 && unlink("new") == 0);
    check(access("new", F_OK) != 0);
}

static void go_around_libc(const char *way)
{
    int fd = open("large", O_RDWR | O_CREAT, 0600);
    check(ftruncate(fd, sizeof block) == 0);
    if (strcmp(way, "mapped") == 0)
        memset(mmap(NULL, sizeof block, PROT_WRITE, MAP_SHARED, fd, 0), 1, sizeof block);
    for (int i = 0; i < 8; i++)
        if (strcmp(way, "bare") == 0)
            check(syscall(SYS_pwrite64, fd, block, sizeof block, 0) > 0);
        else if (strcmp(way, "plain") == 0)
            check(pwrite(fd, block, sizeof block, 0) > 0);
    if (strcmp(way, "inlined") == 0)
        putc_unlocked('x', fdopen(dup(fd), "w"));
    close(fd);
}

int main(int count, char **arguments)
{
    if (count > 1) {
        go_around_libc(arguments[1]);
        return 0;
    }
    reuse_descriptors();
    scan("scanned");
    move_bytes();
    use_names();
    return 0;
}
