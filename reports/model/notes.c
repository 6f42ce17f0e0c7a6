#include "reports/model/notes.h"

#include "reports/model/small_paths.h"

void model_add_notes(const struct model *model, word_list *notes)
{
    if (model->has_small_paths)
        *ARRAY_ADD(*notes) = small_paths_note(model);
}
