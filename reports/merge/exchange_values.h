/* The values of an exchange. Each function writes what it is given, or reads and merges. */
#pragma once

#include "reports/model/overview.h"

/* The merged model's number for each written one. */
typedef ARRAY(uint32_t) renumbering;

struct exchange {
    bool is_writing;
    struct bytes out;
    struct reader in;
    /* The ranks that spreads are over, and how many of them the model had before. */
    const rank_list *ranks;
    size_t ranks_before;
    renumbering functions, sites, contexts, regions, words, programs;
    size_t event_count;
    size_t events[MAX_COUNTERS];
};

/* What is written, which need not exist when reading. */
#define GIVEN(x, value) ((x)->is_writing ? (value) : (__typeof__(value)){0})

/* Loops over `count` written items, or over as many as are read. */
#define EXCHANGE_EACH(x, index, count)                                                    \
    for (size_t index = 0, index##_end = exchange_number(x, GIVEN(x, count), UINT32_MAX); \
         (index) < index##_end && !(x)->in.failed; (index)++)

/* These return the value. */
uint64_t exchange_number(struct exchange *x, uint64_t number, uint64_t limit);
uint32_t exchange_index(struct exchange *x, uint32_t index, const renumbering *numbers);
double exchange_real(struct exchange *x, double value);
char *exchange_text(struct exchange *x, const char *text); /* allocated */

void exchange_sum(struct exchange *x, double *sum);
void exchange_max(struct exchange *x, double *greatest);
void exchange_flag(struct exchange *x, bool *any);
void exchange_events(struct exchange *x, double *sums);
void exchange_spread(struct exchange *x, struct spread *spread);
/* Keeps the first. */
void exchange_json(struct exchange *x, json_t **value);
void exchange_rank_set(struct exchange *x, rank_set *set);
/* Later spreads are over these. */
void exchange_ranks(struct exchange *x, rank_list *ranks);

/* In overview_exchange.c. */
void exchange_overview(struct exchange *x, struct overview *overview);
