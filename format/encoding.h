/* The encoding that an experiment's binary files share: LEB128 numbers and counted strings inside
 * a zlib stream, behind a magic word and a version. docs/format.md describes it. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

enum { FORMAT_VERSION = 2, MAGIC_SIZE = 8, MAX_PAYLOAD_BYTES = 1 << 30 };

void bytes_put_number(struct bytes *bytes, uint64_t number);
void bytes_put_signed(struct bytes *bytes, int64_t number);
/* With its size before it. */
void bytes_put_block(struct bytes *bytes, const struct bytes *block);
/* NULL is written as the empty string. */
void bytes_put_text(struct bytes *bytes, const char *text);

/* Reads borrowed bytes. A bad read sets `failed` and gives 0 or "", so check once at the end. */
struct reader {
    const unsigned char *at;
    const unsigned char *end;
    bool failed;
};

struct reader reader_of(const struct bytes *bytes);
bool reader_has_more(const struct reader *reader);
uint64_t read_number(struct reader *reader);
int64_t read_signed(struct reader *reader);
uint64_t read_below(struct reader *reader, uint64_t limit);
/* The next bytes, as a reader of their own. */
struct reader read_bytes(struct reader *reader, uint64_t size);
/* The same for bytes that have their size before them. */
struct reader read_block(struct reader *reader);
/* The caller frees the result. */
char *read_text(struct reader *reader);

#define CUT_SHORT_MESSAGE "it is cut short or corrupt"

/* Compresses the payload, behind the magic and FORMAT_VERSION. */
struct bytes bytes_seal(const char *magic, const struct bytes *payload);
/* Appends to `payload`. Takes any version up to FORMAT_VERSION. */
struct error *bytes_unseal(const char *magic, const struct bytes *file, struct bytes *payload);
/* The same, and `rest` reads what follows in the file. */
struct error *bytes_unseal_first(const char *magic, const struct bytes *file, struct bytes *payload,
                                 struct reader *rest);
bool sealed_has_magic(const struct bytes *file, const char *magic);
/* Of a file that has been unsealed. */
unsigned sealed_version(const struct bytes *file);
