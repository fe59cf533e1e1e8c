/* How far a share that was found by sampling may be from the truth. */
#ifndef AGGREGATE_MARGIN_H
#define AGGREGATE_MARGIN_H

#include <stdbool.h>
#include <stdint.h>

#define PLUS_MINUS "\xC2\xB1"

/* With fewer samples, the margin is about as large as the share itself. */
enum { ENOUGH_SAMPLES = 10 };

/* Shares run from 0 to 1. The margin reaches the farther end of Wilson's 95% interval. */
double margin_of_share(double share, uint64_t sample_count);
bool share_has_few_samples(double share, uint64_t sample_count);

#endif
