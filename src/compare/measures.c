/* Lists the measures under the names that budgets and `diff` use, and gives the unit of each. */
#include "compare/measures.h"

#include "base/text.h"

static const struct measure measures[] = {
    {MEASURE_TOTAL, MEASURES_COST, 0},
    {"startup.ttid", MEASURES_INITIAL_DISPLAY, 0},
    {"startup.ttfd", MEASURES_FULL_DISPLAY, 0},
    {"frame.janky", MEASURES_JANKY_FRAMES, 0},
    {"frame.duration.p50", MEASURES_FRAME_DURATION, 50},
    {"frame.duration.p90", MEASURES_FRAME_DURATION, 90},
    {"frame.duration.p95", MEASURES_FRAME_DURATION, 95},
    {"frame.duration.p99", MEASURES_FRAME_DURATION, 99},
    {"frame.overrun.p50", MEASURES_FRAME_OVERRUN, 50},
    {"frame.overrun.p90", MEASURES_FRAME_OVERRUN, 90},
    {"frame.overrun.p95", MEASURES_FRAME_OVERRUN, 95},
    {"frame.overrun.p99", MEASURES_FRAME_OVERRUN, 99},
};

const struct measure *measure_at(size_t index)
{
    return index < COUNT_OF(measures) ? &measures[index] : NULL;
}

const struct measure *measure_find(const char *name, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        if (strcmp(measures[i].name, name) == 0)
            return &measures[i];
    struct text known = {0};
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        text_printf(&known, "%s%s", i ? ", " : "", measures[i].name);
    error_record(error, ERROR_USAGE, "'%s' is not a measure; the measures are: %s", name,
                 text_string(&known));
    text_free(&known);
    return NULL;
}

struct metric measure_metric(const struct measure *measure, const struct run_group *run_group)
{
    if (!measure_is_of_app(measure))
        return run_group->metric;
    return (struct metric){measure->name,
                           measure->kind == MEASURES_JANKY_FRAMES ? UNIT_FRAMES : UNIT_NS,
                           ACCURACY_EXACT};
}
