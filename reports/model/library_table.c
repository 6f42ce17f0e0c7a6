#include "reports/model/library_table.h"

#include "base/words.h"

struct library *library_table_row(struct library_table *table, const struct library *like)
{
    uint32_t *number = map_at(&table->numbers, 0, hash_text(1, like->path));
    return ARRAY_NUMBERED(table->rows, number, .path = like->path,
                          .loaded_path = like->loaded_path);
}

const struct library *library_table_find(const struct library_table *table, const char *loaded_path)
{
    ARRAY_EACH (library, table->rows)
        if (loaded_path && strcmp(library->loaded_path, loaded_path) == 0)
            return library;
    return NULL;
}

void library_table_free(struct library_table *table)
{
    free(table->rows.items);
    map_free(&table->numbers);
}
