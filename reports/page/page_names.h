/* The functions and source files that the page's data names by number. */
#pragma once

#include "reports/model/model.h"
#include "reports/render/json_writer.h"

struct source_line {
    uint32_t file;
    uint32_t number;
};

/* Set `model`, and leave the rest zero. */
struct page_names {
    const struct model *model;
    ARRAY(uint32_t) functions;
    struct map function_numbers;
    struct word_table files;
    ARRAY(struct source_line) hot_lines;
};

/* NO_FUNCTION gets a number too. */
uint32_t page_function_number(struct page_names *names, uint32_t function);
uint32_t page_file_number(struct page_names *names, const char *path);
/* Has the page hold its text, with the lines and the loops around it. */
void page_want_line(struct page_names *names, const struct site *site);

/* Writes the members `functions` and `files`, and frees the names. */
void write_page_names(struct json_writer *writer, struct page_names *names);
