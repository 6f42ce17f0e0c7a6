#include "symbolize/rust_names.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/support.h"
#include "symbolize/demangle.h"

/* References to earlier parts can make a short symbol endless. */
enum { MOST_STEPS = 20000, MOST_DEPTH = 200, HASH_LENGTH = 17 };

struct parser {
    const char *symbol; /* behind the prefix */
    const char *at;
    FILE *out;
    int steps;
    size_t printed;
    int depth;
    int silenced;
    bool failed;
};

static char next(struct parser *parser)
{
    parser->failed |= !*parser->at || ++parser->steps > MOST_STEPS || parser->depth > MOST_DEPTH;
    return parser->failed ? '\0' : *parser->at++;
}

static bool accept(struct parser *parser, char letter)
{
    return *parser->at == letter && next(parser);
}

__attribute__((format(printf, 2, 3))) static void print(struct parser *parser, const char *format,
                                                        ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!parser->silenced && !parser->failed)
        parser->printed += vfprintf(parser->out, format, arguments);
    parser->failed |= parser->printed > LONGEST_NAME;
    va_end(arguments);
}

struct word {
    const char *text;
    int length;
};

static struct word counted_word(struct parser *parser, bool may_have_separator)
{
    size_t length = 0;
    parser->failed |= !isdigit((unsigned char)*parser->at);
    if (!accept(parser, '0'))
        while (!parser->failed && length < MOST_STEPS && isdigit((unsigned char)*parser->at))
            length = length * 10 + (next(parser) - '0');
    if (may_have_separator)
        accept(parser, '_');
    parser->failed |= strnlen(parser->at, length) < length;
    struct word word = {parser->at, parser->failed ? 0 : (int)length};
    parser->at += word.length;
    return word;
}

static void print_escaped(struct parser *parser, struct word word)
{
    static const char *const escapes[][2] = {{"..", "::"},  {"$LT$", "<"}, {"$GT$", ">"},
                                             {"$LP$", "("}, {"$RP$", ")"}, {"$RF$", "&"},
                                             {"$BP$", "*"}, {"$SP$", "@"}, {"$C$", ","}};
    const char *at = word.text + starts_with(word.text, "_$");
    while (at < word.text + word.length) {
        size_t row = 0;
        while (row < COUNT_OF(escapes) && !starts_with(at, escapes[row][0]))
            row++;
        char *end = NULL;
        long code = starts_with(at, "$u") ? strtol(at + 2, &end, 16) : 0;
        if (row < COUNT_OF(escapes)) {
            print(parser, "%s", escapes[row][1]);
            at += strlen(escapes[row][0]);
        } else if (code >= ' ' && code <= '~' && *end == '$') {
            print(parser, "%c", (int)code);
            at = end + 1;
        } else {
            print(parser, "%c", *at++);
        }
    }
}

/* The older scheme is C++'s, with escapes in the names and a hash as the last one. */
static void legacy_path(struct parser *parser)
{
    for (const char *separator = ""; !parser->failed; separator = "::") {
        struct word word = counted_word(parser, false);
        if (*separator && accept(parser, 'E')) {
            parser->failed = word.length != HASH_LENGTH || word.text[0] != 'h' ||
                             strspn(word.text + 1, "0123456789abcdef") != HASH_LENGTH - 1 ||
                             (*parser->at && *parser->at != '.');
            return;
        }
        print(parser, "%s", separator);
        print_escaped(parser, word);
    }
}

static uint64_t base62(struct parser *parser)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    if (accept(parser, '_'))
        return 0;
    uint64_t number = 0;
    while (!parser->failed && !accept(parser, '_'))
        number = number * 62 + (strchrnul(digits, next(parser)) - digits);
    return number + 1;
}

static uint64_t optional_number(struct parser *parser, char tag)
{
    return accept(parser, tag) ? base62(parser) + 1 : 0;
}

/* A name outside ASCII stays in Punycode. */
static struct word identifier(struct parser *parser)
{
    accept(parser, 'u');
    return counted_word(parser, true);
}

typedef void production(struct parser *parser);
static production value_path, type, constant;

static void nested(struct parser *parser, const char *before, production *part, const char *after)
{
    print(parser, "%s", before);
    parser->depth++;
    part(parser);
    parser->depth--;
    print(parser, "%s", after);
}

static int list(struct parser *parser, production *item, const char *separator)
{
    int count = 0;
    while (!parser->failed && !accept(parser, 'E'))
        nested(parser, count++ ? separator : "", item, "");
    return count;
}

static void earlier(struct parser *parser, production *part)
{
    uint64_t offset = base62(parser);
    const char *resume = parser->at;
    parser->failed |= offset >= (uint64_t)(resume - parser->symbol);
    if (parser->failed)
        return;
    parser->at = parser->symbol + offset;
    nested(parser, "", part, "");
    parser->at = resume;
}

static void generic_argument(struct parser *parser)
{
    if (optional_number(parser, 'L'))
        print(parser, "'_");
    else
        nested(parser, "", accept(parser, 'K') ? constant : type, "");
}

