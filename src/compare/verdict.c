/* Tests each function's change with a t-test on the means of the two sides. Outliers are clamped,
 * each variance borrows from functions of similar cost, and a weighted Bonferroni correction shares
 * the risk of a false alarm among the functions. */
#include "compare/verdict.h"

#include <math.h>

/* The chance that a comparison of unchanged code flags any function at all. */
#define FALSE_ALARM_RISK 0.01
/* Even a quiet device differs from run to run by this fraction, which a few runs may not show. */
#define LEAST_SPREAD 0.02
/* Drift: the sides are recorded at different times, so all runs of one may share a bias, which more
 * runs do not remove. It is a fraction of the threshold, so that any threshold can be met. */
#define DRIFT_PER_THRESHOLD 0.25
/* How many degrees of freedom the spread of all functions lends to the estimate for one. */
#define BORROWED_FREEDOM 4.0
/* "Same" rules out, at 95%, a change of this much of the function or of the run. */
#define SAME_WITHIN_FUNCTION 0.20
#define SAME_WITHIN_RUN 0.01
/* A function whose measured change is over this fraction is never called "same" for lack of
 * evidence. */
#define SAME_AS_SEEN 0.10
#define ONE_SIDED_95 1.645

/* At each end, up to one run in RUNS_PER_OUTLIER is an outlier, if it lies OUTLIER_WIDTHS times the
 * width of the rest away from them. */
enum { RUNS_PER_OUTLIER = 5, OUTLIER_WIDTHS = 5 };
/* Functions whose costs have the same logarithm to base 4 are of like size. */
enum { SIZE_CLASSES = 34 };
/* With fewer samples in each run, a function's spread is lost in its sampling error. */
enum { SAMPLES_TO_SHOW_SPREAD = 200 };

/* What the runs of both sides say about one function. */
struct evidence {
    double means[SIDE_COUNT];
    double freedom;
    /* The function's variance beyond sampling error, relative to its size, is excess / scale. */
    double excess, scale;
    double thread_variance; /* the variance that contention is assumed to add to the difference */
};

struct judge {
    const struct measurements *measurements;
    /* Typical values of excess / scale: over all functions, and in each class of size. */
    double common_variance, class_variances[SIZE_CLASSES];
    bool has_spread;
    double self_sum, value_sum;
    size_t present_count;
};

struct noise {
    double variance, freedom;
    double drift_variance; /* the part of the variance that more runs do not reduce */
};

static int compare_values(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

uint64_t sort_for_median(uint64_t *values, size_t count)
{
    array_sort(values, count, sizeof *values, compare_values);
    uint64_t low = values[(count - 1) / 2];
    return low + (values[count / 2] - low + 1) / 2;
}

static double square(double value)
{
    return value * value;
}

static uint64_t *values_of(const struct measurements *all, size_t function, enum side side)
{
    size_t base_count = all->run_counts[SIDE_BASE];
    return all->values + function * (base_count + all->run_counts[SIDE_NEW]) +
           (side == SIDE_NEW ? base_count : 0);
}

/* The values are sorted. An outlier is clamped to OUTLIER_WIDTHS from the rest, so that one
 * disturbed run neither raises an alarm nor hides a change. */
static void add_side(struct evidence *evidence, enum side side, const uint64_t *values,
                     size_t count, double sample_weight)
{
    size_t most_outliers = count / RUNS_PER_OUTLIER;
    double low = (double)values[most_outliers];
    double high = (double)values[count - 1 - most_outliers];
    double width = fmax(high - low,
                        sqrt(sample_weight * (high + sample_weight) + square(LEAST_SPREAD * high)));
    double mean = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        double value = fmin(fmax((double)values[i], low - OUTLIER_WIDTHS * width),
                            high + OUTLIER_WIDTHS * width);
        double step = value - mean;
        mean += step / (double)(i + 1);
        squares += step * (value - mean);
    }
    double freedom = (double)count - 1;
    evidence->means[side] = mean;
    evidence->freedom += freedom;
    evidence->excess += squares - freedom * sample_weight * mean;
    evidence->scale += freedom * square(mean);
}

static struct evidence gather(const struct measurements *all, size_t function)
{
    struct evidence evidence = {0};
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        add_side(&evidence, side, values_of(all, function, side), all->run_counts[side],
                 all->sample_weights[side]);
    for (enum side side = SIDE_BASE; all->contention && side < SIDE_COUNT; side++)
        evidence.thread_variance +=
            (square(all->contention[function].most - all->contention[function].least) +
             square(ASSUMED_THREAD_SPREAD * (double)all->run_total)) /
            (double)all->run_counts[side];
    return evidence;
}

