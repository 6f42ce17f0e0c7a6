/* Ranks' profiles with a known answer, and models of them. A stack is written from the root, as
 * "main solve:12 allocate", where a number is the line. Its frames bring their own names, so no
 * binary is needed. */
#pragma once

#include "reports/model/model.h"

/* Its main thread is thread 0. It counted every group of -g. */
struct profile made_up_rank(void);
uint32_t made_up_stack(struct profile *profile, const char *stack);
void made_up_cell(struct profile *profile, const char *stack, uint32_t thread, uint32_t metric,
                  double weight);
/* The call gets copies of its name and of its file, which may be NULL. */
void made_up_call(struct profile *profile, const char *stack, struct profile_call call);

/* An empty one, with the built-in groups. */
struct model made_up_model(struct selection selection);
/* The ranks from `first` up to `end`, of an array of all. */
void add_made_up_ranks(struct model *model, const struct profile *ranks, unsigned first,
                       unsigned end);
/* A finished model of all, which it frees. */
struct model model_of_ranks(struct profile *ranks, unsigned count, struct selection selection);

/* The catalog's only function of that name. */
uint32_t function_named(struct model *model, const char *name);
/* One of the call tables' paths, written like a stack. The caller frees it. */
char *path_text(const struct model *model, uint32_t path);
