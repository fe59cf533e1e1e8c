/* Computes the margin of error of a sampled share from Wilson's score interval, which, unlike the
 * normal approximation, stays sound for few samples and for shares near 0 or 1. */
#include "aggregate/margin.h"

#include <math.h>

/* 95% of a normal distribution lies within this many standard deviations. */
#define DEVIATIONS 1.959964

double margin_of_share(double share, uint64_t sample_count)
{
    double p = fmin(share, 1);
    double n = (double)sample_count;
    double pull = DEVIATIONS * DEVIATIONS / n;
    double centre = (p + pull / 2) / (1 + pull);
    double half_width = DEVIATIONS * sqrt((p * (1 - p) + pull / 4) / n) / (1 + pull);
    return fabs(centre - p) + half_width;
}

bool share_has_few_samples(double share, uint64_t sample_count)
{
    return round(share * (double)sample_count) < ENOUGH_SAMPLES;
}
