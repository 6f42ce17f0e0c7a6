/* One block and no fault, for a memory checker to report. */
#include <stdlib.h>

int main(void)
{
    void *volatile block = malloc(1234);
    return block == NULL;
}
