#include "compare/measures.h"

#include "base/text.h"

/* A run with no stack on the chosen threads measured nothing, which is not a cost of 0. */
static bool read_total(const struct run_group *run_group, const struct run *run, uint64_t *value)
{
    *value = run_group_weigh(run_group, run);
    return *value > 0;
}

static const struct measure measures[] = {
    {MEASURE_TOTAL, NULL, read_total},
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
    return measure->unit ? (struct metric){measure->name, measure->unit, ACCURACY_EXACT}
                         : run_group->metric;
}

const struct run *measure_find_lacking(const struct measure *measure,
                                       const struct run_group *run_group, enum side side)
{
    for (size_t i = 0; i < run_group->members.count; i++) {
        const struct run *run = run_group->members.items[i];
        uint64_t value;
        if (run->side == side && !measure->read(run_group, run, &value))
            return run;
    }
    return NULL;
}
