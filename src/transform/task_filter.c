/* Drops the stacks, code, losses and intervals of the threads that were not chosen. For a choice
 * that matches nothing, it finds similar names by edit distance. */
#include "transform/task_filter.h"

#include <ctype.h>
#include <stdio.h>

#include "base/path.h"
#include "model/remap.h"

static bool is_listed(const string_list *list, int64_t id, const char *name, const char *alias)
{
    for (size_t i = 0; i < list->count; i++) {
        const char *wanted = list->items[i];
        uint64_t number;
        if (strcmp(wanted, name) == 0 || strcmp(wanted, alias) == 0 ||
            (id >= 0 && span_to_decimal(span_of(wanted), &number) && number == (uint64_t)id))
            return true;
    }
    return false;
}

bool task_filter_is_empty(const struct task_filter *choice)
{
    return choice->processes.count + choice->threads.count == 0;
}

bool task_is_chosen(const struct task_filter *choice, const struct thread *thread)
{
    return (choice->processes.count == 0 ||
            is_listed(&choice->processes, thread->pid, thread->process,
                      path_base_name(thread->process))) &&
           (choice->threads.count == 0 ||
            is_listed(&choice->threads, thread->tid, thread->name, thread->name));
}

bool task_filter_matches_any(const struct task_filter *choice, const struct profile *profile)
{
    for (thread_id thread = 1; thread < profile->threads.count; thread++)
        if (task_is_chosen(choice, thread_at(profile, thread)))
            return true;
    return false;
}

/* How many edits turn `part` into some stretch of `whole`, whatever the case of letters. */
static size_t distance_within(struct span part, struct span whole)
{
    size_t edits[NEAR_NAME_BYTES + 1]; /* by the length of a start of `part` */
    part = span_first(part, NEAR_NAME_BYTES);
    for (size_t i = 0; i <= part.size; i++)
        edits[i] = i;
    size_t least = part.size;
    for (size_t at = 0; at < whole.size; at++) {
        for (size_t i = 1, diagonal = 0; i <= part.size; i++) {
            bool differs =
                tolower((unsigned char)part.data[i - 1]) != tolower((unsigned char)whole.data[at]);
            size_t best = MIN_OF(diagonal + differs, MIN_OF(edits[i], edits[i - 1]) + 1);
            diagonal = edits[i];
            edits[i] = best;
        }
        least = MIN_OF(least, edits[part.size]);
    }
    return least;
}

/* The kernel cuts a thread's name to 15 bytes, so either name may be a part of the other. Among
 * names that are equally close, the one with the nearest length goes first. */
static void consider_name(struct near_names *near, const char *typed, const char *known)
{
    enum { CHARACTERS_PER_EDIT = 4, SHORTEST_CUT_NAME = 8 };
    struct span wanted = span_of(typed), name = span_of(known);
    bool is_cut = name.size < wanted.size && name.size >= SHORTEST_CUT_NAME;
    size_t edits = is_cut ? distance_within(name, wanted) : distance_within(wanted, name);
    if (name.size == 0 || name.size >= NEAR_NAME_BYTES ||
        edits * CHARACTERS_PER_EDIT > MIN_OF(wanted.size, name.size))
        return;
    struct near_name entry = {.distance = edits * NEAR_NAME_BYTES + MAX_OF(name.size, wanted.size) -
                                          MIN_OF(name.size, wanted.size)};
    snprintf(entry.text, sizeof entry.text, "%s", known);
    for (size_t i = 0; i < near->count; i++)
        if (strcmp(near->nearest[i].text, known) == 0)
            return;
    for (size_t i = 0; i < near->count; i++) {
        if (entry.distance < near->nearest[i].distance) {
            struct near_name farther = near->nearest[i];
            near->nearest[i] = entry;
            entry = farther;
        }
    }
    if (near->count < NEAR_NAME_COUNT)
        near->nearest[near->count++] = entry;
}

