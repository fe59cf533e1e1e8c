/* What was kept and lost in each interval of time, so that a gap can be seen. */
#include "views/view.h"

enum { DEFAULT_MAX_ROWS = 40, MAX_ROWS = 1000000, BAR_WIDTH = 40 };

struct bucket {
    uint64_t weight, kept, lost;
    const char *loss; /* the code of a loss that reaches into it */
};

struct histogram {
    const struct profile *profile;
    size_t metric, samples_metric;
    uint64_t origin, width; /* the first bucket starts at `origin`, on the timeline's clock */
    size_t count;
    struct bucket *buckets;
};

/* 1, 2, 5, 10, 20 and so on. */
static uint64_t round_width(uint64_t length)
{
    static const uint64_t digits[] = {1, 2, 5};
    for (uint64_t power = 1;; power *= 10)
        for (size_t i = 0; i < COUNT_OF(digits); i++)
            if (length / (digits[i] * power) < DEFAULT_MAX_ROWS)
                return digits[i] * power;
}

/* The last instant to show, from the start. */
static uint64_t find_last(const struct profile *profile, const struct quantity *until)
{
    const struct recording *recording = latest_recording(profile);
    uint64_t length = profile_end(profile) - profile_start(profile);
    if (until->source && until->amount <= recording->end - recording->start)
        length -= recording->end - recording->start - until->amount;
    else if (profile->timeline.kind != TIMELINE_EXACT)
        return length; /* A sample can lie at the very end; a step that has a length cannot. */
    return length - (length > 0);
}

/* Rows beyond --since and --until would look like gaps. */
static bool choose_buckets(struct histogram *histogram, const struct view_request *request,
                           struct error *error)
{
    const struct profile *profile = histogram->profile;
    const struct quantity *asked = &request->options->bucket;
    if (profile->timeline.kind == TIMELINE_NONE)
        return error_set(
            error, ERROR_USAGE,
            "--view timeline needs an input with times in it, such as a Perfetto trace");
    bool is_time = strcmp(profile->timeline.unit, UNIT_NS) == 0;
    if (asked->source && (!*asked->unit || asked->amount == 0))
        return error_set(
            error, ERROR_USAGE, "--bucket is '%s', but must be a length with a unit, such as %s%s",
            asked->source, is_time ? "500" : "100000", is_time ? "ms" : profile->timeline.unit);
    if (!quantity_check_unit(asked, profile->timeline.unit, "--bucket", error))
        return false;
    uint64_t last = find_last(profile, &request->load->until);
    uint64_t first = MIN_OF(request->load->since.amount, last);
    histogram->width = asked->source ? asked->amount : round_width(last - first);
    first -= first % histogram->width;
    histogram->origin = profile_start(profile) + first;
    uint64_t length = last - first;
    if (length / histogram->width >= MAX_ROWS)
        return error_set(error, ERROR_USAGE, "--bucket %s would make more than %s rows",
                         asked->source, format_count(MAX_ROWS).text);
    histogram->count = (size_t)(length / histogram->width) + 1;
    return true;
}

static size_t bucket_of(const struct histogram *histogram, uint64_t time)
{
    uint64_t offset = time - MIN_OF(time, histogram->origin);
    return (size_t)MIN_OF(offset / histogram->width, histogram->count - 1);
}

/* The weight of a step is shared among the buckets that it lasts through. */
static void add_step(struct histogram *histogram, const struct step *step)
{
    const struct profile *profile = histogram->profile;
    size_t at = bucket_of(histogram, step->time);
    uint64_t weight = step->weights[histogram->metric];
    uint64_t length = profile->timeline.kind == TIMELINE_EXACT
                          ? step->weights[profile->timeline.length_metric]
                          : 0;
    if (histogram->metric == profile->calls_metric)
        histogram->buckets[at].weight += step->called;
    if (histogram->samples_metric != NO_METRIC)
        histogram->buckets[at].kept += step->weights[histogram->samples_metric];
    uint64_t given = 0;
    for (size_t last = bucket_of(histogram, step->time + length); length > 0 && at < last; at++) {
        uint64_t passed = histogram->origin + (at + 1) * histogram->width - step->time;
        uint64_t due = weight == length
                           ? passed
                           : (uint64_t)((double)passed / (double)length * (double)weight);
        due = MIN_OF(due, weight);
        histogram->buckets[at].weight += due - given;
        given = due;
    }
    histogram->buckets[at].weight += weight - given;
}