static double size_of(const struct evidence *evidence)
{
    return evidence->means[SIDE_BASE] + evidence->means[SIDE_NEW];
}

static double own_variance(const struct evidence *evidence)
{
    return evidence->scale > 0 ? evidence->excess / evidence->scale : 0;
}

static bool is_sampled(const struct measurements *all)
{
    return all->sample_weights[SIDE_BASE] + all->sample_weights[SIDE_NEW] > 0;
}

bool spread_is_assumed(const struct measurements *measurements)
{
    return measurements->is_time && !is_sampled(measurements) &&
           measurements->run_counts[SIDE_BASE] + measurements->run_counts[SIDE_NEW] == SIDE_COUNT;
}

static size_t class_of(const struct evidence *evidence)
{
    return (size_t)(log2(1 + size_of(evidence)) / 2);
}

/* A weighted mean of the logarithms of variances, each relative to LEAST_SPREAD squared. */
struct log_mean {
    double sum, weight;
};

/* The logarithm of an estimated variance is too low on average, by about 1 / freedom. */
static double variance_of(struct log_mean mean, double freedom)
{
    return square(LEAST_SPREAD) *
           exp(mean.sum / fmax(mean.weight, 1) + (freedom > 0 ? 1 / freedom : 0));
}

/* The means are geometric, so that one erratic function cannot make the others look erratic. */
static void find_typical_variances(struct judge *judge)
{
    const struct measurements *all = judge->measurements;
    double least_size =
        SAMPLES_TO_SHOW_SPREAD * (all->sample_weights[SIDE_BASE] + all->sample_weights[SIDE_NEW]);
    struct log_mean common = {0};
    struct log_mean classes[SIZE_CLASSES] = {0};
    for (size_t function = 0; function < all->function_count; function++) {
        struct evidence evidence = gather(all, function);
        double size = size_of(&evidence) >= least_size ? size_of(&evidence) : 0;
        double term = size * log(fmax(own_variance(&evidence) / square(LEAST_SPREAD), 1));
        struct log_mean *class = &classes[class_of(&evidence)];
        common = (struct log_mean){common.sum + term, common.weight + size};
        *class = (struct log_mean){class->sum + term, class->weight + size};
    }
    double freedom = (double)(all->run_counts[SIDE_BASE] + all->run_counts[SIDE_NEW] - SIDE_COUNT);
    judge->common_variance = variance_of(common, freedom);
    for (size_t i = 0; i < SIZE_CLASSES; i++)
        judge->class_variances[i] = variance_of(classes[i], freedom);
}

/* Counts are Poisson. With more runs on one side, each of the two usual estimates can be far too
 * small for a rare function, so this takes the larger. */
static double sampling_variance(const struct measurements *all, const struct evidence *evidence)
{
    double apart = 0;
    double sum = 0;
    double per_unit = 0;
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++) {
        double count = (double)all->run_counts[side];
        apart += evidence->means[side] * all->sample_weights[side] / count;
        sum += evidence->means[side] * count;
        per_unit += all->sample_weights[side] / count;
    }
    double run_count = (double)(all->run_counts[SIDE_BASE] + all->run_counts[SIDE_NEW]);
    return fmax(apart, per_unit * sum / run_count);
}

static struct noise assume_noise(const struct measurements *all, const struct evidence *evidence)
{
    struct noise noise = {.variance = ASSUMED_LUMP * (double)all->run_total * size_of(evidence),
                          .freedom = INFINITY};
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        noise.variance += square(ASSUMED_SPREAD * evidence->means[side]);
    return noise;
}

/* A moderated t-test: the usual spread counts as BORROWED_FREEDOM further runs. */
static struct noise moderate_noise(const struct measurements *all, const struct evidence *evidence)
{
    double freedom = evidence->freedom + BORROWED_FREEDOM;
    double relative = (BORROWED_FREEDOM * square(all->usual_spread) +
                       evidence->freedom * fmax(own_variance(evidence), 0)) /
                      freedom;
    double spread = 0;
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        spread += relative * square(evidence->means[side]) / (double)all->run_counts[side];
    double drift = DRIFT_PER_THRESHOLD * fmin(all->threshold, USUAL_THRESHOLD);
    struct noise noise = {.drift_variance = square(drift * evidence->means[SIDE_BASE])};
    noise.variance = sampling_variance(all, evidence) + spread + noise.drift_variance;
    noise.freedom = freedom * square(noise.variance / spread);
    return noise;
}

