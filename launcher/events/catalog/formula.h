/* PAPI's formulas for derived presets. */
#pragma once

#include <stdbool.h>

/* Finds the factor of each of `count` terms, given PAPI's `derived` and `postfix` texts. False if
 * the formula is not a weighted sum of its terms. */
bool formula_factors(const char *derived, const char *postfix, unsigned count, double *factors);
