/* Stores generated code by address and time, and parses the text of a perf map. A file that starts
 * with jitdump's magic number is passed to jitdump_read(). */
#include "symbols/java/jit_map.h"

#include <inttypes.h>

#include "base/binary_search.h"
#include "base/lines.h"
#include "base/path.h"

const char *jit_map_keep(struct jit_map *map, struct span string)
{
    uint32_t number = interner_add(&map->strings, string);
    return number ? interner_get(&map->strings, number).data : NULL;
}

bool jit_map_add(struct jit_map *map, struct jit_code code, uint64_t size, uint64_t time)
{
    return code.name && ARRAY_PUSH(&map->codes, code) &&
           timed_range_map_add(&map->history, (struct timed_range){code.start, size, time,
                                                                   (uint32_t)map->codes.count});
}

const struct jit_line *jit_line_at(const struct jit_map *map, const struct jit_code *code,
                                   uint64_t address)
{
    if (code->line_count == 0)
        return NULL;
    return last_at_or_before(&map->lines.items[code->first_line], code->line_count,
                             sizeof *map->lines.items, address - code->start);
}

int64_t pid_of_perf_map(const char *path)
{
    struct span name = span_of(path_base_name(path));
    uint64_t pid;
    bool has_pid = span_take_prefix(&name, "perf-") &&
                   span_to_decimal(span_take_field(&name, '.'), &pid) && pid <= INT32_MAX;
    return has_pid ? (int64_t)pid : -1;
}

/* Each line is "START SIZE NAME", with the numbers in hex. */
static bool read_perf_map(struct jit_map *map, struct input *input, struct error *error)
{
    struct lines lines = {.input = input};
    uint64_t bad_count = 0, first_bad = 0;
    map->pid = pid_of_perf_map(input->name);
    for (struct span line; lines_next(&lines, &line);) {
        struct jit_code code = {0};
        uint64_t size;
        if (span_trim(line).size == 0)
            continue;
        if (span_to_hex(span_take_word(&line), &code.start) &&
            span_to_hex(span_take_word(&line), &size) && span_trim(line).size > 0) {
            code.name = jit_map_keep(map, span_trim(line));
            if (!jit_map_add(map, code, size, 0))
                return error_no_memory(error);
        } else if (bad_count++ == 0) {
            first_bad = lines.number;
        }
    }
    if (bad_count > 0)
        error_record(&map->damage, ERROR_INPUT,
                     "%" PRIu64 " of its lines, from line %" PRIu64
                     " on, are not 'START SIZE NAME'",
                     bad_count, first_bad);
    return bad_count == 0 || map->codes.count > 0 ||
           error_set(error, ERROR_INPUT,
                     "this is neither a jitdump file nor a perf map, whose lines read like "
                     "'7f3a10 1c0 name'");
}

bool jit_map_read(struct jit_map *map, struct input *input, struct error *error)
{
    *map = (struct jit_map){.path = input->name};
    struct error cause = {0};
    if (is_jitdump(input_peek(input, sizeof(uint32_t))))
        jitdump_read(map, input, &cause);
    else
        read_perf_map(map, input, &cause);
    if (*input->damage)
        error_record(&map->damage, ERROR_INPUT, "%s", input->damage);
    return error_forward(error, &input->failure) && error_forward(error, &cause) &&
           (timed_range_map_seal(&map->history) || error_no_memory(error));
}

void jit_map_free(struct jit_map *map)
{
    ARRAY_FREE(&map->codes);
    ARRAY_FREE(&map->lines);
    timed_range_map_free(&map->history);
    interner_free(&map->strings);
}
