#include "reports/model/launch_stubs.h"

#include "symbolize/demangle.h"

bool function_is_launch_stub(const struct function *function, const struct function *kernel)
{
    if (function->kind)
        return false;
    AUTO_FREE char *name = shorten_name(function->name);
    AUTO_FREE char *kernels_name = shorten_name(kernel->name);
    return strcmp(name, kernels_name) == 0 || strstr(name, "__device_stub") ||
           strstr(name, "cudaLaunch");
}
