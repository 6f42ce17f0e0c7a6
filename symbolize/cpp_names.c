/* A symbol refers back to its own parts, so 200 bytes can stand for a name of gigabytes, and
 * __cxa_demangle cannot be told to stop. Symbols that could grow so go to a child process, which a
 * timer ends if one takes too long. */
#include "symbolize/cpp_names.h"

#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "base/support.h"
#include "symbolize/demangle.h"

/* The C++ ABI's, whose header is not C. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

enum {
    LONGEST_SYMBOL = 1024,
    HARMLESS_REFERENCES = 8,      /* each can double the name's length */
    MOST_CPU_MICROSECONDS = 50000 /* a hundred times what the longest name takes */
};

/* Only a template has a return type in its symbol. The shortest start of the symbol that ends a
 * list and can be demangled is the name alone, which shows where that type ends. */
static void cut_return_type(const char *symbol, char *plain)
{
    AUTO_FREE char *name = NULL;
    for (const char *end = symbol; !name && (end = strchr(end, 'E'));) {
        AUTO_FREE char *start = xstrndup(symbol, ++end - symbol);
        name = __cxa_demangle(start, NULL, NULL, NULL);
    }
    const char *name_end = name ? strrchr(name, '>') : NULL; /* " const" may follow */
    if (!name_end)
        return;
    AUTO_FREE char *wanted = formatted(" %.*s>(", (int)(name_end - name), name);
    const char *found = strstr(plain, wanted);
    if (found)
        memmove(plain, found + 1, strlen(found + 1) + 1);
}

static char *demangle_here(const char *symbol)
{
    AUTO_FREE char *plain = __cxa_demangle(symbol, NULL, NULL, NULL);
    if (!plain || strlen(plain) > LONGEST_NAME)
        return NULL;
    if (strstr(plain, ">("))
        cut_return_type(symbol, plain);
    return xstrdup(plain);
}

/* References are S_, S0_, T_ and so on. Dp and sp repeat a pattern for each member of a pack. */
static bool could_grow_large(const char *symbol)
{
    int references = 0;
    for (const char *at = symbol; (at = strpbrk(at, "ST"));) {
        at += strspn(at, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        references += *at == '_';
    }
    return references > HARMLESS_REFERENCES ||
           (references && (strstr(symbol, "Dp") || strstr(symbol, "sp")));
}

/* Each message is a string with its terminator. An empty answer means that there is no name. */
static _Noreturn void serve(int channel)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGVTALRM, SIG_DFL);
    char symbol[LONGEST_SYMBOL + 1];
    while (recv(channel, symbol, sizeof symbol, 0) > 0) {
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = MOST_CPU_MICROSECONDS},
                  NULL);
        AUTO_FREE char *name = demangle_here(symbol);
        send(channel, name ? name : "", name ? strlen(name) + 1 : 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

/* It ends by itself when its channel is closed. */
static struct {
    pthread_mutex_t lock;
    pid_t pid; /* 0 while there is none */
    int channel;
} child = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool start_child(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        serve(ends[1]);
    }
    close(ends[1]);
    if (pid < 0)
        close(ends[0]);
    child.pid = MAX(pid, 0);
    child.channel = ends[0];
    return pid > 0;
}

static char *ask_child(const char *symbol)
{
    if (!child.pid && !start_child())
        return NULL;
    char name[LONGEST_NAME + 1];
    if (send(child.channel, symbol, strlen(symbol) + 1, MSG_NOSIGNAL) > 0 &&
        TEMP_FAILURE_RETRY(recv(child.channel, name, sizeof name, 0)) > 0)
        return *name ? xstrdup(name) : NULL;
    close(child.channel);
    waitpid(child.pid, NULL, 0);
    child.pid = 0;
    return NULL;
}

char *demangle_cpp(const char *symbol)
{
    /* __cxa_demangle would also take a C function called "f" for a type. */
    if ((!starts_with(symbol, "_Z") && !starts_with(symbol, "_GLOBAL_")) ||
        strlen(symbol) > LONGEST_SYMBOL)
        return NULL;
    if (!could_grow_large(symbol))
        return demangle_here(symbol);
    pthread_mutex_lock(&child.lock);
    char *name = ask_child(symbol);
    pthread_mutex_unlock(&child.lock);
    return name;
}
