/* How people are told where a loop is, and what it holds. The caller frees each text. */
#pragma once

#include "reports/model/model.h"

static inline const struct site *loop_site(const struct model *model, const struct loop_row *loop)
{
    return &model->catalog.sites.items[loop->site];
}

/* As "heat.c:12-14". Without lines it is the address that a disassembler shows, as "0x11a0". */
char *loop_place_text(const struct model *model, const struct loop_row *loop);
/* As "divisions, calls"; or empty. */
char *loop_contents_text(const struct loop_row *loop);