/* The noise in the difference between the means. Only the spread is itself an estimate, which gives
 * the degrees of freedom by Satterthwaite's rule. */
static struct noise find_noise(const struct judge *judge, const struct evidence *evidence)
{
    const struct measurements *all = judge->measurements;
    if (all->usual_spread > 0)
        return moderate_noise(all, evidence);
    if (spread_is_assumed(all))
        return assume_noise(all, evidence);
    double prior = is_sampled(all) || all->is_time
                       ? fmax(judge->common_variance, judge->class_variances[class_of(evidence)])
                       : 0;
    double relative = fmax(prior, own_variance(evidence));
    double scale = 0;
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        scale += square(evidence->means[side]) / (double)all->run_counts[side];
    double drift = prior > 0 ? DRIFT_PER_THRESHOLD * fmin(all->threshold, USUAL_THRESHOLD) : 0;
    struct noise noise = {.freedom = INFINITY,
                          .drift_variance = square(drift * evidence->means[SIDE_BASE])};
    noise.variance = sampling_variance(all, evidence) + relative * scale + noise.drift_variance +
                     evidence->thread_variance;
    if (evidence->freedom > 0 && relative > 0)
        noise.freedom = (evidence->freedom + BORROWED_FREEDOM * prior / relative) *
                        square(noise.variance / (relative * scale));
    return noise;
}

/* The normal deviate that is as unlikely as `difference` is under Student's t (Wallace, 1959). */
static double deviate(double difference, struct noise noise)
{
    double t = difference / sqrt(noise.variance);
    double v = noise.freedom;
    return isinf(v) ? t : copysign((8 * v + 1) / (8 * v + 3) * sqrt(v * log1p(t * t / v)), t);
}

/* A weighted Bonferroni correction. The weights add up to 1, and favour costly functions, so that
 * thousands of rare ones cannot drown the few that matter. */
static double allowed_risk(const struct judge *judge, size_t function, double size)
{
    const struct measurements *all = judge->measurements;
    double weight =
        (all->self_sums[function] / fmax(judge->self_sum, 1) + size / fmax(judge->value_sum, size) +
         1 / fmax((double)judge->present_count, 1)) /
        3;
    return (all->risk > 0 ? all->risk : FALSE_ALARM_RISK) * weight / (double)all->benchmark_count;
}

static enum verdict direction_of(const struct change *change)
{
    if (change->medians[SIDE_NEW] == change->medians[SIDE_BASE])
        return VERDICT_SAME;
    return change->medians[SIDE_NEW] > change->medians[SIDE_BASE] ? VERDICT_SLOWER : VERDICT_FASTER;
}

static enum verdict decide(const struct measurements *all, const struct evidence *evidence,
                           const struct change *change, struct noise noise, double risk)
{
    double base = (double)change->medians[SIDE_BASE];
    double shown = (double)change->medians[SIDE_NEW] - base;
    double difference = evidence->means[SIDE_NEW] - evidence->means[SIDE_BASE];
    double threshold = is_sampled(all) || all->is_time ? all->threshold : 0;
    if (erfc(deviate(fabs(difference), noise) / M_SQRT2) <= risk && shown * difference >= 0)
        return fabs(shown) > threshold * base ? direction_of(change) : VERDICT_SAME;
    if (fmax(fabs(shown), fabs(difference)) > fmax(SAME_AS_SEEN, threshold) * base)
        return VERDICT_INCONCLUSIVE;
    /* An assumed spread is no evidence that a cost which did not move has changed. */
    if ((spread_is_assumed(all) || all->contention || all->usual_spread > 0) &&
        fabs(shown) <= threshold * base)
        return VERDICT_SAME;
    double margin = fmax(SAME_WITHIN_FUNCTION * evidence->means[SIDE_BASE],
                         SAME_WITHIN_RUN * (double)all->run_total);
    return deviate(margin - fabs(difference), noise) >= ONE_SIDED_95 ? VERDICT_SAME
                                                                     : VERDICT_INCONCLUSIVE;
}

/* Exact counts have no noise if they do not vary between runs. Times have none if no function's
 * time varies over several runs. */
static bool is_free_of_noise(const struct judge *judge, const struct evidence *evidence)
{
    const struct measurements *all = judge->measurements;
    return !is_sampled(all) && !spread_is_assumed(all) && all->usual_spread == 0 &&
           !all->contention && (all->is_time ? !judge->has_spread : own_variance(evidence) <= 0);
}

