#include "sampler/audit_limits.h"

#include <alloca.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/table.h"
#include "sampler/dynamic_symbols.h"
#include "sampler/library_segments.h"
#include "sampler/process.h"
#include "sampler/signal_view.h"

/* With an auditor, glibc lays out thread-local storage before it has seen the program's libraries.
 * Static TLS must then fit a fixed surplus with a fixed alignment. And before glibc 2.41, a table
 * of TLS blocks that had to grow at start-up is later handed to the wrong realloc. */
enum { STATIC_TLS_ALIGNMENT = 64, SPARE_TLS_BLOCKS = 14, MOST_STATIC_TLS_USERS = 32 };

/* The name that was executed keeps the process's name, but for a script it is not what runs. */
static const char *program_path(char *buffer)
{
    const char *executed = (const char *)getauxval(AT_EXECFN);
    struct stat named, running;
    if (!getauxval(AT_BASE) ||
        (stat(executed, &named) == 0 && stat("/proc/self/exe", &running) == 0 &&
         named.st_dev == running.st_dev && named.st_ino == running.st_ino))
        return executed;
    buffer[MAX(readlink("/proc/self/exe", buffer, PATH_MAX - 1), 0)] = '\0';
    return buffer;
}

static void exec_preloaded(struct injection injection)
{
    char **visible = injection_skip_hidden(environ);
    injection.preload = true;
    injection.hide = visible != environ;
    char **environment =
        injection_apply(&injection, visible, alloca(injection_space(&injection, visible)));
    static char path[PATH_MAX];
    execve(program_path(path), process.arguments, environment);
}

static void restart_preloaded(void)
{
    sigaction(SAMPLE_SIGNAL, &program_actions[SAMPLE_SIGNAL], NULL);
    mask_make_real();
    exec_preloaded(process.injection);
    signal_view_start();
    mask_make_virtual();
}

/* The sampler is the first module of its namespace. dladdr() crashes in an old loader's auditor. */
static int copy_own_folder(struct dl_phdr_info *module, size_t size, void *folder)
{
    (void)size;
    memcpy(folder, module->dlpi_name, file_name(module->dlpi_name) - module->dlpi_name);
    return 1;
}

bool audit_limits_check_glibc(void)
{
    static char folder[PATH_MAX];
    if (strverscmp(gnu_get_libc_version(), "2.35") >= 0)
        return true;
    const char *session = environment_value(environ, SESSION_VARIABLE);
    if (session && dl_iterate_phdr(copy_own_folder, folder))
        exec_preloaded((struct injection){.session = session, .library_folder = folder});
    return false;
}

void audit_limits_check(const struct link_map *map)
{
    static struct dynamic_symbols static_tls_users[MOST_STATIC_TLS_USERS];
    static size_t user_count, static_bytes, blocks;

    struct dynamic_symbols symbols = dynamic_symbols_of(map);
    bool is_program = !map->l_name[0], is_static = symbols.uses_static_tls;
    const ElfW(Phdr) *tls = is_program ? NULL : library_segment(map, PT_TLS, NULL);
    for (size_t i = 0; tls && i < user_count; i++)
        is_static |= dynamic_symbols_imports_tls(&static_tls_users[i], &symbols);
    if ((is_program || symbols.uses_static_tls) && user_count < MOST_STATIC_TLS_USERS)
        static_tls_users[user_count++] = symbols;
    if (!tls)
        return;
    if (is_static)
        static_bytes += tls->p_memsz + tls->p_align;
    if (static_bytes > STATIC_TLS_ALLOWANCE || ++blocks > SPARE_TLS_BLOCKS ||
        (is_static && tls->p_align > STATIC_TLS_ALIGNMENT))
        restart_preloaded();
}
