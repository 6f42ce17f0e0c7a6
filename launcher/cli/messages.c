#include "launcher/cli/messages.h"

#include <pthread.h>
#include <stdarg.h>

#include "base/support.h"
#include "base/text.h"

static bool speaker = true, is_quiet, is_strict;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(char *) warnings;

#define FORMATTED(text, format)                           \
    va_list arguments;                                    \
    va_start(arguments, format);                          \
    AUTO_FREE char *text = vformatted(format, arguments); \
    va_end(arguments)

void messages_set_speaker(bool is_speaker)
{
    speaker = is_speaker;
}

bool messages_is_speaker(void)
{
    return speaker;
}

void messages_set_policy(bool quiet, bool strict)
{
    is_quiet = quiet;
    is_strict = strict;
}

static void print(const char *kind, const char *text)
{
    AUTO_FREE char *line = text_printable(text);
    fprintf(stderr, "prun: %s%s\n", kind, line);
}

static bool remember(const char *text)
{
    bool is_new = true;
    pthread_mutex_lock(&lock);
    ARRAY_EACH (warning, warnings)
        is_new &= strcmp(*warning, text) != 0;
    if (is_new)
        *ARRAY_ADD(warnings) = xstrdup(text);
    pthread_mutex_unlock(&lock);
    return is_new;
}

void say(const char *format, ...)
{
    FORMATTED(text, format);
    if (speaker && !is_quiet)
        print("", text);
}

void warn(const char *format, ...)
{
    FORMATTED(text, format);
    if (is_strict)
        refuse("%s (refused because of --strict)", text);
    if (remember(text) && speaker && !is_quiet)
        print("warning: ", text);
}

void note_for_report(const char *text)
{
    remember(text);
}

void warn_from_any_rank(const char *format, ...)
{
    FORMATTED(text, format);
    if (is_strict)
        fail(EXIT_REFUSED, "%s (refused because of --strict)", text);
    if (remember(text))
        print("warning: ", text);
}

void warn_unrecorded(const char *format, ...)
{
    FORMATTED(text, format);
    if (is_strict)
        fail(EXIT_REFUSED, "%s (refused because of --strict)", text);
    print("warning: ", text);
}

void refuse(const char *format, ...)
{
    FORMATTED(text, format);
    /* The first rank to fail ends the job, so the others give the speaker time to speak. */
    if (speaker)
        print("", text);
    else
        sleep(1);
    exit(EXIT_REFUSED);
}

void fail(int status, const char *format, ...)
{
    FORMATTED(text, format);
    print("", text);
    exit(status);
}

json_t *messages_warnings(void)
{
    json_t *list = json_array();
    pthread_mutex_lock(&lock);
    ARRAY_EACH (warning, warnings)
        json_array_append_new(list, text_to_json(*warning));
    pthread_mutex_unlock(&lock);
    return list;
}
