/* What tables show of a stack that has Python or its interpreter in it. They leave out the
 * interpreter's own frames, nameless native code, the helpers that those call, and importlib. */
#pragma once

#include "reports/model/model.h"

/* Copies of contexts, outermost first. Their parents mean nothing. */
typedef ARRAY(struct context) context_path;

/* The frames that are left of a context that `has_python`. The caller frees the list. */
context_path python_shown_path(struct model *model, uint32_t context);
/* The same, up to the one that is charged. */
context_path python_charged_path(struct model *model, uint32_t context);
