/* Prints for how many presets PAPI has a definition on this processor. */
#include <papi.h>
#include <stdio.h>

int main(void)
{
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 1;
    int count = 0;
    for (int code = (int)PAPI_PRESET_MASK;
         PAPI_enum_event(&code, PAPI_PRESET_ENUM_AVAIL) == PAPI_OK;)
        count++;
    printf("%d\n", count);
    return 0;
}