static bool fill(struct histogram *histogram, struct error *error)
{
    const struct profile *profile = histogram->profile;
    struct replay replay;
    replay_open(&replay, profile);
    for (struct step step; replay_next(&replay, &step);)
        add_step(histogram, &step);
    struct input losses;
    spool_read(&profile->timeline.losses, 0, &losses);
    for (struct loss loss; timeline_next_loss(&losses, &loss);)
        histogram->buckets[bucket_of(histogram, loss.time)].lost += loss.count;
    for (size_t i = 0; i < profile->notes.count; i++) {
        const struct note *note = &profile->notes.items[i];
        if (note->kind == NOTE_LOSS && note->has_time && note->end >= histogram->origin &&
            note->start <= histogram->origin + histogram->count * histogram->width)
            for (size_t at = bucket_of(histogram, note->start);
                 at <= bucket_of(histogram, note->end); at++)
                histogram->buckets[at].loss = note->code;
    }
    bool ok = replay_close(&replay, error) && error_forward(error, &losses.failure);
    input_close(&losses);
    return ok;
}

static uint64_t height_of(const struct histogram *histogram, const struct bucket *bucket)
{
    return histogram->samples_metric == NO_METRIC ? bucket->weight : bucket->kept + bucket->lost;
}

static const char *draw_bar(const struct histogram *histogram, const struct bucket *bucket,
                            uint64_t tallest, struct table *table)
{
    uint64_t kept =
        height_of(histogram, bucket) - (histogram->samples_metric == NO_METRIC ? 0 : bucket->lost);
    double scale = BAR_WIDTH / (double)tallest;
    size_t kept_width = MAX_OF((size_t)((double)kept * scale + 0.5), (size_t)(kept > 0));
    size_t lost_width = MAX_OF((size_t)((double)MIN_OF(bucket->lost, tallest) * scale + 0.5),
                               (size_t)(bucket->lost > 0));
    char bar[2 * BAR_WIDTH + 2] = "";
    memset(bar, '#', kept_width);
    memset(bar + kept_width, 'x', lost_width);
    return table_printf(table, "%s", bar);
}

static void add_columns(const struct histogram *histogram, struct table *table)
{
    const struct profile *profile = histogram->profile;
    const struct column columns[] = {
        {.key = "start", .type = COLUMN_INSTANT, .unit = profile->timeline.unit},
        {.key = "end",
         .type = COLUMN_INSTANT,
         .unit = profile->timeline.unit,
         .audience = FOR_PROGRAMS},
        {.key = "recording",
         .type = COLUMN_ID,
         .audience = profile->recordings.count > 1 ? FOR_ALL : FOR_PROGRAMS},
        {.key = "self",
         .type = COLUMN_AMOUNT,
         .title = table->metric.name,
         .audience = histogram->metric == histogram->samples_metric ? FOR_PROGRAMS : FOR_ALL},
        {.key = "kept", .type = COLUMN_COUNT},
        {.key = "lost", .type = COLUMN_COUNT},
        {.key = "bar",
         .audience = FOR_PEOPLE,
         .title = histogram->samples_metric == NO_METRIC ? "" : "# kept, x lost"},
        {.key = "gap"},
    };
    table->is_sequence = true;
    table_add_columns(table, columns, COUNT_OF(columns));
}

static void add_rows(const struct histogram *histogram, struct table *table)
{
    const struct profile *profile = histogram->profile;
    bool is_sampled = histogram->samples_metric != NO_METRIC;
    uint64_t tallest = 1;
    for (size_t i = 0; i < histogram->count; i++)
        tallest = MAX_OF(tallest, height_of(histogram, &histogram->buckets[i]));
    for (size_t i = 0, recording = 1; i < histogram->count; i++) {
        const struct bucket *bucket = &histogram->buckets[i];
        uint64_t start = histogram->origin - profile_start(profile) + i * histogram->width;
        while (recording < profile->recordings.count &&
               profile->recordings.items[recording].start <= profile_start(profile) + start)
            recording++;
        const struct cell row[] = {
            number_cell(start),
            number_cell(start + histogram->width),
            number_cell(recording),
            number_cell(bucket->weight),
            optional_cell(bucket->kept, is_sampled),
            optional_cell(bucket->lost, is_sampled),
            text_cell(draw_bar(histogram, bucket, tallest, table)),
            text_cell(bucket->weight == 0 ? bucket->loss : NULL),
        };
        table_add_row(table, row);
    }
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    struct histogram histogram = {.profile = request->profile,
                                  .metric = request->metric,
                                  .samples_metric =
                                      profile_find_metric(request->profile, METRIC_SAMPLES)};
    if (!choose_buckets(&histogram, request, error))
        return false;
    histogram.buckets = calloc(histogram.count, sizeof *histogram.buckets);
    bool ok = histogram.buckets ? fill(&histogram, error) : error_no_memory(error);
    if (ok) {
        add_columns(&histogram, table);
        add_rows(&histogram, table);
    }
    free(histogram.buckets);
    return ok;
}

const struct view timeline_view = {.name = "timeline",
                                   .summary = "What was kept and lost over time",
                                   .needs = NEED_TIMELINE,
                                   .is_listing = true,
                                   .build = build};
