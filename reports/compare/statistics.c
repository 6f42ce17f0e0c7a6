#include "reports/compare/statistics.h"

#include <math.h>
#include <sys/param.h>

/* What identical runs are taken to differ by on a quiet machine, until repeated runs say more. The
 * assumption weighs as much as this many of them. */
static const double USUAL_SPREAD = 0.015, ASSUMED_RUNS = 3;
/* What they differ by however small the amount is. Memory is touched and mapped in many pages. */
static const double LEAST_SPREADS[MEASURE_UNITS] = {
    [MEASURED_IN_SECONDS] = 0.002, [MEASURED_IN_COUNTS] = 1, [MEASURED_IN_BYTES] = 128 << 10};

/* A saved report has 13 digits, and a mean over runs is rounded too. */
static const double ROUNDING = 1e-12;

void measurement_add(struct measurement *measurement, double amount, double sample_weight)
{
    measurement->sum += amount;
    measurement->squares += amount * amount;
    measurement->sampling_variance += fabs(amount) * sample_weight;
}

static double normal_quantile(double tail)
{
    double low = 0, high = 10;
    for (int step = 0; step < 40; step++) {
        double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) / 2 > tail ? &low : &high) = middle;
    }
    return low;
}

/* The Cornish-Fisher series, in 1 over the degrees of freedom. */
static double student_quantile(double tail, double inverse_freedom)
{
    double z = normal_quantile(tail), z2 = z * z, x = inverse_freedom;
    return z * (1 + x * (z2 + 1) / 4 + x * x * ((5 * z2 + 16) * z2 + 3) / 96 +
                x * x * x * (((3 * z2 + 19) * z2 + 17) * z2 - 15) / 384);
}

/* Between one side's runs; 0 for a single one. */
static double observed_variance(const struct measurement *measurement, double runs)
{
    double excess = measurement->squares - measurement->sum * measurement->sum / runs;
    return runs > 1 && excess > ROUNDING * measurement->squares ? excess / (runs - 1) : 0;
}

static double expected_variance(const struct quantity *quantity,
                                const struct measurement *measurement, double runs)
{
    if (quantity->is_exact)
        return 0;
    double assumed =
        pow(USUAL_SPREAD * measurement->sum / runs, 2) + pow(LEAST_SPREADS[quantity->unit], 2);
    return measurement->sampling_variance / runs +
           assumed * ASSUMED_RUNS / (ASSUMED_RUNS + runs - 1);
}

struct change change_of(const struct change_inputs *inputs)
{
    double means[2], variance = inputs->disturbance * inputs->disturbance, welch = 0;
    double assumed_runs = inputs->quantity.is_exact ? 0 : ASSUMED_RUNS;
    for (int side = 0; side < 2; side++) {
        const struct measurement *measurement = &inputs->sides[side];
        double runs = (double)inputs->runs[side], factor = side ? 1 : inputs->base_factor;
        double expected = expected_variance(&inputs->quantity, measurement, runs);
        double observed = observed_variance(measurement, runs);
        double of_mean = factor * factor * MAX(expected, observed) / runs;
        means[side] = measurement->sum / runs;
        variance += of_mean;
        welch += observed > expected ? of_mean * of_mean / (runs - 1 + assumed_runs) : 0;
    }
    variance += pow(inputs->window_mismatch * means[1], 2);
    double difference = means[1] - inputs->base_factor * means[0], deviation = sqrt(variance);
    if (fabs(difference) <= ROUNDING * fabs(means[1]))
        difference = 0;
    double margin = variance > 0 ? deviation * student_quantile(inputs->false_alarm_rate,
                                                                welch / (variance * variance))
                                 : 0;
    return (struct change){means[0],           means[1], difference, deviation, difference - margin,
                           difference + margin};
}

double change_percent(const struct change *change)
{
    return change->base > 1e-9 ? 100 * change->difference / change->base : NAN;
}
