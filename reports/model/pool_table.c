#include "reports/model/pool_table.h"

#include <ctype.h>
#include <math.h>

static uint64_t hash_of(struct pool_key key)
{
    return hash_text(hash_text(0, key.process ? key.process : "") + 1,
                     key.thread ? key.thread : "");
}

struct pool *pool_table_row(struct pool_table *table, struct pool_key key)
{
    if (table->rows.count >= MOST_POOLS && !map_get(&table->numbers, key.kind, hash_of(key)))
        key = (struct pool_key){.kind = POOL_REST};
    uint32_t *number = map_at(&table->numbers, key.kind, hash_of(key));
    return ARRAY_NUMBERED(table->rows, number, key, .idlest = INFINITY);
}

const char *pool_pattern_of(struct catalog *catalog, const char *name)
{
    if (!name)
        return NULL;
    /* Python adds the target, as in "Thread-7 (solve_2d)". */
    const char *target = strstr(name, " (");
    size_t end = target ? (size_t)(target - name) : strlen(name);
    while (end && !isdigit((unsigned char)name[end - 1]))
        end--;
    size_t start = end;
    while (start && isdigit((unsigned char)name[start - 1]))
        start--;
    AUTO_FREE char *pattern = end ? formatted("%.*s*%s", (int)start, name, name + end) : NULL;
    return catalog_word(catalog, pattern ? pattern : name);
}

void pool_table_free(struct pool_table *table)
{
    free(table->rows.items);
    map_free(&table->numbers);
}
