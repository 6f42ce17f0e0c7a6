/* A text table in CrayPat's layout: right-aligned columns, then a label, with a bar on the left
 * for each level of nesting. */
#pragma once

#include "base/terminal.h"
#include "base/words.h"

struct grid_line {
    int level; /* 0 for the total; -1 for a heading */
    word_list cells;
    char *label;
    enum style style;
};

typedef ARRAY(struct grid_line) grid;

/* Both take the text over. */
void grid_add_line(grid *lines, int level, char *label);
void grid_add_cell(grid *lines, char *text);

/* Prints the grid, and frees it. */
void grid_print(FILE *out, grid *lines);

void grid_free(grid *lines);
