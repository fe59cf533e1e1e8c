/* Chooses the metrics for the clocks of a dmtrace file, finds the latest time that they reach, and
 * scales times down by powers of ten until that one fits in 31 bits. */
#include "formats/dmtrace/clock_plan.h"

/* Times start at 1, and old versions of traceview take them as signed. */
#define LATEST_TIME ((uint64_t)INT32_MAX - 1)

enum { DEFAULT_MAX_DEPTH = 2000 }; /* Android Studio overflows its own stack somewhere past this */

static bool choose_metrics(struct profile *profile, const struct write_options *options,
                           struct clock_plan *plan, struct error *error)
{
    size_t cpu = profile_cpu_metric(profile);
    size_t wall = profile_wall_metric(profile);
    size_t wanted = options->clock == CLOCK_WALL ? wall : cpu;
    size_t other = options->clock == CLOCK_WALL ? cpu : wall;
    plan->cpu_metric = NO_METRIC;
    if (options->metric && options->clock != CLOCK_DEFAULT)
        return error_set(error, ERROR_USAGE,
                         "--clock and --metric both choose the clock; give one");
    if (options->metric)
        return profile_choose_metric(profile, options->metric, &plan->metric, error);
    plan->metric = wanted != NO_METRIC ? wanted : other;
    plan->metric = plan->metric != NO_METRIC ? plan->metric : 0;
    if (options->clock != CLOCK_DEFAULT && wanted == NO_METRIC)
        profile_note(profile, (struct note){.kind = NOTE_CAVEAT, .code = "clock-unavailable"},
                     "This input has no %s clock, so the file's times are its metric %s.",
                     options->clock == CLOCK_WALL ? "wall" : "CPU",
                     profile->metrics[plan->metric].name);
    if (options->clock == CLOCK_DEFAULT && cpu != NO_METRIC && wall != NO_METRIC &&
        profile->metrics[cpu].unit == profile->metrics[wall].unit) {
        plan->metric = wall;
        plan->cpu_metric = cpu;
    }
    return true;
}

bool play_clocks(const struct profile *profile, const struct clock_plan *plan,
                 call_visitor *on_event, void *context, struct error *error)
{
    size_t cpu_metric = plan->cpu_metric != NO_METRIC ? plan->cpu_metric : plan->metric;
    return playback_run(profile, &(struct playback){plan->metric, {cpu_metric}, on_event, context},
                        error);
}

struct survey {
    const struct profile *profile;
    struct clock_plan *plan;
};

static bool survey_event(void *context, const struct call_event *event)
{
    const struct survey *survey = context;
    struct clock_plan *plan = survey->plan;
    plan->event_count += node_at(survey->profile, event->node)->depth <= plan->max_depth;
    plan->length = MAX_OF(plan->length, MAX_OF(event->time, event->spent[0]));
    return true;
}

/* An emulator's threads share one counter, so no clock passes its end, and the timeline need not be
 * played twice to find the latest time. */
static bool is_on_one_processor(const struct profile *profile, const char *unit)
{
    return profile->timeline.kind == TIMELINE_EXACT && strcmp(profile->timeline.unit, unit) == 0 &&
           (strcmp(unit, UNIT_CYCLES) == 0 || strcmp(unit, UNIT_INSTRUCTIONS) == 0);
}

bool plan_clocks(struct profile *profile, const struct write_options *options,
                 struct clock_plan *plan, struct error *error)
{
    *plan = (struct clock_plan){
        .scale = 1, .max_depth = options->max_depth ? options->max_depth : DEFAULT_MAX_DEPTH};
    if (!choose_metrics(profile, options, plan, error))
        return false;
    const char *unit = profile->metrics[plan->metric].unit;
    bool is_time = strcmp(unit, UNIT_NS) == 0;
    if (is_on_one_processor(profile, unit))
        plan->length = profile_end(profile) - profile_start(profile);
    else if (!play_clocks(profile, plan, survey_event, &(struct survey){profile, plan}, error))
        return false;
    for (plan->divisor = is_time ? 1000 : 1; plan->length / plan->divisor > LATEST_TIME;
         plan->divisor *= 10)
        plan->scale *= 10;
    if (plan->scale > 1 || !is_time)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = plan->scale > 1 ? "times-scaled" : "times-are-counts",
                                   .advice = profile->timeline.kind == TIMELINE_NONE &&
                                                     strcmp(unit, UNIT_SAMPLES) == 0
                                                 ? "With --interval, samples become times."
                                                 : NULL},
                     "In the dmtrace file, one microsecond stands for %s%s.",
                     format_amount(plan->divisor, unit).text,
                     plan->scale > 1 ? ", because longer times do not fit it" : "");
    return true;
}
