#include "reports/merge/finish.h"

#include "reports/merge/heap_stages.h"
#include "reports/merge/wrappers.h"

void model_finish(struct model *model)
{
    struct overview *overview = &model->overview;
    overview->threads = measures_total(&overview->measures, THREADS_SCALAR);
    overview->peak_memory = measures_total(&overview->measures, PEAK_MEMORY_NAME);
    overview->heap_peak = measures_total(&overview->measures, HEAP_PEAK_SCALAR);
    overview->lost_samples = measures_total(&overview->measures, LOST_SAMPLES_SCALAR).sum;
    overview->skipped_samples = measures_total(&overview->measures, SKIPPED_SAMPLES_SCALAR).sum;
    thread_table_find_top_functions(&model->threads);
    AUTO_FREE uint8_t *wrappers = wrappers_find(model);
    wrappers_look_through(model, wrappers);
    heap_stages_find(model, wrappers);
    TABLE_EACH (table, model->calls.by)
        ARRAY_EACH (row, table->rows)
            row->is_repeat = row->calls > 0 && row->repeated_calls == row->calls;
}
