/* Preloaded, it writes past the end of a block in the program that OVERFLOW_IN names. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

__attribute__((constructor)) static void overflow(void)
{
    const char *program = getenv("OVERFLOW_IN");
    if (!program || strcmp(program, program_invocation_short_name) != 0)
        return;
    char *volatile block = malloc(8);
    volatile size_t too_many = 9;
    memset(block, 0, too_many);
}