void task_filter_find_near(const struct task_filter *choice, const struct profile *profile,
                           struct near_names *near)
{
    const struct task_filter processes = {.processes = choice->processes};
    bool has_process = task_filter_matches_any(&processes, profile);
    const string_list *wanted = has_process ? &choice->threads : &choice->processes;
    for (thread_id id = 1; id < profile->threads.count; id++) {
        const struct thread *thread = thread_at(profile, id);
        for (size_t i = 0;
             i < wanted->count && (!has_process || task_is_chosen(&processes, thread)); i++)
            consider_name(near, wanted->items[i], has_process ? thread->name : thread->process);
    }
}

static void narrow_code(struct code *code, const bool *is_chosen)
{
    for (size_t i = 0; i < code->blocks.count; i++)
        if (!is_chosen[code->blocks.items[i].thread])
            code->blocks.items[i].frame = 0;
    for (size_t i = 0; i < code->instructions.count; i++)
        if (!is_chosen[code->instructions.items[i].thread])
            code->instructions.items[i].frame = 0;
}

static bool has_lost_samples(const struct profile *profile)
{
    for (thread_id thread = 0; thread < profile->threads.count; thread++)
        if (thread_at(profile, thread)->lost_samples > 0)
            return true;
    return false;
}

/* Threads account for the samples that notes count, but not for those that nothing counted. */
static void mark_counted_losses_elsewhere(struct profile *profile, uint64_t lost_by_others)
{
    for (size_t i = 0; i < profile->notes.count; i++) {
        struct note *note = &profile->notes.items[i];
        if (note->counts_samples && !note->is_at_least && !note->is_elsewhere && note->count > 0 &&
            note->count <= lost_by_others) {
            note->is_elsewhere = true;
            lost_by_others -= note->count;
        }
    }
}

static void narrow_losses(struct profile *profile, const bool *is_chosen)
{
    struct spool kept = {0};
    struct input losses;
    struct loss loss;
    spool_read(&profile->timeline.losses, 0, &losses);
    while (timeline_next_loss(&losses, &loss))
        if (is_chosen[loss.thread])
            spool_append(&kept, &loss, sizeof loss, &profile->failure);
    error_forward(&profile->failure, &losses.failure);
    input_close(&losses);
    spool_free(&profile->timeline.losses);
    profile->timeline.losses = kept;
    uint64_t lost_by_others = 0;
    for (thread_id thread = 1; thread < profile->threads.count; thread++) {
        if (!is_chosen[thread]) {
            lost_by_others += thread_at(profile, thread)->lost_samples;
            thread_at(profile, thread)->lost_samples = 0;
        }
    }
    if (lost_by_others > 0 && !has_lost_samples(profile))
        mark_counted_losses_elsewhere(profile, lost_by_others);
}

/* A test has no thread, and is about all of them. */
static void keep_if_chosen(struct profile *profile, struct interval interval, void *is_chosen)
{
    if (interval.thread ? ((const bool *)is_chosen)[interval.thread]
                        : interval.kind == INTERVAL_TEST)
        profile_add_interval(profile, &interval);
}

static void narrow_intervals(struct profile *profile, bool *is_chosen)
{
    for (thread_id id = 1; id < profile->threads.count; id++)
        if (!is_chosen[id])
            memset(thread_at(profile, id)->state_ns, 0, sizeof(uint64_t[STATE_COUNT]));
    intervals_rewrite(profile, keep_if_chosen, is_chosen);
}

bool task_filter_apply(const struct task_filter *choice, struct profile *profile)
{
    if (task_filter_is_empty(choice))
        return true;
    bool *is_chosen = calloc(profile->threads.count, sizeof *is_chosen);
    bool *is_dropped = calloc(profile->tree.nodes.count, sizeof *is_dropped);
    if (profile_check(profile, is_chosen && is_dropped)) {
        /* What was lost on an unknown thread may have been on a chosen one. */
        for (thread_id thread = 0; thread < profile->threads.count; thread++)
            is_chosen[thread] = thread == 0 || task_is_chosen(choice, thread_at(profile, thread));
        for (node_id node = 1; node < profile->tree.nodes.count; node++)
            is_dropped[node] = !is_chosen[node_at(profile, node)->thread];
        narrow_code(&profile->code, is_chosen);
        narrow_losses(profile, is_chosen);
        narrow_intervals(profile, is_chosen);
        remap_drop(profile, is_dropped);
    }
    free(is_chosen);
    free(is_dropped);
    return !profile_failed(profile);
}
