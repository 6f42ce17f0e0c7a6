#include "reports/model/rank_summaries.h"

bool is_startup_name(const char *function)
{
    static const char *const names[] = {
        "MPI_Init",         "MPI_Init_thread",      "MPI_Finalize",
        "MPI_Session_init", "MPI_Session_finalize", "[outside the program]"};
    TABLE_EACH (name, names)
        if (strcmp(function, *name) == 0)
            return true;
    return false;
}

bool function_is_work(const struct function *function)
{
    return !function_is_mpi(function) && !is_startup_name(function->name) &&
           strcmp(function->name, WAITING_FOR_CORE_NAME) != 0;
}

void rank_summaries_free(struct rank_summaries *summaries)
{
    free(summaries->ranks.items);
    free(summaries->rows.items);
    word_table_free(&summaries->words);
}
