/* Reads the trace a second time, and collects what ran in each mapping without a path. */
#include "formats/qtrace/mapping_scan.h"

struct pass {
    struct mapping_scan *scan;
    struct qtrace trace;
    struct map seen;
    uint64_t *seen_in; /* by block: the version of the space that it last ran in */
};

static const struct guest_mapping *pathless_mapping_at(const struct pass *pass, uint32_t address)
{
    const struct guest_mapping *mapping =
        space_mapping_at(pass->trace.tasks.current->space, address);
    return mapping && !*mapping->path ? mapping : NULL;
}

/* The next three functions return false when memory runs out. */
static bool add(struct pass *pass, const struct guest_mapping *mapping, uint32_t item)
{
    uint64_t key = map_pair(mapping->number, item);
    return map_get(&pass->seen, key) ||
           (map_put(&pass->seen, key, 1) &&
            ARRAY_EXTEND(&pass->scan->by_mapping, (size_t)mapping->number + 1) &&
            ARRAY_PUSH(&pass->scan->by_mapping.items[mapping->number], item));
}

static bool add_run(struct pass *pass, const struct execution_run *run)
{
    uint64_t version = pass->trace.tasks.current->space->version;
    for (size_t i = 0; i < run->count; i++) {
        uint32_t block = run->items[i].block;
        if (pass->seen_in[block] == version)
            continue;
        pass->seen_in[block] = version;
        const struct guest_mapping *mapping =
            pathless_mapping_at(pass, pass->trace.table.blocks.items[block].address);
        if (mapping && !add(pass, mapping, block))
            return false;
    }
    return true;
}

static bool add_method(struct pass *pass, const struct method_record *record)
{
    const struct guest_mapping *mapping = pathless_mapping_at(pass, record->address);
    return !mapping || record->action >= NATIVE_ENTER ||
           add(pass, mapping, record->address - mapping->original_start);
}

static void read_all(struct pass *pass, enum scan_subject subject, struct error *failure)
{
    struct qtrace *trace = &pass->trace;
    pass->seen_in = calloc(trace->table.blocks.count, sizeof *pass->seen_in);
    bool ok = pass->seen_in != NULL;
    enum trace_item item;
    while (ok && (item = trace_next(trace)) != TRACE_END) {
        if (!trace_knows(trace, PID_FILE))
            continue;
        if (item == TRACE_RUN && subject == SCAN_BLOCKS)
            ok = add_run(pass, &trace->run);
        else if (item == TRACE_METHOD && subject == SCAN_METHODS)
            ok = add_method(pass, &trace->method);
    }
    if (ok)
        trace_check(trace, failure);
    else
        error_no_memory(failure);
}

scan_result mapping_scan_find(struct mapping_scan *scan, enum scan_subject subject,
                              const char *directory, const struct guest_mapping *mapping,
                              struct error *failure)
{
    if (!scan->is_done) {
        struct pass pass = {.scan = scan};
        scan->is_done = true;
        if (trace_open(&pass.trace, directory, failure))
            read_all(&pass, subject, failure);
        trace_close(&pass.trace);
        map_free(&pass.seen);
        free(pass.seen_in);
    }
    return mapping->number < scan->by_mapping.count ? scan->by_mapping.items[mapping->number]
                                                    : (scan_result){0};
}

void mapping_scan_free(struct mapping_scan *scan)
{
    for (size_t i = 0; i < scan->by_mapping.count; i++)
        ARRAY_FREE(&scan->by_mapping.items[i]);
    ARRAY_FREE(&scan->by_mapping);
}
