/* What is done only for a reader at a terminal: colour, lines that fit, and progress. */
#pragma once

#include <stdio.h>

enum style { STYLE_PLAIN, STYLE_STRONG, STYLE_FAINT, STYLE_BAD, STYLE_GOOD };

/* Call once, with the stream that text will go to. */
void terminal_detect(FILE *out);

const char *styled(enum style style);
/* The columns left for a label behind `used` others; ample if the text is not for a terminal. */
size_t terminal_room(size_t used);
/* Prints it, with its middle cut out if it needs more than `room` columns. Returns those used. */
size_t print_fitted(FILE *out, const char *text, size_t room);
/* Prints `text` behind `lead`, with further lines indented alike if they have to be wrapped. */
void print_paragraph(FILE *out, const char *lead, const char *text);
__attribute__((format(printf, 2, 3))) void print_title(FILE *out, const char *format, ...);

/* A line of a report's header. */
__attribute__((format(printf, 3, 4))) void print_field(FILE *out, const char *label,
                                                       const char *format, ...);

size_t text_columns(const char *text);
/* A count with thousands separators. The caller frees it. */
char *count_text(double count);

/* Shows on stderr once the work has taken a second. Any thread may call it. */
void progress_show(const char *what, size_t done, size_t all);
void progress_clear(void);
