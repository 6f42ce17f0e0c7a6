#include "sampler/collector/handles.h"

#include <pthread.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct handle *)left)->string.text,
                  ((const struct handle *)right)->string.text);
}

struct handle *handle_of(const char *name)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *handles;
    struct handle *made = name ? malloc(sizeof *made + strlen(name) + 1) : NULL;
    if (!made)
        return NULL;
    const char *copy = memcpy(made + 1, name, strlen(name) + 1);
    *made = (struct handle){.string.text = copy, .domain = {.is_enabled = true, .name = copy}};
    pthread_mutex_lock(&lock);
    struct handle **entry = tsearch(made, &handles, compare_names), *found = entry ? *entry : NULL;
    pthread_mutex_unlock(&lock);
    if (found != made)
        free(made);
    return found;
}
