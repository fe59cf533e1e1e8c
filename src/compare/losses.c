/* Estimates the cost that a run has lost, as its lost samples times the weight of one sample. A
 * loss that cannot be counted in that way has no upper bound. */
#include "compare/losses.h"

#include <math.h>

static bool is_tolerated(const struct loss_tolerance *tolerance, const struct sample_count *samples)
{
    return tolerance->allows_any ||
           (!samples->has_loss_of_unknown_size &&
            (samples->lost <= tolerance->samples ||
             (double)samples->lost <= tolerance->share * (double)samples_taken(samples)));
}

/* Samples that are known to be another thread's do not count. */
static uint64_t count_lost_on_chosen_threads(const struct run_group *run_group,
                                             const struct run *run)
{
    uint64_t lost = run->samples.lost;
    for (thread_id id = 1; id < run->threads.count; id++)
        if (!task_is_chosen(&run_group->tasks, &run->threads.items[id]))
            lost -= MIN_OF(lost, run->threads.items[id].lost_samples);
    return lost;
}

/* A run that measured nothing, among runs that did, would pull the median toward 0. A thread that
 * only one side has is a real change, though. */
static bool is_empty_among_others(const struct run_group *run_group, const struct run *run)
{
    for (size_t i = 0; run->emptiness != NOT_EMPTY && i < run_group->members.count; i++) {
        const struct run *other = run_group->members.items[i];
        if (other->emptiness == NOT_EMPTY &&
            (run->emptiness != EMPTY_TASKS || other->side == run->side))
            return true;
    }
    return false;
}

const char *emptiness_phrase(enum emptiness emptiness)
{
    static const char *const phrases[] = {
        [EMPTY_RECORDING] = "no stack was recorded in",
        [EMPTY_BOUNDS] = "--since and --until leave no time of",
        [EMPTY_WINDOW] = "--during, --startup, --frame or --test leaves no time of",
        [EMPTY_TASKS] = "--process and --thread choose no thread of",
    };
    return phrases[emptiness];
}

double missing_from_run(const struct run_group *run_group, const struct run *run)
{
    if (!run_group->tolerance.allows_any && is_empty_among_others(run_group, run))
        return INFINITY;
    if (is_tolerated(&run_group->tolerance, &run->samples))
        return 0;
    if (run->samples.has_loss_of_unknown_size)
        return INFINITY;
    uint64_t lost = count_lost_on_chosen_threads(run_group, run);
    double weight = run_group_sample_weight(run_group, run);
    if (lost == 0)
        return 0;
    return weight > 0 ? (double)lost * weight : INFINITY;
}

bool side_lacks_input(const struct run_group *run_group, enum side side)
{
    return run_group->runs->unreadable_counts[side] > 0 && !run_group->tolerance.allows_any;
}

/* NULL if no run of that side lacks anything. */
static const struct run *find_worst_loss(const struct run_group *run_group, enum side side)
{
    const struct run *worst = NULL;
    double most = 0;
    for (size_t i = 0; i < run_group->members.count; i++) {
        const struct run *run = run_group->members.items[i];
        double missing = run->side == side ? missing_from_run(run_group, run) : 0;
        if (missing > most) {
            most = missing;
            worst = run;
        }
    }
    return worst;
}

bool side_has_loss(const struct run_group *run_group, enum side side)
{
    return side_lacks_input(run_group, side) || find_worst_loss(run_group, side);
}

void append_loss(const struct run_group *run_group, enum side side, struct text *out)
{
    const struct run *run = find_worst_loss(run_group, side);
    if (!run)
        text_printf(out, "a %s input could not be read", side == SIDE_BASE ? "base" : "new");
    else if (run->samples.has_loss_of_unknown_size)
        text_printf(out, "%s lost an unknown amount of data (%s)", run->path, run->loss_code);
    else if (is_empty_among_others(run_group, run))
        text_printf(out, "%s %s", emptiness_phrase(run->emptiness), run->path);
    else
        text_printf(out, "%s lost %s (%.1f%%; %s)", run->path,
                    format_amount(run->samples.lost, UNIT_SAMPLES).text,
                    percent_of(run->samples.lost, samples_taken(&run->samples)), run->loss_code);
}
