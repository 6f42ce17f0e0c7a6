#include "launcher/accounting/program_globals.h"

#include <inttypes.h>

#include "base/support.h"
#include "base/table.h"
#include "base/text.h"

static char *value_text(const struct shm_global *global)
{
    switch (atomic_load(&global->type)) {
    case GLOBAL_INT:
        return formatted("%" PRId64, global->integer);
    case GLOBAL_UNSIGNED:
        return formatted("%" PRIu64, (uint64_t)global->integer);
    case GLOBAL_REAL:
        return formatted("%.15g", global->real);
    case GLOBAL_TEXT:
        return formatted("%.*s", LONGEST_GLOBAL_TEXT, global->text);
    default:
        return NULL;
    }
}

void program_globals_add(const struct shm_regions *regions, json_t *meta)
{
    TABLE_EACH (global, regions->globals) {
        if (!global->key)
            return;
        AUTO_FREE char *name = formatted("%.*s", LONGEST_GLOBAL_NAME, global->name);
        AUTO_FREE char *value = value_text(global);
        json_auto_t *key = text_to_json(name);
        if (value && !json_object_get(meta, json_string_value(key)))
            json_object_set_new(meta, json_string_value(key), text_to_json(value));
    }
}
