#include "reports/merge/finish.h"

#include "reports/merge/heap_stages.h"
#include "reports/merge/wrappers.h"
#include "reports/model/labels.h"
#include "reports/model/python_code.h"

static void name_python_for_exports(struct model *model)
{
    const struct catalog *catalog = &model->catalog;
    AUTO_FREE bool *is_python = xcalloc(catalog->functions.count, sizeof *is_python);
    ARRAY_EACH (function, catalog->functions)
        is_python[function - catalog->functions.items] = function_is_python(function);
    word_list_free(&model->export_names);
    model->export_names = function_labels(catalog, is_python, LABELS_WHOLE);
}

void model_finish(struct model *model)
{
    thread_table_find_top_functions(&model->threads);
    if (catalog_has_python(&model->catalog))
        name_python_for_exports(model);
    history_finish(&model->history);
    peer_table_finish(&model->peers);
    AUTO_FREE uint8_t *wrappers = wrappers_find(model);
    wrappers_look_through(model, wrappers);
    heap_stages_find(model, wrappers);
    TABLE_EACH (table, model->calls.by)
        ARRAY_EACH (row, table->rows)
            row->is_repeat = row->calls > 0 && row->repeated_calls == row->calls;
}
