#include "reports/merge/model_coding.h"

#include <math.h>

#include "reports/merge/model_fields.h"

/* One walk serves both directions, so that they cannot come apart. Each step below writes the value
 * that it is given, or stores what it reads there. Nothing is stored while writing. */
struct coder {
    struct bytes *out; /* NULL for reading */
    struct reader *in;
    struct model *model;
    size_t counts[MODEL_LISTS]; /* of the records so far */
    size_t ranks;               /* that spreads are over */
};

static void code_record(struct coder *coder, const struct record_type *type, char *record,
                        bool is_root);

static bool has_failed(const struct coder *coder)
{
    return coder->in && coder->in->failed;
}

static uint64_t code_count(struct coder *coder, uint64_t count, uint64_t limit)
{
    if (!coder->out)
        return read_below(coder->in, limit);
    bytes_put_number(coder->out, count);
    return count;
}

/* An unsigned integer of any size. With a limit of 0, it may have any value. */
static void code_number(struct coder *coder, void *number, size_t size, uint64_t limit)
{
    uint64_t value = 0;
    if (coder->out) {
        memcpy(&value, number, size);
        bytes_put_number(coder->out, value);
        return;
    }
    value = limit ? read_below(coder->in, limit) : read_number(coder->in);
    memcpy(number, &value, size);
}

/* The bytes are swapped, so that the many zeros and whole numbers are short. */
static void code_real(struct coder *coder, double *real)
{
    uint64_t bits;
    memcpy(&bits, real, sizeof bits);
    bits = __builtin_bswap64(bits);
    code_number(coder, &bits, sizeof bits, 0);
    if (coder->out)
        return;
    bits = __builtin_bswap64(bits);
    memcpy(real, &bits, sizeof bits);
    coder->in->failed |= !(fabs(*real) < 1e100);
}

static void code_float(struct coder *coder, float *real)
{
    code_number(coder, real, sizeof *real, 0);
    if (coder->in)
        coder->in->failed |= !isfinite(*real);
}

static void code_spread(struct coder *coder, struct spread *spread)
{
    code_number(coder, &spread->seen, sizeof spread->seen, coder->ranks + 1);
    if (!spread->seen)
        return;
    code_real(coder, &spread->sum);
    code_real(coder, &spread->min);
    code_real(coder, &spread->max);
    code_number(coder, &spread->min_rank, sizeof spread->min_rank, MAX_RANKS);
    code_number(coder, &spread->max_rank, sizeof spread->max_rank, MAX_RANKS);
}

static void code_series(struct coder *coder, struct epoch_series *series)
{
    struct epoch_grid *grid = &series->grid;
    code_number(coder, &grid->first, sizeof grid->first, 0);
    code_number(coder, &grid->count, sizeof grid->count, MOST_RUN_EPOCHS + 1);
    code_number(coder, &grid->shift, sizeof grid->shift, 0);
    if (coder->in)
        coder->in->failed |= !epoch_grid_is_sound(grid);
    for (uint32_t epoch = 0; epoch < grid->count; epoch++)
        code_real(coder, &series->values[epoch]);
}

static void code_bytes(struct coder *coder, void *bytes, size_t size)
{
    if (coder->out) {
        bytes_append(coder->out, bytes, size);
        return;
    }
    struct reader read = read_bytes(coder->in, size);
    if (!read.failed)
        memcpy(bytes, read.at, size);
}

static void code_text(struct coder *coder, enum field_kind kind, void **text)
{
    bool is_optional = kind != FIELD_TEXT && kind != FIELD_WORD;
    if (is_optional && !code_count(coder, *text != NULL, 2))
        return;
    if (coder->out) {
        AUTO_FREE char *json = kind == FIELD_JSON ? json_dumps(*text, JSON_COMPACT) : NULL;
        bytes_put_text(coder->out, kind == FIELD_JSON ? json : *text);
        return;
    }
    AUTO_FREE char *read = read_text(coder->in);
    *text = kind == FIELD_JSON ? (void *)json_loads(read, 0, NULL)
            : kind == FIELD_TEXT || kind == FIELD_OPTIONAL_TEXT
                ? xstrdup(read)
                : (void *)catalog_word(&coder->model->catalog, read);
}

/* Every item takes a byte at least, so that a few bytes cannot claim many. */
static size_t code_length(struct coder *coder, size_t length)
{
    return code_count(coder, length, coder->in ? coder->in->end - coder->in->at : 0);
}

/* As its distance from `least`, which it is not below. */
static void code_rank(struct coder *coder, unsigned *rank, unsigned least)
{
    unsigned step = code_count(coder, *rank - least, MAX_RANKS - least);
    if (coder->in)
        *rank = least + step;
}

static void code_rank_set(struct coder *coder, rank_set *set)
{
    for (size_t i = 0, count = code_length(coder, set->count); i < count; i++) {
        if (coder->in)
            ARRAY_ADD(*set)->stride = 1;
        code_rank(coder, &set->items[i].first, 0);
        code_rank(coder, &set->items[i].last, set->items[i].first);
    }
}

