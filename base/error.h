/* The one error type. A function that can fail for a reason that a user must hear returns one, or
 * NULL for success. It is passed up and printed once. Thin wrappers of system calls return false
 * and set errno instead, as does the sampler, which may not allocate. */
#pragma once

#include <stdbool.h>

/* One allocation, so free() and AUTO_FREE release it. */
struct error {
    int number;     /* the errno that caused it, or 0 */
    char message[]; /* names the cause and the next step; no capital and no full stop */
};

#define MAKES_ERROR __attribute__((format(printf, 1, 2), returns_nonnull, warn_unused_result))

MAKES_ERROR struct error *error_new(const char *format, ...);
/* Keeps errno as the number. Write %m where its text belongs. */
MAKES_ERROR struct error *error_from_errno(const char *format, ...);
/* Puts "CONTEXT: " before the message. Takes `inner` over, and gives NULL for NULL. */
struct error *error_within(const char *context, struct error *inner);
/* Frees it, and says whether there was one: for a failure that needs no explaining. */
bool error_discard(struct error *error);
