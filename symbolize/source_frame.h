#pragma once

#include "base/support.h"

/* A function at one address. The strings are owned; a file is NULL and a line 0 where unknown. */
struct source_frame {
    char *name;
    char *file; /* where the function is defined */
    unsigned line;
    char *at_file; /* where in it the address lies, or the call that was inlined */
    unsigned at_line;
    char *aliases; /* its other names, one on each line, or NULL */
    char *callee;  /* the imported function whose call ends at the address, or NULL */
};

/* The function that was compiled, then those inlined into it, outermost first. */
typedef ARRAY(struct source_frame) source_frames;

static inline void source_frames_free(source_frames *frames)
{
    ARRAY_EACH (frame, *frames) {
        free(frame->name);
        free(frame->file);
        free(frame->at_file);
        free(frame->callee);
    }
    free(frames->items);
    *frames = (source_frames){0};
}
