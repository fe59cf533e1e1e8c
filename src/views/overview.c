/* Builds two tables for the summary of a profile: the weight of each process, summed over its
 * threads, and the weight of the unnamed code in each module. */
#include "views/overview.h"

#include "aggregate/costs.h"

struct process {
    thread_id first_thread;
    uint64_t thread_count, self, lost;
};

typedef ARRAY(struct process) process_list;

static bool gather_processes(const struct profile *profile, const uint64_t *sums,
                             process_list *processes)
{
    struct interner keys = {0};
    bool ok = true;
    for (thread_id id = 1; ok && id < profile->threads.count; id++) {
        const struct thread *thread = thread_at(profile, id);
        if (sums[id] == 0 && thread->lost_samples == 0)
            continue;
        const uint64_t key[] = {(uint64_t)thread->pid, (uintptr_t)thread->process,
                                thread->recording};
        uint32_t number = interner_add(&keys, INTERNER_KEY(key));
        ok = number != 0 && ARRAY_EXTEND(processes, number);
        if (ok) {
            struct process *process = &processes->items[number - 1];
            process->first_thread = process->thread_count++ ? process->first_thread : id;
            process->self += sums[id];
            process->lost += thread->lost_samples;
        }
    }
    interner_free(&keys);
    return ok;
}

void tabulate_processes(const struct profile *profile, struct table *table)
{
    static const struct column columns[PROCESS_COLUMNS] = {
        [PROCESS_PID] = {.key = "pid", .type = COLUMN_ID},
        [PROCESS_NAME] = {.key = "process"},
        [PROCESS_THREADS] = {.key = "threads", .type = COLUMN_COUNT},
        [PROCESS_SELF] = {.key = "self", .type = COLUMN_WEIGHT},
        [PROCESS_LOST] = {.key = "lost", .type = COLUMN_COUNT},
    };
    process_list processes = {0};
    uint64_t *sums = sum_threads(profile, profile_find_metric(profile, table->metric.name));
    if (!sums || !gather_processes(profile, sums, &processes))
        error_no_memory(&table->failure);
    table_add_columns(table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < processes.count; i++) {
        const struct process *process = &processes.items[i];
        const struct thread *thread = thread_at(profile, process->first_thread);
        table_add_row(table,
                      (struct cell[]){task_id_cell(thread->pid), text_cell(thread->process),
                                      number_cell(process->thread_count),
                                      number_cell(process->self), number_cell(process->lost)});
    }
    table_sort(table, PROCESS_LOST);
    table_sort(table, PROCESS_SELF);
    ARRAY_FREE(&processes);
    free(sums);
}

static struct cost *tally_unnamed(const struct profile *profile, size_t metric)
{
    uint32_t *groups = calloc(profile->names.frames.count, sizeof *groups);
    if (!groups)
        return NULL;
    bool has_any = false;
    for (frame_id id = 1; id < profile->names.frames.count; id++) {
        const struct function *function = function_at(profile, frame_at(profile, id)->function);
        groups[id] = function->is_unnamed ? function->module : 0;
        has_any |= function->is_unnamed;
    }
    size_t count = profile->names.modules.count;
    struct cost *costs =
        has_any ? sum_frames(profile, metric, groups, count) : calloc(count, sizeof *costs);
    free(groups);
    return costs;
}

void tabulate_unnamed_modules(const struct profile *profile, struct table *table)
{
    static const struct column columns[] = {
        [UNNAMED_MODULE] = {.key = "module"},
        [UNNAMED_BUILD_ID] = {.key = "build_id"},
        [UNNAMED_DIAGNOSIS] = {.key = "diagnosis"},
        [UNNAMED_SELF] = {.key = "self", .type = COLUMN_WEIGHT},
        [UNNAMED_TOTAL] = {.key = "total", .type = COLUMN_WEIGHT},
    };
    struct cost *costs = tally_unnamed(profile, profile_find_metric(profile, table->metric.name));
    if (!costs)
        error_no_memory(&table->failure);
    table_add_columns(table, columns, COUNT_OF(columns));
    for (module_id id = 1; costs && id < profile->names.modules.count; id++) {
        const struct module *module = module_at(profile, id);
        if (costs[id].total > 0)
            table_add_row(table,
                          (struct cell[]){text_cell(module->path), text_cell(module->build_id),
                                          text_cell(module->diagnosis), number_cell(costs[id].self),
                                          number_cell(costs[id].total)});
    }
    table_sort_by(table, (const size_t[]){UNNAMED_TOTAL, UNNAMED_SELF}, 2);
    free(costs);
}
