/* Numbers the threads and methods that occur in the call tree, and writes their lines of the key.
 * Fields are escaped and cut to what Traceview, dmtracedump and Perfetto all accept. */
#include "formats/dmtrace/key_writer.h"

#include <inttypes.h>

/* Traceview takes larger thread ids for negative, and Perfetto cuts a method's text at 2047 bytes.
 */
enum { MOST_THREADS = 32767, CLASS_BYTES = 400, NAME_BYTES = 1100, SIGNATURE_BYTES = 450 };

void dmtrace_add_field(struct text *key, struct span field, size_t limit)
{
    enum { ESCAPE_BYTES = 4 };
    size_t start = key->size;
    for (size_t i = 0; i < field.size && key->size - start + ESCAPE_BYTES <= limit; i++) {
        unsigned char byte = (unsigned char)field.data[i];
        /* dmtracedump copies a quote into its graph as it is. */
        if (byte < ' ' || byte > '~' || byte == '"' || (i == 0 && byte == '.'))
            text_printf(key, "\\x%02x", byte);
        else
            text_add_char(key, (char)byte);
    }
    if (field.size == 0)
        text_add_char(key, '?');
}

static void add_thread(struct text *key, const struct thread *thread, unsigned id)
{
    text_printf(key, "%u\t", id);
    if (*thread->process && thread->process != thread->name) {
        dmtrace_add_field(key, span_of(thread->process), CLASS_BYTES);
        text_add(key, *thread->name ? ": " : "");
    }
    if (*thread->name || !*thread->process)
        dmtrace_add_field(key, span_of(*thread->name ? thread->name : "thread"), CLASS_BYTES);
    if (thread->tid != NO_TASK_ID)
        text_printf(key, " (%" PRId64 ")", thread->tid);
    text_add_char(key, '\n');
}

static void add_method(struct text *key, const struct profile *profile,
                       const struct function *function, uint32_t id)
{
    struct span class = function_class(profile, function);
    struct span name = span_of(function->name);
    if (function->kind == FUNCTION_JAVA && class.data == name.data)
        name = span_after(name, class.size + 1);
    else if (function->kind == FUNCTION_SLICE || function->kind == FUNCTION_MARKER)
        class = span_of(function->kind == FUNCTION_SLICE ? "slice" : "event");
    text_printf(key, "0x%" PRIx32 "\t", id);
    dmtrace_add_field(key, class, CLASS_BYTES);
    text_add_char(key, '\t');
    dmtrace_add_field(key, name, NAME_BYTES);
    text_add_char(key, '\t');
    dmtrace_add_field(key, span_of(*function->signature == '(' ? function->signature : "()"),
                      SIGNATURE_BYTES);
    text_add_char(key, '\t');
    dmtrace_add_field(key, span_of(function->file), CLASS_BYTES);
    text_printf(key, "\t%" PRIu32 "\n", MIN_OF(function->line, (uint32_t)INT32_MAX));
}

static bool list_threads(const struct profile *profile, uint16_t *ids, struct text *key,
                         struct error *error)
{
    for (node_id node = 1; node < profile->tree.nodes.count; node++)
        ids[node_at(profile, node)->thread] |= node_at(profile, node)->depth > 0;
    uint16_t count = 0;
    text_add(key, "*threads\n");
    for (thread_id thread = 1; thread < profile->threads.count; thread++) {
        if (ids[thread] == 0)
            continue;
        if (count == MOST_THREADS)
            return error_set(error, ERROR_OUTPUT,
                             "a dmtrace file holds at most %d threads; choose some with --process",
                             MOST_THREADS);
        ids[thread] = ++count;
        add_thread(key, thread_at(profile, thread), count);
    }
    return count > 0 ||
           error_set(error, ERROR_INPUT,
                     "there are no stacks to write, and viewers refuse an empty dmtrace");
}

static bool list_methods(const struct profile *profile, uint64_t max_depth, uint32_t *ids,
                         struct text *key)
{
    uint32_t *by_function = calloc(profile->names.functions.count, sizeof *by_function);
    uint32_t last_id = 0;
    text_add(key, "*methods\n");
    for (node_id id = 1; by_function && id < profile->tree.nodes.count; id++) {
        const struct node *node = node_at(profile, id);
        function_id function = node_function(profile, id);
        if (node->depth == 0 || node->depth > max_depth)
            continue;
        /* The low two bits of an id are left for a record's action. */
        if (by_function[function] == 0)
            add_method(key, profile, function_at(profile, function),
                       by_function[function] = last_id += 4);
        ids[node->frame] = by_function[function];
    }
    text_add(key, "*end\n");
    bool ok = by_function && !key->failed;
    free(by_function);
    return ok;
}

bool dmtrace_write_lists(const struct profile *profile, uint64_t max_depth, struct dmtrace_ids *ids,
                         struct text *key, struct error *error)
{
    ids->threads = calloc(profile->threads.count, sizeof *ids->threads);
    ids->methods = calloc(profile->names.frames.count, sizeof *ids->methods);
    if (!ids->threads || !ids->methods)
        return error_no_memory(error);
    return list_threads(profile, ids->threads, key, error) &&
           (list_methods(profile, max_depth, ids->methods, key) || error_no_memory(error));
}

void dmtrace_ids_free(struct dmtrace_ids *ids)
{
    free(ids->threads);
    free(ids->methods);
}
