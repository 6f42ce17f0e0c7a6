/* What functions are called in views. No two get the same label, and each is as short as that
 * allows: the name without arguments, then with them, then with its file or its library. */
#pragma once

#include "reports/model/catalog.h"

enum label_style {
    LABELS_SHORT, /* for tables */
    LABELS_WHOLE, /* the whole name, for formats that know a function by nothing else */
};

/* One label for each of the catalog's functions; free them with word_list_free(). Only those for
 * which `is_shown` holds are kept apart. With NULL, all are. */
word_list function_labels(const struct catalog *catalog, const bool *is_shown,
                          enum label_style style);
