#include "reports/compare/statistics.h"

#include <math.h>
#include <sys/param.h>

/* What identical runs are taken to differ by on a quiet machine, until repeated runs say more. The
 * assumption weighs as much as this many of them. */
static const double USUAL_SPREAD = 0.015, LEAST_SPREAD_SECONDS = 0.002, ASSUMED_RUNS = 3;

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

struct change change_of(const struct change_inputs *inputs)
{
    double means[2], variance = inputs->disturbance * inputs->disturbance, welch = 0;
    for (int side = 0; side < 2; side++) {
        const struct measurement *time = &inputs->sides[side];
        double runs = (double)inputs->runs[side], mean = means[side] = time->sum / runs;
        double factor = side ? 1 : inputs->base_factor;
        double assumed = pow(USUAL_SPREAD * mean, 2) + pow(LEAST_SPREAD_SECONDS, 2);
        double expected =
            time->sampling_variance / runs + assumed * ASSUMED_RUNS / (ASSUMED_RUNS + runs - 1);
        double observed = runs > 1 ? (time->squares - runs * mean * mean) / (runs - 1) : 0;
        double of_mean = factor * factor * MAX(expected, observed) / runs;
        variance += of_mean;
        welch += observed > expected ? of_mean * of_mean / (runs - 1 + ASSUMED_RUNS) : 0;
    }
    double seconds = means[1] - inputs->base_factor * means[0], deviation = sqrt(variance);
    double margin =
        deviation * student_quantile(inputs->false_alarm_rate, welch / (variance * variance));
    return (struct change){means[0],  means[1],         seconds,
                           deviation, seconds - margin, seconds + margin};
}
