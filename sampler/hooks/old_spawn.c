/* The first versions of posix_spawn and posix_spawnp, which give a file without "#!" to the shell.
 */
#include "sampler/hooks/hooks.h"
#include "sampler/signal_view.h"

#ifdef __x86_64__
#define DEFINE_OLD_SPAWN(name)                                                                     \
    int hook_old_##name(pid_t *pid, const char *path, const void *actions, const void *attributes, \
                        char *const *arguments, char *const *environment)                          \
    {                                                                                              \
        mask_make_real();                                                                          \
        int error = real.old_##name(pid, path, actions, attributes, arguments, environment);       \
        mask_make_virtual();                                                                       \
        return error;                                                                              \
    }

DEFINE_OLD_SPAWN(posix_spawn)
DEFINE_OLD_SPAWN(posix_spawnp)
#endif
