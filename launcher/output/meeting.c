#include "launcher/output/meeting.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/proc.h"
#include "base/support.h"

enum { DOORS = 256, MOST_DESCRIPTORS = 64, ATTEMPTS = 5, US_BETWEEN_ATTEMPTS = 1000 };

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static struct sockaddr_un address_of(const char *name, unsigned door)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s-%u", name, door);
    return address;
}

static int open_memory_of(pid_t pid, const char *name)
{
    AUTO_FREE char *wanted = formatted("/memfd:%s ", name);
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++) {
        AUTO_FREE char *path = formatted("/proc/%d/fd/%d", pid, fd);
        char target[sizeof(struct sockaddr_un)] = "";
        if (readlink(path, target, sizeof target - 1) > 0 && starts_with(target, wanted))
            return open(path, O_RDWR | O_CLOEXEC);
    }
    return -1;
}

static int knock(const char *name, unsigned door)
{
    AUTO_CLOSE int fd = new_socket();
    struct sockaddr_un address = address_of(name, door);
    struct ucred listener;
    socklen_t size = sizeof listener;
    /* One in another pid namespace shows as 0. */
    return connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
                   getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &listener, &size) == 0 &&
                   listener.uid == geteuid() && listener.pid > 0
               ? open_memory_of(listener.pid, name)
               : -1;
}

static int open_first_free_door(const char *name, unsigned count)
{
    int fd = new_socket();
    for (unsigned door = 0; fd >= 0 && door < count; door++) {
        struct sockaddr_un address = address_of(name, door);
        if (bind(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
            listen(fd, SOMAXCONN) == 0)
            return fd;
    }
    cleanup_close(&fd);
    return -1;
}

/* Of several that find nobody, only one gets the first door. */
static struct meeting begin(const char *name, int64_t size)
{
    struct meeting meeting = {memfd_create(name, MFD_CLOEXEC), -1};
    if (meeting.memory >= 0 && ftruncate(meeting.memory, size) == 0 &&
        (meeting.door = open_first_free_door(name, 1)) >= 0)
        return meeting;
    cleanup_close(&meeting.memory);
    return (struct meeting){-1, -1};
}

struct meeting meeting_join(uint64_t key, int64_t size)
{
    AUTO_FREE char *name = formatted("prun-%u-%016" PRIx64, geteuid(), key);
    struct meeting meeting = {-1, -1};
    for (int attempt = 0; proc_is_own() && meeting.memory < 0 && attempt < ATTEMPTS; attempt++) {
        if (attempt)
            usleep(US_BETWEEN_ATTEMPTS);
        for (unsigned door = 0; meeting.memory < 0 && door < DOORS; door++)
            meeting.memory = knock(name, door);
        if (meeting.memory >= 0)
            meeting.door = open_first_free_door(name, DOORS);
        else
            meeting = begin(name, size);
    }
    return meeting;
}
