/* Looks up addresses in JIT maps, and makes frames with the name, line and tier that they give.
 * Where an address was reused and no time tells the uses apart, the last function is taken, and a
 * note says so. */
#include "symbols/java/jit_frames.h"

#include <inttypes.h>

#include "base/path.h"
#include "model/remap.h"
#include "symbols/java/managed_code.h"

/* Without "0x", a shorter run of hex digits is likely to be a word, such as "add". */
enum { LEAST_BARE_DIGITS = 8 };

size_t find_v8_tier_sign(struct span name)
{
    static const char *const tags[] = {"JS:", "LazyCompile:", "Function:", "Script:", "Eval:"};
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        size_t at = strlen(tags[i]);
        if (span_starts_with(name, tags[i]) && name.size > at && strchr("~^+*", name.data[at]))
            return at;
    }
    return SPAN_ABSENT;
}

/* The tier of code that is not a Java method. Stubs and builtins have no tier. */
static enum tier tier_of_name(struct span name)
{
    size_t sign = find_v8_tier_sign(name);
    if (sign != SPAN_ABSENT)
        return name.data[sign] == '~' ? TIER_INTERPRETED : TIER_JIT;
    return span_is(name, "Interpreter") ? TIER_INTERPRETED : TIER_UNKNOWN;
}

static frame_id frame_for(struct profile *profile, const struct jit_map *map,
                          const struct jit_code *code, const struct jit_query *query)
{
    const struct jit_line *line = jit_line_at(map, code, query->address);
    struct function function = {
        .name = code->name, .module = query->module, .file = line ? line->file : NULL};
    struct frame frame = {.function = java_function(profile, span_of(code->name), function),
                          .file = function.file,
                          .line = line ? line->line : 0,
                          .tier = TIER_JIT};
    if (!frame.function) {
        frame.function = profile_function(profile, function);
        frame.tier = tier_of_name(span_of(code->name));
    }
    return profile_frame(profile, frame);
}

static const struct jit_code *find_code(struct jit_map *map, const struct jit_query *query)
{
    bool is_timed = map->is_timed && query->monotonic_ns != 0;
    uint32_t number = timed_range_map_at(&map->history, query->address,
                                         is_timed ? query->monotonic_ns : UINT64_MAX);
    if (number && is_timed)
        return &map->codes.items[number - 1];
    /* Code can run a moment before its record is written. */
    uint32_t first = timed_range_map_first(&map->history, query->address);
    if (!first)
        return NULL;
    const struct jit_code *code = &map->codes.items[(number ? number : first) - 1];
    map->guessed_count += code->name != map->codes.items[first - 1].name;
    return code;
}

frame_id jit_frame(jit_map_list *maps, struct profile *profile, const struct jit_query *query)
{
    for (size_t i = 0; i < maps->count; i++) {
        struct jit_map *map = &maps->items[i];
        bool is_other_process = map->pid >= 0 && query->pid >= 0 && map->pid != query->pid;
        const struct jit_code *code = is_other_process ? NULL : find_code(map, query);
        if (code) {
            map->named_count++;
            return frame_for(profile, map, code, query);
        }
    }
    return 0;
}

/* Reads "0x7f3a10", and what profilers put around it: "[unknown] 0x7f3a10", "[7f3a10ab]". */
static bool parse_bare_address(struct span name, uint64_t *address)
{
    span_take_prefix(&name, "[unknown]");
    name = span_trim(name);
    if (span_ends_with(name, "]") && span_take_prefix(&name, "["))
        name.size--;
    span_take_prefix(&name, "+");
    return (span_starts_with(name, "0x") || name.size >= LEAST_BARE_DIGITS) &&
           span_to_hex(name, address);
}

/* Whether the module is no file, so that its addresses are those of the process. */
static bool is_anonymous(const char *module_path)
{
    struct span name = span_of(path_base_name(module_path));
    return name.size == 0 || span_is(name, "anon") || span_is(name, "[unknown]") ||
           (span_starts_with(name, "perf-") && span_ends_with(name, ".map"));
}

static void name_frame(struct profile *profile, frame_id id, frame_list *out, void *maps)
{
    struct function function = *function_at(profile, frame_at(profile, id)->function);
    struct jit_query query = {NO_TASK_ID, function.address, .module = function.module};
    frame_id named = 0;
    if (function.kind == FUNCTION_NATIVE &&
        is_anonymous(module_at(profile, function.module)->path) &&
        (function.is_unnamed || parse_bare_address(span_of(function.name), &query.address)))
        named = jit_frame(maps, profile, &query);
    remap_put(profile, out, named ? named : id);
}

static void add_notes(struct profile *profile, const struct jit_map *map)
{
    if (map->damage.kind != ERROR_NONE)
        profile_note(profile, (struct note){.kind = NOTE_CAVEAT, .code = "jit-map-damaged"},
                     "Names may be missing from %s: %s.", map->path, map->damage.message);
    struct note note = {.kind = NOTE_CAVEAT,
                        .code = "jit-map-matches-nothing",
                        .advice = "Give the map that the recorded run itself wrote."};
    if (map->named_count == 0 && map->pid >= 0)
        profile_note(profile, note, "--jit-map %s, of process %" PRId64 ", names no address here.",
                     map->path, map->pid);
    else if (map->named_count == 0)
        profile_note(profile, note, "--jit-map %s names no address here.", map->path);
    if (map->guessed_count > 0)
        profile_note(
            profile,
            (struct note){.kind = NOTE_CAVEAT,
                          .code = "jit-address-reused",
                          .count = map->guessed_count,
                          .advice = "A jitdump file and samples on the monotonic clock "
                                    "(perf record -k mono) tell them apart."},
            "Some addresses held more than one function in %s. They are given to the last.",
            map->path);
}

bool symbolize_jit(struct profile *profile, jit_map_list *maps)
{
    /* The readers of timed samples have already looked up their addresses, with the pid and the
     * time. */
    if (maps->count > 0 && profile->timeline.kind == TIMELINE_NONE)
        remap_frames(profile, name_frame, maps);
    for (size_t i = 0; i < maps->count; i++) {
        add_notes(profile, &maps->items[i]);
        maps->items[i].named_count = maps->items[i].guessed_count = 0;
    }
    return !profile_failed(profile);
}
