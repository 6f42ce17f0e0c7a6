/* What the frames of a stack, from the root so far, say about the Python in it. All zeros is a
 * stack without any. */
#pragma once

#include "reports/model/python_code.h"

struct python_trail {
    /* These three are the catalog's sites. */
    uint32_t innermost; /* the last Python frame */
    uint32_t line;      /* the last of the program's own outside imports, if any; else the last */
    uint32_t module;    /* the last body of a module that is being imported, without a line */
    const char *evaluator; /* the name of the module that holds the interpreter, once it is known */
    bool has_own_line;
    bool is_importing;
    bool is_native; /* the last Python frame has called code that is not the interpreter's */
};

/* `caller` is the function before it, or NULL. */
void python_trail_add_python(struct python_trail *trail, struct catalog *catalog, uint32_t site,
                             const struct function *caller);
void python_trail_add_other(struct python_trail *trail, const struct function *function);

/* Whether a function that is not Python is the interpreter's own. */
bool python_trail_is_interpreter(const struct python_trail *trail, const struct function *function);
/* Whether calls and time below the last frame, which is in `function`, are put down to its line.
 * Below Python, only the program's own code with source lines is. */
bool python_trail_ends_in_site(const struct python_trail *trail, const struct function *function);
