#include "symbolize/demangle.h"

#include <ctype.h>

#include "base/support.h"
#include "symbolize/rust_names.h"

/* The C++ ABI's, whose header is not C. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

static void cut_compiler_suffix(char *name)
{
    static const char *const suffixes[] = {
        ".cold",       ".constprop.", ".isra.",   ".part.",        ".lto_priv.",
        ".localalias", ".llvm.",      ".__uniq.", ".specialized.", "._omp_fn.",
    };
    name[strcspn(name, "@")] = '\0';
    TABLE_EACH (suffix, suffixes) {
        char *found = strstr(name, *suffix);
        if (found && found > name && !isalpha((unsigned char)found[strlen(*suffix)]))
            *found = '\0';
    }
}

static char *in_module(const char *module, const char *module_end, const char *procedure,
                       size_t procedure_length)
{
    return formatted("%.*s::%.*s", (int)(module_end - module), module, (int)procedure_length,
                     procedure);
}

/* gfortran's __m_MOD_f, Intel's m_mp_f_ and flang's _QMmPf; NULL for anything else. */
static char *demangle_fortran(const char *name)
{
    const char *mark = strstr(name, "_MOD_");
    if (starts_with(name, "__") && mark && mark > name + 2)
        return in_module(name + 2, mark, mark + 5, strlen(mark + 5));
    mark = strchr(name, 'P');
    if (starts_with(name, "_QM") && mark)
        return in_module(name + 3, mark, mark + 1, strlen(mark + 1));
    mark = strstr(name, "_mp_");
    if (isalpha((unsigned char)name[0]) && mark && strlen(mark) > 5 &&
        name[strlen(name) - 1] == '_')
        return in_module(name, mark, mark + 4, strlen(mark + 4) - 1);
    return NULL;
}

/* Only a template has a return type in its symbol. The shortest start of the symbol that ends a
 * list and can be demangled is the name alone, which shows where that type ends. */
static void cut_return_type(char *symbol, char *plain)
{
    AUTO_FREE char *name = NULL;
    for (char *end = symbol; !name && (end = strchr(end, 'E'));) {
        char behind = *++end;
        *end = '\0';
        name = __cxa_demangle(symbol, NULL, NULL, NULL);
        *end = behind;
    }
    const char *name_end = name ? strrchr(name, '>') : NULL; /* " const" may follow */
    if (!name_end)
        return;
    AUTO_FREE char *wanted = formatted(" %.*s>(", (int)(name_end - name), name);
    const char *found = strstr(plain, wanted);
    if (found)
        memmove(plain, found + 1, strlen(found + 1) + 1);
}

static char *demangle_cpp(char *symbol)
{
    /* It would also take a C function called "f" for a type. */
    char *plain = starts_with(symbol, "_Z") || starts_with(symbol, "_GLOBAL_")
                      ? __cxa_demangle(symbol, NULL, NULL, NULL)
                      : NULL;
    if (plain && strstr(plain, ">("))
        cut_return_type(symbol, plain);
    return plain;
}

char *demangle(const char *symbol)
{
    char *name = xstrdup(symbol);
    cut_compiler_suffix(name);
    char *plain = demangle_rust(name);
    if (!plain && !(plain = demangle_cpp(name)) && !(plain = demangle_fortran(name)))
        return name;
    free(name);
    return plain;
}

/* Just past the bracket that closes the one at `at`. */
static const char *skip_brackets(const char *at)
{
    char open = *at, close = open == '<' ? '>' : open == '(' ? ')' : ']';
    for (int depth = 0; *at; at++) {
        depth += (*at == open) - (*at == close && at[-1] != '-');
        if (!depth)
            return at + 1;
    }
    return at;
}

static size_t operator_length(const char *name, const char *at)
{
    if (!starts_with(at, "operator") || (at > name && at[-1] != ':'))
        return 0;
    const char *symbol = at + strlen("operator");
    return symbol - at + (starts_with(symbol, "()") ? 2 : strspn(symbol, "<>=-"));
}

char *shorten_name(const char *name)
{
    /* Each "<T>" can grow to "<...>". */
    char *result = xmalloc(3 * strlen(name) + 1), *out = result;
    for (const char *at = name; *at;) {
        size_t kept = operator_length(name, at);
        bool follows_name = at > name && at[-1] != '.' && at[-1] != ':';
        if (kept) {
            out = mempcpy(out, at, kept);
            at += kept;
        } else if (starts_with(at, "(anonymous namespace)::")) {
            at += strlen("(anonymous namespace)::");
        } else if (starts_with(at, "[abi:")) {
            at = skip_brackets(at);
        } else if (*at == '<' && at > name && at[1]) {
            out = stpcpy(out, "<...>");
            at = skip_brackets(at);
        } else if (*at == '(' && follows_name && strcmp(at, "(sync)") != 0) {
            at = skip_brackets(at);
            at += starts_with(at, " const") ? strlen(" const") : 0;
        } else {
            *out++ = *at++;
        }
    }
    *out = '\0';
    return result;
}
