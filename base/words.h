/* Lists of owned strings. */
#pragma once

#include <jansson.h>

#include "base/support.h"

typedef ARRAY(char *) word_list;

void word_list_free(word_list *words);

/* Each word once, numbered from 0. All zeros is an empty one. */
struct word_table {
    word_list words;
    json_t *numbers;
};

uint32_t word_table_add(struct word_table *table, const char *word);
bool word_table_has(const struct word_table *table, const char *word);
void word_table_free(struct word_table *table);

/* 64 bits make a collision among a million names a one in ten million chance. */
uint64_t hash_text(uint64_t hash, const char *text);

static inline const char *plural(double count)
{
    return count == 1 ? "" : "s";
}