static enum verdict find_verdict(const struct judge *judge, size_t function,
                                 const struct evidence *evidence, const struct change *change)
{
    if (size_of(evidence) == 0 || is_free_of_noise(judge, evidence))
        return direction_of(change);
    return decide(judge->measurements, evidence, change, find_noise(judge, evidence),
                  allowed_risk(judge, function, size_of(evidence)));
}

/* The verdict if all that one side lost had belonged to this function. */
static enum verdict find_verdict_with_loss(const struct judge *judge, size_t function,
                                           struct change change, enum side side)
{
    double missing = change.missing[side];
    if (missing == 0)
        return change.verdict;
    if (missing + (double)change.medians[side] >= (double)INT64_MAX)
        return side == SIDE_NEW ? VERDICT_SLOWER : VERDICT_FASTER;
    struct evidence evidence = gather(judge->measurements, function);
    evidence.means[side] += missing;
    change.medians[side] += (uint64_t)missing;
    return find_verdict(judge, function, &evidence, &change);
}

static void allow_for_losses(const struct judge *judge, size_t function, struct change *change)
{
    const struct measurements *all = judge->measurements;
    memcpy(change->missing, all->missing, sizeof change->missing);
    if (all->is_unfinished && all->is_unfinished[function]) {
        change->unfinished = (function_id)function;
        change->missing[SIDE_NEW] = INFINITY;
    }
    if (change->missing[SIDE_BASE] + change->missing[SIDE_NEW] == 0)
        return;
    enum verdict worst = find_verdict_with_loss(judge, function, *change, SIDE_NEW);
    enum verdict best = find_verdict_with_loss(judge, function, *change, SIDE_BASE);
    /* A loss in one of several runs also looks like noise, behind which a change can hide. */
    bool widens_noise = false;
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        widens_noise |= all->missing[side] > 0 && all->run_counts[side] > 1;
    /* A loss that explains all of a clear fall is larger than the noise, and too large to pass. */
    bool explains_fall = change->verdict == VERDICT_FASTER;
    change->may_hide_slowdown = change->verdict == VERDICT_SLOWER || worst == VERDICT_SLOWER ||
                                (worst == VERDICT_INCONCLUSIVE && (widens_noise || explains_fall));
    change->depends_on_loss = worst != change->verdict || best != change->verdict;
    if (change->depends_on_loss)
        change->verdict = VERDICT_INCONCLUSIVE;
}

static unsigned find_data_needed(const struct judge *judge, size_t function,
                                 const struct evidence *evidence, const struct change *change)
{
    static const unsigned factors[] = {2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000};
    struct noise noise = find_noise(judge, evidence);
    double risk = allowed_risk(judge, function, size_of(evidence));
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        struct noise less = noise;
        less.variance = noise.drift_variance + (noise.variance - noise.drift_variance) / factors[i];
        less.freedom *= factors[i];
        if (decide(judge->measurements, evidence, change, less, risk) != VERDICT_INCONCLUSIVE)
            return factors[i];
    }
    return 0;
}

static void judge_function(const struct judge *judge, size_t function, struct change *change)
{
    struct evidence evidence = gather(judge->measurements, function);
    change->verdict = find_verdict(judge, function, &evidence, change);
    allow_for_losses(judge, function, change);
    if (change->verdict == VERDICT_INCONCLUSIVE && !change->depends_on_loss)
        change->data_needed = find_data_needed(judge, function, &evidence, change);
}

void judge_changes(const struct measurements *measurements, struct change *changes)
{
    struct judge judge = {.measurements = measurements};
    for (size_t function = 0; function < measurements->function_count; function++) {
        changes[function] = (struct change){0};
        for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
            changes[function].medians[side] = sort_for_median(
                values_of(measurements, function, side), measurements->run_counts[side]);
        if (measurements->typical)
            memcpy(changes[function].medians, measurements->typical, sizeof changes->medians);
        struct evidence evidence = gather(measurements, function);
        judge.has_spread |= own_variance(&evidence) > 0;
        judge.value_sum += size_of(&evidence);
        judge.self_sum += measurements->self_sums[function];
        judge.present_count += size_of(&evidence) > 0;
    }
    find_typical_variances(&judge);
    for (size_t function = 0; function < measurements->function_count; function++)
        judge_function(&judge, function, &changes[function]);
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {[VERDICT_SLOWER] = "slower",
                                        [VERDICT_FASTER] = "faster",
                                        [VERDICT_INCONCLUSIVE] = "inconclusive",
                                        [VERDICT_SAME] = "same"};
    return names[verdict];
}
