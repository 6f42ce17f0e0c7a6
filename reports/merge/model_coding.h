/* Writes and reads a model that is not finished yet, as model_fields.c describes. */
#pragma once

#include "format/encoding.h"
#include "reports/model/model.h"

void model_encode(const struct model *model, struct bytes *out);
/* Fills a new model, which is then good only for merging into another: it cannot look anything up.
 * False if the bytes are not such a model. Free it either way. */
bool model_decode(struct reader *in, struct model *model);

/* Changes whenever the description does, and with it the encoding. */
uint64_t model_encoding_fingerprint(void);
