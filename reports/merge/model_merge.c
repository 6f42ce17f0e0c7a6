#include "reports/merge/model_merge.h"

#include "reports/merge/folding.h"
#include "reports/merge/model_fields.h"
#include "reports/merge/path_folding.h"

#define NO_ROOM UINT32_MAX

struct merger {
    struct model *model;
    index_list numbers[MODEL_LISTS]; /* in the model, of each of the later one's records */
    const rank_list *ranks;          /* that spreads are over */
    size_t ranks_before;             /* how many of those are not the later model's */
};

static void merge_record(struct merger *merger, const struct record_type *type, char *to,
                         const char *from);

static uint32_t number_here(const struct merger *merger, enum model_list list, size_t number)
{
    const index_list *numbers = &merger->numbers[list];
    /* A list is described before those that refer to it. */
    if (number >= numbers->count)
        abort();
    return numbers->items[number];
}

static void translate(struct merger *merger, const struct record_type *type, char *record)
{
    for (const struct field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        uint32_t *reference = (uint32_t *)(record + field->offset);
        const char **word = (const char **)(record + field->offset);
        if (field->kind == FIELD_REFERENCE)
            *reference = number_here(merger, field->list, *reference);
        else if ((field->kind == FIELD_KEY_WORD || field->kind == FIELD_WORD) && *word)
            *word = catalog_word(&merger->model->catalog, *word);
    }
}

static void merge_list(struct merger *merger, const struct record_type *type, void *owner,
                       const any_array *list)
{
    AUTO_FREE char *like = xmalloc(type->size);
    for (size_t index = 0; index < list->count; index++) {
        memcpy(like, list_record(list, type, index), type->size);
        if (index || !type->has_root)
            translate(merger, type, like);
        struct record_search search = {
            merger->model, owner, like,
            type->index_list ? number_here(merger, type->index_list, index) : index};
        char *found = type->find(&search);
        if (type->list)
            *ARRAY_ADD(merger->numbers[type->list]) =
                found ? type->number(&search, found) : NO_ROOM;
        if (found)
            merge_record(merger, type, found, like);
    }
}

static void merge_reals(enum field_kind kind, double *to, const double *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = kind == FIELD_SUM   ? to[i] + from[i]
                : kind == FIELD_MAX ? MAX(to[i], from[i])
                                    : MIN(to[i], from[i]);
}

static void merge_events(const struct merger *merger, double *to, const double *from)
{
    ARRAY_EACH (event, merger->numbers[LIST_OF_EVENTS])
        if (*event != NO_ROOM)
            to[*event] += from[event - merger->numbers[LIST_OF_EVENTS].items];
}

static void merge_rank_set(rank_set *to, const rank_set *from)
{
    ARRAY_EACH (range, *from) {
        rank_set_append(to, range->first);
        to->items[to->count - 1].last = range->last;
    }
}

static void merge_ranks(struct merger *merger, rank_list *to, const rank_list *from)
{
    merger->ranks = to;
    merger->ranks_before = to->count;
    ARRAY_EACH (rank, *from)
        *ARRAY_ADD(*to) = *rank;
}

static void keep_first(struct merger *merger, enum field_kind kind, void **to, void *from)
{
    if (!*to && from)
        *to = kind == FIELD_JSON ? (void *)json_incref(from)
              : kind == FIELD_TEXT || kind == FIELD_OPTIONAL_TEXT
                  ? xstrdup(from)
                  : (void *)catalog_word(&merger->model->catalog, from);
}

static void merge_field(struct merger *merger, const struct field *field, char *owner,
                        const char *from_owner)
{
    void *to = owner + field->offset;
    const void *from = from_owner + field->offset;
    switch (field->kind) {
    case FIELD_NUMBER:
    case FIELD_FLOAT:
    case FIELD_BYTES:
    case FIELD_REFERENCE:
    case FIELD_KEY_WORD:
        break;
    case FIELD_TEXT:
    case FIELD_OPTIONAL_TEXT:
    case FIELD_WORD:
    case FIELD_OPTIONAL_WORD:
    case FIELD_JSON:
        keep_first(merger, field->kind, to, *(void *const *)from);
        break;
    case FIELD_SUM:
    case FIELD_MAX:
    case FIELD_MIN:
        merge_reals(field->kind, to, from, field->size / sizeof(double));
        break;
    case FIELD_SPREAD:
        for (size_t i = 0; i < field->size / sizeof(struct spread); i++)
            spread_merge((struct spread *)to + i, merger->ranks, merger->ranks_before,
                         (const struct spread *)from + i);
        break;
    case FIELD_EVENTS:
        merge_events(merger, to, from);
        break;
    case FIELD_COUNT:
        *(size_t *)to += *(const size_t *)from;
        break;
    case FIELD_FLAGS:
        for (size_t i = 0; i < field->size; i++)
            ((unsigned char *)to)[i] |= ((const unsigned char *)from)[i];
        break;
    case FIELD_COMMON_WORD:
        *(const char **)to = catalog_common_word(&merger->model->catalog, *(const char **)to,
                                                 *(const char *const *)from);
        break;
    case FIELD_SERIES:
        for (size_t i = 0; i < field->size / sizeof(struct epoch_series); i++)
            epoch_series_add((struct epoch_series *)to + i, (const struct epoch_series *)from + i,
                             field->limit);
        break;
    case FIELD_RANK_SET:
        merge_rank_set(to, from);
        break;
    case FIELD_RANKS:
        merge_ranks(merger, to, from);
        break;
    case FIELD_RECORD:
        for (size_t at = 0; at < field->size; at += field->record->size)
            merge_record(merger, field->record, (char *)to + at, (const char *)from + at);
        break;
    case FIELD_LIST:
        merge_list(merger, field->record, owner, from);
        break;
    }
}

static void merge_record(struct merger *merger, const struct record_type *type, char *to,
                         const char *from)
{
    const rank_list *ranks = merger->ranks;
    size_t ranks_before = merger->ranks_before;
    for (size_t i = 0; i < type->field_count; i++)
        merge_field(merger, &type->fields[i], to, from);
    merger->ranks = ranks;
    merger->ranks_before = ranks_before;
}

void model_merge(struct model *model, const struct model *later)
{
    struct merger merger = {.model = model};
    *ARRAY_ADD(merger.numbers[LIST_OF_PATHS]) = 0;
    merge_record(&merger, &model_record, (char *)model, (const char *)later);
    TABLE_EACH (numbers, merger.numbers)
        free(numbers->items);
    if (model->overview.ranks.count)
        regions_name_root(model);
    fold_small_paths_if_due(model);
    fold_call_paths_if_due(model);
}
