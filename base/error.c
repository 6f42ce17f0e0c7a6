#include "base/error.h"

#include "base/support.h"

__attribute__((format(printf, 2, 0))) static struct error *make(int number, const char *format,
                                                                va_list arguments)
{
    AUTO_FREE char *message = vformatted(format, arguments);
    size_t size = strlen(message) + 1;
    struct error *error = xmalloc(sizeof *error + size);
    error->number = number;
    memcpy(error->message, message, size);
    return error;
}

struct error *error_new(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error *error = make(0, format, arguments);
    va_end(arguments);
    return error;
}

struct error *error_from_errno(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error *error = make(errno, format, arguments);
    va_end(arguments);
    return error;
}

struct error *error_within(const char *context, struct error *inner)
{
    if (!inner)
        return NULL;
    struct error *outer = error_new("%s: %s", context, inner->message);
    outer->number = inner->number;
    free(inner);
    return outer;
}

bool error_discard(struct error *error)
{
    bool has_failed = error;
    free(error);
    return has_failed;
}
