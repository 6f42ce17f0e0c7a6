#include "symbolize/demangle.h"

#include <ctype.h>

#include "base/words.h"
#include "symbolize/cpp_names.h"
#include "symbolize/cpp_outline.h"
#include "symbolize/rust_names.h"

size_t symbol_stem_length(const char *symbol)
{
    static const char *const suffixes[] = {
        ".cold",       ".constprop.", ".isra.",   ".part.",        ".lto_priv.",
        ".localalias", ".llvm.",      ".__uniq.", ".specialized.", "._omp_fn.",
    };
    size_t length = strcspn(symbol, "@");
    for (const char *dot = symbol + !!*symbol; (dot = strchr(dot, '.')) && dot < symbol + length;
         dot++)
        TABLE_EACH (suffix, suffixes)
            if (starts_with(dot, *suffix) && !isalpha((unsigned char)dot[strlen(*suffix)]))
                return dot - symbol;
    return length;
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

/* `whole` is all that `name` stands for. Its hash takes the parameters' place, so tables show it
 * only where two names would be alike without it. */
static char *abbreviated(const char *name, const char *whole)
{
    enum { LONGEST_ABBREVIATION = 1000 };
    AUTO_FREE char *brief = shorten_name(name);
    return formatted("%.*s(#%08x)", LONGEST_ABBREVIATION, brief, (unsigned)hash_text(1, whole));
}

char *name_within_limit(char *name)
{
    if (strnlen(name, LONGEST_NAME + 1) <= LONGEST_NAME)
        return name;
    AUTO_FREE char *whole = name;
    return abbreviated(whole, whole);
}

static char *demangle_cpp_outline(const char *symbol)
{
    AUTO_FREE char *outline = cpp_outline(symbol);
    AUTO_FREE char *name = outline ? demangle_cpp(outline) : NULL;
    return name ? abbreviated(name, symbol) : NULL;
}

char *demangle(const char *symbol)
{
    static char *(*const demanglers[])(const char *) = {demangle_rust, demangle_cpp,
                                                        demangle_cpp_outline, demangle_fortran};
    AUTO_FREE char *stem = xstrndup(symbol, symbol_stem_length(symbol));
    char *name = NULL;
    TABLE_EACH (demangler, demanglers)
        name = name ? name : (*demangler)(stem);
    return name_within_limit(name ? name : xstrdup(stem));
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
        } else if (*at == '<' && at > name && at[-1] != '.' && at[1]) {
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