static void code_ranks(struct coder *coder, rank_list *ranks)
{
    coder->ranks = code_length(coder, ranks->count);
    for (size_t i = 0; i < coder->ranks; i++) {
        if (coder->in)
            *ARRAY_ADD(*ranks) = 0;
        code_rank(coder, &ranks->items[i], i ? ranks->items[i - 1] : 0);
    }
}

static void add_record(any_array *list, const struct record_type *type)
{
    list->items = array_make_room(list->items, list->count, &list->capacity,
                                  type->is_by_pointer ? sizeof(void *) : type->size);
    if (type->is_by_pointer)
        ((void **)list->items)[list->count] = xcalloc(1, type->size);
    list->count++;
}

static void code_list(struct coder *coder, const struct record_type *type, any_array *list)
{
    size_t count = code_length(coder, list->count);
    if (coder->in)
        coder->in->failed |= (type->most && count > type->most) ||
                             (type->index_list && count > coder->counts[type->index_list]);
    for (size_t i = 0; i < count && !has_failed(coder); i++) {
        /* A new model has its roots already. */
        if (i == list->count)
            add_record(list, type);
        code_record(coder, type, list_record(list, type, i), !i && type->has_root);
        coder->counts[type->list]++;
    }
}

static void code_field(struct coder *coder, const struct field *field, void *value)
{
    switch (field->kind) {
    case FIELD_NUMBER:
    case FIELD_COUNT:
        code_number(coder, value, field->size, field->limit);
        break;
    case FIELD_FLAGS:
        code_number(coder, value, field->size, field->size == sizeof(bool) ? 2 : 0);
        break;
    case FIELD_REFERENCE:
        if (coder->in)
            coder->in->failed |= !coder->counts[field->list];
        code_number(coder, value, field->size, coder->counts[field->list]);
        break;
    case FIELD_FLOAT:
        for (size_t i = 0; i < field->size / sizeof(float); i++)
            code_float(coder, (float *)value + i);
        break;
    case FIELD_KEY_WORD:
    case FIELD_TEXT:
    case FIELD_OPTIONAL_TEXT:
    case FIELD_WORD:
    case FIELD_OPTIONAL_WORD:
    case FIELD_JSON:
        code_text(coder, field->kind, value);
        break;
    case FIELD_COMMON_WORD:
        code_text(coder, FIELD_OPTIONAL_WORD, value);
        break;
    case FIELD_SUM:
    case FIELD_MAX:
    case FIELD_MIN:
        for (size_t i = 0; i < field->size / sizeof(double); i++)
            code_real(coder, (double *)value + i);
        break;
    case FIELD_EVENTS:
        for (size_t i = 0; i < coder->counts[LIST_OF_EVENTS]; i++)
            code_real(coder, (double *)value + i);
        break;
    case FIELD_SPREAD:
        for (size_t i = 0; i < field->size / sizeof(struct spread); i++)
            code_spread(coder, (struct spread *)value + i);
        break;
    case FIELD_BYTES:
        code_bytes(coder, value, field->size);
        break;
    case FIELD_SERIES:
        for (size_t i = 0; i < field->size / sizeof(struct epoch_series); i++)
            code_series(coder, (struct epoch_series *)value + i);
        break;
    case FIELD_RANK_SET:
        code_rank_set(coder, value);
        break;
    case FIELD_RANKS:
        code_ranks(coder, value);
        break;
    case FIELD_RECORD:
        for (size_t at = 0; at < field->size; at += field->record->size)
            code_record(coder, field->record, (char *)value + at, false);
        break;
    case FIELD_LIST:
        code_list(coder, field->record, value);
        break;
    }
}

static void code_record(struct coder *coder, const struct record_type *type, char *record,
                        bool is_root)
{
    size_t ranks = coder->ranks;
    for (const struct field *field = type->fields; field < type->fields + type->field_count;
         field++)
        if (!is_root || (field->kind != FIELD_REFERENCE && field->kind != FIELD_WORD))
            code_field(coder, field, record + field->offset);
    coder->ranks = ranks;
}

void model_encode(const struct model *model, struct bytes *out)
{
    code_record(&(struct coder){.out = out}, &model_record, (char *)model, false);
}

bool model_decode(struct reader *in, struct model *model)
{
    struct coder coder = {.in = in, .model = model, .counts[LIST_OF_PATHS] = 1};
    code_record(&coder, &model_record, (char *)model, false);
    return !in->failed && model_is_consistent(model);
}

static uint64_t fingerprint_of(const struct record_type *type)
{
    uint64_t hash = type->size;
    for (const struct field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        const uint64_t facts[] = {field->offset, field->size, field->kind, field->list,
                                  field->record ? fingerprint_of(field->record) : 0};
        TABLE_EACH (fact, facts)
            hash = hash_text(hash + *fact, NULL);
    }
    return hash;
}

uint64_t model_encoding_fingerprint(void)
{
    return fingerprint_of(&model_record);
}
