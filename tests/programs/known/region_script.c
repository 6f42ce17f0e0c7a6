/* Begins and ends regions as its input says: "+p name" and "-p name" for CrayPat, and the same with
 * t for TAU. */
#include <pat_api.h>

#include "../burn.h"

void Tau_start(const char *name);
void Tau_stop(const char *name);

int main(int argc, char **argv)
{
    FILE *script = argc > 1 ? fopen(argv[1], "r") : NULL;
    REQUIRE(script);
    char sign, api, name[64];
    while (fscanf(script, " %c%c %63s", &sign, &api, name) == 3)
        if (api == 't')
            (sign == '+' ? Tau_start : Tau_stop)(name);
        else
            (sign == '+' ? PAT_region_push : PAT_region_pop)(name);
    return 0;
}
