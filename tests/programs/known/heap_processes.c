/* Six processes hold 20 MB each, and never free it. The argument says how they follow each other.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESSES = 6, BYTES = 20000000 };

void *volatile kept;

int main(int count, char **arguments)
{
    const char *way = arguments[1];
    if (strcmp(way, "exec") == 0) {
        int done = count > 2 ? atoi(arguments[2]) : 1;
        char next[16];
        kept = malloc(BYTES);
        snprintf(next, sizeof next, "%d", done + 1);
        return done < PROCESSES ? execl(arguments[0], arguments[0], way, next, NULL) : 0;
    }
    /* All are started first, so that no start of a process tidies up after the others. */
    pid_t children[PROCESSES];
    for (int i = 0; i < PROCESSES; i++) {
        if (!(children[i] = fork())) {
            raise(SIGSTOP);
            kept = malloc(BYTES);
            if (strcmp(way, "together") == 0)
                raise(SIGSTOP);
            if (strcmp(way, "killed") == 0)
                raise(SIGKILL);
            _exit(0);
        }
        waitpid(children[i], NULL, WUNTRACED);
    }
    for (int i = 0; i < PROCESSES; i++) {
        siginfo_t change;
        kill(children[i], SIGCONT);
        waitid(P_PID, children[i], &change,
               WEXITED | WSTOPPED | (strcmp(way, "zombies") == 0 ? WNOWAIT : 0));
    }
    for (int i = 0; strcmp(way, "together") == 0 && i < PROCESSES; i++)
        kill(children[i], SIGKILL);
    while (wait(NULL) > 0)
        continue;
    return 0;
}
