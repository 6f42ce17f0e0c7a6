#include "sampler/collector/spans.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "shm/layout.h"

/* A program that never ends its ranges must not run out of memory for our sake. */
enum { MOST_OPEN_SPANS = 1 << 16 };

struct span {
    struct span_id id;
    int64_t begin_ns;
    char name[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *open_spans;
static size_t open_count;

static int compare_ids(const void *left, const void *right)
{
    const struct span_id *a = left, *b = right;
    return a->api != b->api ? (int)a->api - (int)b->api
                            : memcmp(a->words, b->words, sizeof a->words);
}

void span_begin(struct span_id id, const char *name)
{
    struct span *span = malloc(sizeof *span + strlen(name) + 1);
    if (!span)
        return;
    *span = (struct span){id, clock_ns(CLOCK_MONOTONIC)};
    stpcpy(span->name, name);
    pthread_mutex_lock(&lock);
    struct span **entry =
        open_count < MOST_OPEN_SPANS ? tsearch(span, &open_spans, compare_ids) : NULL;
    if (entry && *entry == span)
        open_count++;
    else
        free(span);
    pthread_mutex_unlock(&lock);
}

void span_end(struct span_id id)
{
    pthread_mutex_lock(&lock);
    struct span **entry = tfind(&id, &open_spans, compare_ids), *span = entry ? *entry : NULL;
    if (span) {
        tdelete(&id, &open_spans, compare_ids);
        open_count--;
    }
    pthread_mutex_unlock(&lock);
    if (span && find_bridge()) {
        struct region_mark mark = named_mark(id.api, span->name);
        find_bridge()->span(&mark, span->begin_ns);
    }
    free(span);
}
