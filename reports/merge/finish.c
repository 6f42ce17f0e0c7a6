#include "reports/merge/finish.h"

#include "reports/merge/heap_stages.h"
#include "reports/merge/wrappers.h"

void model_finish(struct model *model)
{
    thread_table_find_top_functions(&model->threads);
    AUTO_FREE uint8_t *wrappers = wrappers_find(model);
    wrappers_look_through(model, wrappers);
    heap_stages_find(model, wrappers);
    TABLE_EACH (table, model->calls.by)
        ARRAY_EACH (row, table->rows)
            row->is_repeat = row->calls > 0 && row->repeated_calls == row->calls;
}
