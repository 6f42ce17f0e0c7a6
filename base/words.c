#include "base/words.h"

void word_list_free(word_list *words)
{
    ARRAY_EACH (word, *words)
        free(*word);
    free(words->items);
}

uint32_t word_table_add(struct word_table *table, const char *word)
{
    if (!table->numbers)
        table->numbers = json_object();
    const json_t *known = json_object_get(table->numbers, word);
    if (known)
        return json_integer_value(known);
    json_object_set_new_nocheck(table->numbers, word, json_integer((json_int_t)table->words.count));
    *ARRAY_ADD(table->words) = xstrdup(word);
    return table->words.count - 1;
}

bool word_table_has(const struct word_table *table, const char *word)
{
    return json_object_get(table->numbers, word);
}

void word_table_free(struct word_table *table)
{
    word_list_free(&table->words);
    json_decref(table->numbers);
}

uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9) + 1;
}
