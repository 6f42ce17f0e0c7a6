#include "base/terminal.h"

#include <ctype.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <time.h>

#include "base/support.h"
#include "base/text.h"

enum { USUAL_WIDTH = 80, LEAST_ROOM = 12, AMPLE_ROOM = 1 << 20 };
enum { PROGRESS_DELAY_MS = 1000, PROGRESS_INTERVAL_MS = 200 };

static size_t width;
static bool has_colour;

void terminal_detect(FILE *out)
{
    struct winsize size = {0};
    if (!isatty(fileno(out)))
        return;
    ioctl(fileno(out), TIOCGWINSZ, &size);
    width = size.ws_col ? size.ws_col : USUAL_WIDTH;
    const char *refusal = getenv("NO_COLOR"), *kind = getenv("TERM");
    has_colour = !(refusal && *refusal) && !(kind && strcmp(kind, "dumb") == 0);
}

const char *styled(enum style style)
{
    static const char *const codes[] = {[STYLE_PLAIN] = "\033[0m",
                                        [STYLE_STRONG] = "\033[1m",
                                        [STYLE_FAINT] = "\033[2m",
                                        [STYLE_BAD] = "\033[1;31m",
                                        [STYLE_GOOD] = "\033[32m"};
    return has_colour ? codes[style] : "";
}

size_t terminal_room(size_t used)
{
    return !width ? AMPLE_ROOM : width > used + LEAST_ROOM ? width - used : LEAST_ROOM;
}

static bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

size_t text_columns(const char *text)
{
    size_t columns = 0;
    for (; *text; text++)
        columns += starts_character(*text);
    return columns;
}

static const char *skip_columns(const char *text, size_t columns)
{
    for (; *text && (columns || !starts_character(*text)); text++)
        columns -= starts_character(*text);
    return text;
}

size_t print_fitted(FILE *out, const char *text, size_t room)
{
    size_t columns = text_columns(text), head = (room - 1) / 2;
    if (columns <= room)
        fputs(text, out);
    else
        fprintf(out, "%.*s~%s", (int)(skip_columns(text, head) - text), text,
                skip_columns(text, columns - (room - 1 - head)));
    return MIN(columns, room);
}

void print_paragraph(FILE *out, const char *lead, const char *text)
{
    AUTO_FREE char *printable = text_printable(text);
    size_t indent = text_columns(lead), room = terminal_room(indent);
    fputs(lead, out);
    const char *rest = printable;
    for (const char *end; *(end = skip_columns(rest, room));) {
        const char *space = memrchr(rest, ' ', end - rest + 1);
        end = space && space > rest ? space : end;
        fprintf(out, "%.*s\n%*s", (int)(end - rest), rest, (int)indent, "");
        rest = end + (*end == ' ');
    }
    fprintf(out, "%s\n", rest);
}

void print_field(FILE *out, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = vformatted(format, arguments);
    va_end(arguments);
    AUTO_FREE char *lead = formatted("%-12s", label);
    print_paragraph(out, lead, text);
}

void print_title(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = vformatted(format, arguments);
    va_end(arguments);
    fprintf(out, "\n%s", styled(STYLE_STRONG));
    print_paragraph(out, "", text);
    fputs(styled(STYLE_PLAIN), out);
}

char *count_text(double count)
{
    AUTO_FREE char *digits = formatted("%.0f", count);
    char *text = xmalloc(2 * strlen(digits) + 1), *out = text;
    for (const char *at = digits; *at; at++) {
        *out++ = *at;
        if (at[1] && strlen(at + 1) % 3 == 0 && isdigit((unsigned char)*at))
            *out++ = ',';
    }
    *out = '\0';
    return text;
}

static _Atomic int64_t progress_due_ms;
static _Atomic bool progress_is_shown;

void progress_show(const char *what, size_t done, size_t all)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1000000, due = progress_due_ms;
    if (now < due ||
        !atomic_compare_exchange_strong(&progress_due_ms, &due,
                                        now + (due ? PROGRESS_INTERVAL_MS : PROGRESS_DELAY_MS)) ||
        !due || !isatty(STDERR_FILENO))
        return;
    fprintf(stderr, "\rprun-report: %zu of %zu %s\033[K", done, all, what);
    progress_is_shown = true;
}

void progress_clear(void)
{
    if (atomic_exchange(&progress_is_shown, false))
        fputs("\r\033[K", stderr);
}