static void last_name(struct parser *parser, char kind)
{
    uint64_t number = optional_number(parser, 's');
    struct word word = identifier(parser);
    if (isupper((unsigned char)kind))
        print(parser, "::{%s%s%.*s#%" PRIu64 "}", kind == 'C' ? "closure" : "shim",
              word.length ? ":" : "", word.length, word.text, number);
    else if (word.length)
        print(parser, "%s%.*s", kind ? "::" : "", word.length, word.text);
}

static void path(struct parser *parser, char tag, production *inner)
{
    if (tag == 'M' || tag == 'X') {
        /* Where the impl block stands is no part of the name. */
        optional_number(parser, 's');
        parser->silenced++;
        nested(parser, "", inner, "");
        parser->silenced--;
    }
    if (tag == 'C') {
        last_name(parser, '\0');
    } else if (tag == 'N') {
        char kind = next(parser);
        nested(parser, "", inner, "");
        last_name(parser, kind);
    } else if (tag == 'M') {
        nested(parser, "<", type, ">");
    } else if (tag == 'X' || tag == 'Y') {
        nested(parser, "<", type, " as ");
        nested(parser, "", type, ">");
    } else if (tag == 'I') {
        nested(parser, "", inner, inner == value_path ? "::<" : "<");
        list(parser, generic_argument, ", ");
        print(parser, ">");
    } else if (tag == 'B') {
        earlier(parser, inner);
    } else {
        parser->failed = true;
    }
}

static void value_path(struct parser *parser)
{
    path(parser, next(parser), value_path);
}

static void constant(struct parser *parser)
{
    char tag = next(parser);
    if (tag == 'B') {
        earlier(parser, constant);
    } else if (tag == 'p') {
        print(parser, "_");
    } else {
        const char *sign = accept(parser, 'n') ? "-" : "";
        uint64_t value = strtoull(parser->at, NULL, 16);
        while (!parser->failed && !accept(parser, '_'))
            parser->failed |= !isxdigit((unsigned char)next(parser));
        if (tag == 'b')
            print(parser, "%s", value ? "true" : "false");
        else
            print(parser, "%s%" PRIu64, sign, value);
    }
}

static void function_type(struct parser *parser)
{
    optional_number(parser, 'G');
    if (accept(parser, 'U'))
        print(parser, "unsafe ");
    if (accept(parser, 'K')) {
        struct word abi = accept(parser, 'C') ? (struct word){"C", 1} : identifier(parser);
        print(parser, "extern \"%.*s\" ", abi.length, abi.text);
    }
    print(parser, "fn(");
    list(parser, type, ", ");
    print(parser, ")");
    if (!accept(parser, 'u'))
        nested(parser, " -> ", type, "");
}

static void dynamic_trait(struct parser *parser)
{
    nested(parser, "", type, "");
    while (accept(parser, 'p')) {
        struct word name = identifier(parser);
        print(parser, "<%.*s", name.length, name.text);
        nested(parser, " = ", type, ">");
    }
}

static void type(struct parser *parser)
{
    static const char *const basic[] = {"i8",   "bool",  "char",  "f64", "str", "f32", NULL,
                                        "u8",   "isize", "usize", NULL,  "i32", "u32", "i128",
                                        "u128", "_",     NULL,    NULL,  "i16", "u16", "()",
                                        "...",  NULL,    "i64",   "u64", "!"};
    char tag = next(parser);
    if (tag >= 'a' && tag <= 'z' && basic[tag - 'a']) {
        print(parser, "%s", basic[tag - 'a']);
    } else if (tag == 'R' || tag == 'Q') {
        optional_number(parser, 'L');
        nested(parser, tag == 'R' ? "&" : "&mut ", type, "");
    } else if (tag == 'P' || tag == 'O') {
        nested(parser, tag == 'P' ? "*const " : "*mut ", type, "");
    } else if (tag == 'S') {
        nested(parser, "[", type, "]");
    } else if (tag == 'A') {
        nested(parser, "[", type, "; ");
        nested(parser, "", constant, "]");
    } else if (tag == 'T') {
        print(parser, "(");
        int count = list(parser, type, ", ");
        print(parser, "%s)", count == 1 ? "," : "");
    } else if (tag == 'F') {
        function_type(parser);
    } else if (tag == 'D') {
        optional_number(parser, 'G');
        print(parser, "dyn ");
        list(parser, dynamic_trait, " + ");
        optional_number(parser, 'L');
    } else {
        path(parser, tag, type);
    }
}

char *demangle_rust(const char *symbol)
{
    bool is_legacy = starts_with(symbol, "_ZN");
    if (!is_legacy && !starts_with(symbol, "_R"))
        return NULL;
    symbol += strlen(is_legacy ? "_ZN" : "_R");
    char *name = NULL;
    size_t size;
    struct parser parser = {.symbol = symbol, .at = symbol, .out = open_memstream(&name, &size)};
    if (!parser.out)
        return NULL;
    (is_legacy ? legacy_path : value_path)(&parser);
    if (fclose(parser.out) == 0 && !parser.failed)
        return name;
    free(name);
    return NULL;
}
