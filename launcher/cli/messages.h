/* All that prun says. It writes only to stderr, and as a rule from one rank only. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum { EXIT_REFUSED = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

void messages_set_speaker(bool is_speaker);
bool messages_is_speaker(void);
/* While strict, a warning is a refusal. That must end before the program starts. */
void messages_set_policy(bool quiet, bool strict);

PRINTF_LIKE(1) void say(const char *format, ...);
/* Said once, and recorded in the experiment. Any thread may warn. */
PRINTF_LIKE(1) void warn(const char *format, ...);
/* Only recorded, for what the user cannot mend and the report must say. */
void note_for_report(const char *text);
/* For a rank whose own profile cannot be written: said by any rank, also under -q. */
PRINTF_LIKE(1) void warn_from_any_rank(const char *format, ...);
/* The same but not recorded, for what no longer holds once there is a record to read. */
PRINTF_LIKE(1) void warn_unrecorded(const char *format, ...);

PRINTF_LIKE(1) _Noreturn void refuse(const char *format, ...);
/* Said by any rank, since the cause may lie on its host alone. */
PRINTF_LIKE(2) _Noreturn void fail(int status, const char *format, ...);

/* A new array of the warnings so far. */
json_t *messages_warnings(void);
