/* A description of the model as records with fields, and of how each field combines. Merging two
 * models, and writing and reading one for the cache, all follow it: none of them names a field. */
#pragma once

#include "reports/model/model.h"

/* The lists whose records others refer to by number. Two models number them differently. */
enum model_list {
    UNNUMBERED_LIST,
    LIST_OF_EVENTS,
    LIST_OF_MODULES,
    LIST_OF_FUNCTIONS,
    LIST_OF_SITES,
    LIST_OF_LOOPS,
    LIST_OF_CONTEXTS,
    LIST_OF_REGIONS,
    LIST_OF_PATHS, /* numbered from 1, since 0 is the empty path */
    LIST_OF_FILES,
    LIST_OF_FILE_GROUPS,
    LIST_OF_THREADS,
    LIST_OF_PROGRAMS,
    LIST_OF_WORDS,
    MODEL_LISTS
};

enum field_kind {
    /* These only describe a record, which is found or made from them. */
    FIELD_NUMBER,    /* a bool, an enum or an integer, below `limit` unless that is 0 */
    FIELD_FLOAT,     /* one float or several */
    FIELD_BYTES,     /* an array of them */
    FIELD_REFERENCE, /* the number of an earlier record of `list` */
    FIELD_KEY_WORD,  /* one of the catalog's words, or NULL */
    /* These keep their first value. */
    FIELD_TEXT,          /* an owned string */
    FIELD_OPTIONAL_TEXT, /* the same, or NULL */
    FIELD_WORD,          /* one of the catalog's words */
    FIELD_OPTIONAL_WORD, /* the same, or NULL */
    FIELD_JSON,          /* may be NULL */
    /* These combine. The first four may be arrays of doubles or of spreads. */
    FIELD_SUM,
    FIELD_MAX,
    FIELD_MIN,
    FIELD_SPREAD,      /* over the last FIELD_RANKS of this record or one around it */
    FIELD_EVENTS,      /* a sum for each of the overview's events */
    FIELD_COUNT,       /* a size_t to sum */
    FIELD_FLAGS,       /* a bool or bits, of which any holds */
    FIELD_COMMON_WORD, /* as catalog_common_word() gives it */
    FIELD_SERIES,      /* one epoch_series or several, with an enum metric_merge as `limit` */
    FIELD_RANK_SET,
    FIELD_RANKS, /* a rank_list */
    /* These hold records of the type `record`. */
    FIELD_RECORD, /* one or several in place */
    FIELD_LIST,   /* an ARRAY */
};

struct field {
    size_t offset;
    size_t size;
    enum field_kind kind;
    enum model_list list;
    uint64_t limit;
    const struct record_type *record;
};

/* What a record of a list is looked up by. */
struct record_search {
    struct model *model; /* that is merged into */
    void *owner;         /* the record there that has the list */
    const void *like;    /* the other model's record, with its references and words translated */
    size_t index;        /* of that record in its own list, translated by `index_list` */
};

struct record_type {
    size_t size;
    const struct field *fields;
    size_t field_count;

    /* The rest is for the records of a list. This finds or makes the one that another combines
     * with. It gives NULL if there is no room, or nothing to combine. */
    void *(*find)(const struct record_search *search);
    /* For a list that others refer to: the number of a record that find() gave. */
    enum model_list list;
    uint32_t (*number)(const struct record_search *search, const void *found);
    bool has_root;      /* every model has record 0, whose references and words mean nothing */
    bool is_by_pointer; /* the list holds a pointer to each */
    enum model_list index_list; /* record n is about that list's record n */
    size_t most;                /* records, if not 0 */
};

/* What an ARRAY is, whatever it holds. */
typedef ARRAY(char) any_array;

static inline void *list_record(const any_array *list, const struct record_type *type, size_t index)
{
    return type->is_by_pointer ? ((void **)list->items)[index] : list->items + index * type->size;
}

extern const struct record_type model_record;

/* What the fields' own limits cannot say of a model that was read. */
bool model_is_consistent(const struct model *model);
