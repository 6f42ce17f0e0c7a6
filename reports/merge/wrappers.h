/* A thin wrapper, such as PetscMallocA or Foam::reduce, only passes a call on, so a call site in it
 * says nothing. A function is taken for one if
 * - it reaches a group's counted calls from only a few places,
 * - next to no computing is sampled in or under it, and
 * - more functions call it than it has such places, or a thin wrapper does.
 * No filter changes the verdict, so a site has the same name in every report of a run. */
#pragma once

#include "reports/model/model.h"

/* For each of the catalog's functions, a bit for each group of -g that it is a thin wrapper of. The
 * caller frees the result. */
uint8_t *wrappers_find(const struct model *model);

static inline bool is_wrapper(const uint8_t *wrappers, uint32_t function, enum call_group group)
{
    return wrappers[function] >> group & 1;
}

/* Of each call's rows by site, keeps the innermost that is outside the wrappers. */
void wrappers_look_through(struct model *model, const uint8_t *wrappers);
