#include "sampler/loader/audit_limits.h"

#include "base/libraries.h"
#include "base/table.h"
#include "sampler/core/process.h"
#include "sampler/loader/dynamic_symbols.h"
#include "sampler/loader/library_segments.h"
#include "sampler/loader/restart.h"
#include "sampler/signals/signal_view.h"

/* With an auditor, glibc lays out thread-local storage before it has seen the program's libraries.
 * Static TLS must then fit a fixed surplus with a fixed alignment. And before glibc 2.41, a table
 * of TLS blocks that had to grow at start-up is later handed to the wrong realloc. */
enum { STATIC_TLS_ALIGNMENT = 64, SPARE_TLS_BLOCKS = 14, MOST_STATIC_TLS_USERS = 32 };

static void restart_preloaded(void)
{
    sigaction(SAMPLE_SIGNAL, &program_actions[SAMPLE_SIGNAL], NULL);
    mask_make_real();
    restart_with_preload(process.injection, process.arguments);
    signal_view_start();
    mask_make_virtual();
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
    /* Other TLS is allocated at its first use, with malloc, which then must not need it itself. */
    bool allocates_its_own_tls =
        !is_static && dynamic_symbols_find(&symbols, "malloc") && !library_is(map->l_name, LIBC);
    if (allocates_its_own_tls || static_bytes > STATIC_TLS_ALLOWANCE ||
        ++blocks > SPARE_TLS_BLOCKS || (is_static && tls->p_align > STATIC_TLS_ALIGNMENT))
        restart_preloaded();
}
