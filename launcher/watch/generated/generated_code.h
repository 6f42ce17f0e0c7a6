/* Names the generated code of all the rank's processes: see shm/generated_code.h. For a program
 * that has none, each of these reads one word. */
#pragma once

#include "launcher/job/segment.h"

enum generated_visit {
    VISIT_ON_NEWS, /* only the processes whose samplers have asked */
    VISIT_IN_ROUND,
    VISIT_TO_SAVE, /* names all that can be named, whatever that costs */
    VISIT_AT_END,
};

/* Before any of the others. */
void generated_code_start(const struct segment *segment);

void generated_code_visit(enum generated_visit reason);
/* For a walk of the recorder's own, before its stack enters the tree. */
void generated_code_catch_up(uint32_t module);

/* For the key of a generated frame, that of its named frame or of MARKER_GENERATED_CODE. */
uint64_t generated_code_frame(uint64_t key);

/* Why a map file was not used, or not all of it; or NULL. */
const char *generated_code_map_problem(void);
