/* The functions at an address. Their strings are kept once each, in a table of words that the user
 * of the frames owns, since thousands of addresses share one long name. */
#pragma once

#include "base/words.h"

/* A file is NULL and a line 0 where unknown. */
struct source_frame {
    const char *name;
    const char *file; /* where the function is defined */
    unsigned line;
    const char *at_file; /* where in it the address lies, or the call that was inlined */
    unsigned at_line;
    const char *aliases; /* its other names, one on each line, or NULL */
    const char *unit;    /* the file that was compiled, if others can have a twin of it; or NULL */
    /* The function whose call ends at the address, or NULL: an imported one's name, or
     * LOCAL_CALLEE and the address of one in the same module. */
    const char *callee;
};

#define LOCAL_CALLEE "0x"

/* The function that was compiled, then those inlined into it, outermost first. */
typedef ARRAY(struct source_frame) source_frames;

/* Frees `text`, and gives the table's copy of it; NULL for NULL or an empty one. */
static inline const char *keep_word(struct word_table *words, char *text)
{
    AUTO_FREE char *given = text;
    if (!given || !*given)
        return NULL;
    uint32_t number = word_table_add(words, given);
    return words->words.items[number];
}
