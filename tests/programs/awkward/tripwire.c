/* Preloaded: ends the process if a signal handler reaches the allocator or the I/O functions, as
 * wrappers like Darshan's would deadlock there. The programs' own handlers call none of these. */
#include <signal.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void __libc_free(void *block);

static void check(void)
{
    stack_t stack;
    if (syscall(SYS_sigaltstack, NULL, &stack) == 0 && (stack.ss_flags & SS_ONSTACK))
        syscall(SYS_exit_group, 77);
}

void *malloc(size_t size)
{
    check();
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    check();
    return __libc_calloc(count, size);
}

void free(void *block)
{
    check();
    __libc_free(block);
}

int open(const char *path, int flags, int mode)
{
    check();
    return (int)syscall(SYS_openat, -100, path, flags, mode);
}

ssize_t read(int fd, void *buffer, size_t size)
{
    check();
    return syscall(SYS_read, fd, buffer, size);
}

ssize_t write(int fd, const void *buffer, size_t size)
{
    check();
    return syscall(SYS_write, fd, buffer, size);
}

/* Shows that the library is still preloaded. */
int next_number(void)
{
    return 1;
}
