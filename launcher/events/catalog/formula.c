#include "launcher/events/catalog/formula.h"

#include <math.h>

#include "base/support.h"

enum { DEEPEST_STACK = 32 };

/* Term i is `scale` if bit i of `terms` is set, else 0. NAN for a malformed formula. */
static double evaluate(const char *postfix, unsigned terms, double scale)
{
    double stack[DEEPEST_STACK];
    int depth = 0;
    AUTO_FREE char *copy = xstrdup(postfix);
    for (char *rest = copy; rest;) {
        char *token = strsep(&rest, "|"), *end;
        if (!*token)
            continue;
        if (strchr("+-*/", *token) && depth >= 2) {
            double right = stack[--depth], *left = &stack[depth - 1];
            *left = *token == '+'   ? *left + right
                    : *token == '-' ? *left - right
                    : *token == '*' ? *left * right
                                    : *left / right;
            continue;
        }
        double number = strtod(token + (*token == 'N'), &end);
        if (*end || depth == DEEPEST_STACK)
            return NAN;
        stack[depth++] = *token == 'N' ? scale * (terms >> ((unsigned)number & 31) & 1) : number;
    }
    return depth == 1 ? stack[0] : NAN;
}

bool formula_factors(const char *derived, const char *postfix, unsigned count, double *factors)
{
    static const struct {
        const char *derived;
        double later_terms;
    } simple[] = {{"NOT_DERIVED", 0}, {"DERIVED_CMPD", 0}, {"DERIVED_ADD", 1}, {"DERIVED_SUB", -1}};
    TABLE_EACH (kind, simple)
        if (strcmp(kind->derived, derived) == 0) {
            for (unsigned i = 0; i < count; i++)
                factors[i] = i ? kind->later_terms : 1;
            return true;
        }
    double sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += factors[i] = evaluate(postfix, 1U << i, 1);
    return fabs(evaluate(postfix, ~0U, 3) - 3 * sum) < 1e-9;
}
