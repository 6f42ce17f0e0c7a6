#include "reports/model/wait_states.h"

#include "reports/model/model.h"

void wait_states_free(struct wait_states *states)
{
    if (!states)
        return;
    model_free(states->names);
    void *blocks[] = {states->names,       states->places.items,   states->charges.items,
                      states->ranks.items, states->clock_accuracy, states->damaged_ranks.items};
    TABLE_EACH (block, blocks)
        free(*block);
    free(states);
}
