/* Reads an app's startup times and frame statistics from the runs of each side. The sides are
 * compared by the test in verdict.h, starting from a usual spread for each measure, since a few
 * runs show their own spread poorly. */
#include "compare/app_measures.h"

#include <math.h>
#include <stdio.h>

#include "compare/losses.h"

/* How much a measure usually varies from run to run, as a fraction. Twenty cold starts of one app
 * on an emulator varied by 5 to 8%. A percentile varies more, the fewer frames it is taken from. */
#define STARTUP_SPREAD 0.06
#define PERCENTILE_SPREAD 0.08
#define SINGLE_FRAME_SPREAD 0.6
#define JANKY_SPREAD 0.15
/* The chance that a measure of unchanged code is called slower or faster, in any benchmark. */
#define MEASURE_RISK 0.03

struct reading {
    const struct measure *measure;
    const struct run_group *run_group;
    const struct run *run;
    struct app_values *values;
    struct process_frames pooled; /* of the whole side */
};

static bool is_wanted(const struct reading *reading, const struct app_place *place)
{
    const struct task_filter *tasks = &reading->run_group->tasks;
    const struct android_app *app = &reading->run->record.app;
    if (tasks->processes.count == 0 &&
        !(place->name == app->name && (*app->name || place->thread == app->main_thread)))
        return false;
    /* A process's name may be cut short, or another than its package's. */
    struct thread thread = reading->run->threads.items[place->thread];
    bool is_chosen = task_is_chosen(tasks, &thread);
    thread.process = place->name;
    return is_chosen || task_is_chosen(tasks, &thread);
}

static void take_loss(const struct reading *reading, const char *code)
{
    if (code && !reading->run_group->tolerance.allows_any) {
        reading->values->lossy = reading->run;
        reading->values->loss_code = code;
    }
}

/* Of several startups in a recording, Macrobenchmark reports the first. */
static bool read_startups(const struct reading *reading)
{
    const struct app_record *record = &reading->run->record;
    const struct app_place *previous = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < record->startups.count; i++) {
        const struct recorded_startup *startup = &record->startups.items[i];
        const struct app_place *place = &startup->place;
        if (!is_wanted(reading, place) ||
            (previous && previous->recording == place->recording && place->pooled_count == 1))
            continue;
        previous = place;
        const struct recorded_display *display =
            reading->measure->kind == MEASURES_FULL_DISPLAY ? &startup->full : &startup->initial;
        take_loss(reading, display->loss_code);
        ok = !display->is_known || ARRAY_PUSH(&reading->values->by_recording, (int64_t)display->ns);
    }
    return ok;
}

static const ns_list *times_of(const struct measure *measure, const struct process_frames *frames)
{
    return measure->kind == MEASURES_FRAME_OVERRUN ? &frames->overruns : &frames->durations;
}

static bool add_recording(struct reading *reading, struct process_frames *frames,
                          uint64_t pooled_count)
{
    const ns_list *times = times_of(reading->measure, frames);
    ns_list *values = &reading->values->by_recording;
    if (reading->measure->kind == MEASURES_JANKY_FRAMES)
        return frames->timeline_count == 0 ||
               ARRAY_PUSH(values,
                          (int64_t)((frames->janky_count + pooled_count / 2) / pooled_count));
    process_frames_sort(frames);
    return times->count == 0 ||
           (ARRAY_PUSH(values, ns_percentile(times, reading->measure->percent)) &&
            process_frames_add(&reading->pooled, frames));
}

/* An app that was restarted has several processes in a recording. */
static bool read_frames(struct reading *reading)
{
    const struct app_record *record = &reading->run->record;
    struct map is_read = {0}; /* by recording */
    bool ok = true;
    for (size_t first = 0; ok && first < record->processes.count; first++) {
        const struct app_place *place = &record->processes.items[first].place;
        if (!is_wanted(reading, place) || map_get(&is_read, place->recording))
            continue;
        struct process_frames sum = {0};
        for (size_t i = first; ok && i < record->processes.count; i++) {
            const struct recorded_frames *process = &record->processes.items[i];
            if (process->place.recording != place->recording ||
                !is_wanted(reading, &process->place))
                continue;
            take_loss(reading, process->loss_code);
            ok = process_frames_add(&sum, &process->frames);
        }
        ok = ok && map_put(&is_read, place->recording, 1) &&
             add_recording(reading, &sum, place->pooled_count);
        process_frames_free(&sum);
    }
    map_free(&is_read);
    return ok;
}

