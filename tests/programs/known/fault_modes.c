/* Takes 10,000 page faults in user mode, and 2,000 inside one read that a signal would cut short.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../burn.h"

enum { USER_PAGES = 10000, KERNEL_PAGES = 2000 };

int main(void)
{
    long page = getpagesize(), size = (USER_PAGES + KERNEL_PAGES) * page;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, size, MADV_NOHUGEPAGE);
    for (int i = 0; i < USER_PAGES; i++)
        ((volatile char *)pages)[i * page] = 1;
    long wanted = KERNEL_PAGES * page;
    REQUIRE(read(open("/dev/zero", O_RDONLY), pages + USER_PAGES * page, wanted) == wanted);
    return 0;
}
