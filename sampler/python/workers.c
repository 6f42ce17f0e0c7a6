#include "sampler/python/workers.h"

#include "base/table.h"
#include "sampler/core/thread.h"

/* Parts of the command lines with which multiprocessing and loky, joblib's pool, start theirs. */
static const char *const marks[] = {
    "--multiprocessing-fork",
    "multiprocessing.forkserver import main",
    ".resource_tracker import main",
    "loky.backend.popen_loky_posix",
};

void python_mark_if_worker(void)
{
    for (char **word = process.arguments; word && *word; word++)
        TABLE_EACH (mark, marks)
            if (strstr(*word, *mark))
                thread_add_flag(SLOT_WORKER);
}