bool app_values_read(struct app_values *values, const struct measure *measure,
                     const struct run_group *run_group, enum side side)
{
    *values = (struct app_values){0};
    struct reading reading = {measure, run_group, .values = values};
    bool ok = true;
    for (size_t i = 0; ok && i < run_group->members.count; i++) {
        size_t count = values->by_recording.count;
        reading.run = run_group->members.items[i];
        if (reading.run->side != side)
            continue;
        ok = measure_is_of_startup(measure) ? read_startups(&reading) : read_frames(&reading);
        if (values->by_recording.count == count && !values->lacking)
            values->lacking = reading.run;
    }
    ns_list_sort(&values->by_recording);
    process_frames_sort(&reading.pooled);
    values->frame_count = times_of(measure, &reading.pooled)->count;
    if (ok && values->by_recording.count > 0)
        values->value = measure->percent
                            ? ns_percentile(times_of(measure, &reading.pooled), measure->percent)
                            : ns_percentile(&values->by_recording, 50);
    process_frames_free(&reading.pooled);
    return ok;
}

bool app_values_are_doubtful(const struct app_values *values, const struct run_group *run_group,
                             enum side side)
{
    return values->lossy || side_lacks_input(run_group, side);
}

void append_app_loss(const struct app_values *values, enum side side, struct text *out)
{
    if (values->lossy)
        text_printf(out, "%s lost data while it was measured (%s)", values->lossy->path,
                    values->loss_code);
    else
        text_printf(out, "a %s input could not be read", side == SIDE_BASE ? "base" : "new");
}

static double usual_spread(const struct measure *measure, const struct app_values *values)
{
    if (measure->percent == 0)
        return measure_is_of_startup(measure) ? STARTUP_SPREAD : JANKY_SPREAD;
    double frames = INFINITY; /* in a recording */
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        frames = fmin(frames,
                      (double)values[side].frame_count / (double)values[side].by_recording.count);
    return hypot(PERCENTILE_SPREAD, SINGLE_FRAME_SPREAD / sqrt(frames));
}

/* The offset that makes every overrun positive, and of the size of a frame's time. */
static uint64_t find_shift(const struct measure *measure, const struct app_values *values)
{
    int64_t least = 0;
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        least = MIN_OF(least, MIN_OF(values[side].value, values[side].by_recording.items[0]));
    return measure->kind == MEASURES_FRAME_OVERRUN ? FRAME_PERIOD_NS - (uint64_t)least : 0;
}

bool compare_app_values(const struct app_values values[SIDE_COUNT], const struct measure *measure,
                        const struct run_group *run_group, double threshold, struct change *change)
{
    static const double whole_risk = 1;
    uint64_t shift = find_shift(measure, values);
    uint64_t typical[SIDE_COUNT];
    ARRAY(uint64_t) shifted = {0};
    struct measurements all = {.function_count = 1,
                               .self_sums = &whole_risk,
                               .is_time = measure->kind != MEASURES_JANKY_FRAMES,
                               .threshold = threshold,
                               .benchmark_count = runs_count_compared(run_group->runs),
                               .usual_spread = usual_spread(measure, values),
                               .risk = MEASURE_RISK,
                               .typical = typical};
    bool ok = true;
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++) {
        const ns_list *each = &values[side].by_recording;
        for (size_t i = 0; ok && i < each->count; i++)
            ok = ARRAY_PUSH(&shifted, (uint64_t)each->items[i] + shift);
        typical[side] = (uint64_t)values[side].value + shift;
        all.run_counts[side] = each->count;
        /* Janky frames come by chance, as samples do. */
        all.sample_weights[side] = !all.is_time;
        all.missing[side] = app_values_are_doubtful(&values[side], run_group, side) ? INFINITY : 0;
    }
    /* A loss can only hide janky frames, but it can move a time either way. */
    if (all.is_time || side_lacks_input(run_group, SIDE_BASE))
        all.missing[SIDE_BASE] = all.missing[SIDE_NEW] =
            all.missing[SIDE_BASE] + all.missing[SIDE_NEW];
    all.values = shifted.items;
    if (ok)
        judge_changes(&all, change);
    ARRAY_FREE(&shifted);
    return ok;
}

struct formatted format_signed(int64_t amount, const char *unit)
{
    struct formatted size = format_amount(amount < 0 ? -(uint64_t)amount : (uint64_t)amount, unit);
    struct formatted whole;
    snprintf(whole.text, sizeof whole.text, "%s%.62s", amount < 0 ? "-" : "", size.text);
    return whole;
}
