/* From interned callstacks, frames and mappings to nodes of the call tree. */
#include <xxhash.h>

#include "formats/perfetto/trace.h"
#include "symbols/java/java_symbols.h"
#include "symbols/java/managed_code.h"

enum { CALLSTACK_FRAMES = 2 };
enum {
    FRAME_NAME = 2,
    FRAME_MAPPING = 3,
    FRAME_ADDRESS = 4,
    FRAME_SOURCE_PATH = 5,
    FRAME_LINE = 6,
    FRAME_KIND = 7,
};
enum { KIND_KERNEL = 2, KIND_INTERPRETED = 3, KIND_JIT = 4 };
enum {
    MAPPING_BUILD_ID = 2,
    MAPPING_START = 4,
    MAPPING_END = 5,
    MAPPING_LOAD_BIAS = 6,
    MAPPING_PATH = 7,
    MAPPING_EXACT_OFFSET = 8,
};
/* A mapping's cached `meaning` is its module plus one, with this flag if it is bytecode inside a
 * file. */
#define HOLDS_DEX (UINT32_C(1) << 31)
enum { INLINE_FRAME = 1, INLINE_FUNCTION = 1, INLINE_FILE = 2, INLINE_LINE = 3 };

/* The stack that is being put together. */
struct stack_query {
    struct perfetto_trace *trace;
    struct sequence *sequence;
    int64_t pid;
    bool depends_on_time; /* a JIT map was asked, so the answer holds for this sample only */
};

/* Id 0 is the empty string, whether or not it is defined. */
static bool find_string(const struct stack_query *query, enum interned_table table, uint64_t id,
                        struct span *string)
{
    *string = span_of("");
    return id == 0 || sequence_string(query->sequence, table, id, string);
}

static bool is_dex_container(const char *path)
{
    return !strchr(path, '!') && tier_of_module(path) == TIER_INTERPRETED;
}

static bool find_module(const struct stack_query *query, struct definition *mapping,
                        module_id *module)
{
    if (mapping->meaning == 0) {
        struct text *path = &query->trace->scratch;
        struct span bytes = definition_bytes(query->sequence, mapping);
        struct proto_message fields;
        struct span part;
        text_clear(path);
        struct numbers parts = numbers_in(bytes, MAPPING_PATH);
        for (uint64_t id; path->size <= LIMIT_NAME_BYTES && next_number(&parts, &id) &&
                          sequence_string(query->sequence, INTERNED_PATH_PARTS, id, &part);) {
            text_add_char(path, '/');
            text_append(path, part);
        }
        message_read(&fields, bytes);
        if (!find_string(query, INTERNED_BUILD_IDS, message_number(&fields, MAPPING_BUILD_ID),
                         &part))
            return false;
        struct span whole = span_after(text_span(path), span_starts_with(text_span(path), "//"));
        module_id id = mapping_module(query->trace->profile, whole, part);
        module_at(query->trace->profile, id)->load_bias =
            message_number(&fields, MAPPING_LOAD_BIAS);
        module_at(query->trace->profile, id)->has_load_bias = id != 0;
        mapping->meaning = id + 1;
        if (message_number(&fields, MAPPING_EXACT_OFFSET) != 0 &&
            is_dex_container(module_at(query->trace->profile, id)->path))
            mapping->meaning |= HOLDS_DEX;
    }
    *module = (mapping->meaning & ~HOLDS_DEX) - 1;
    return true;
}

static enum function_kind kind_of(struct span name, struct span path, enum tier tier)
{
    if (path.size == 0 && span_starts_with(name, "ERROR "))
        return FUNCTION_MARKER;
    if (span_is(path, "/kernel"))
        return FUNCTION_KERNEL;
    /* An APK holds native libraries too, and an OAT file the runtime's stubs. */
    bool is_java = name.size > 0 ? span_find(name, ".") != SPAN_ABSENT && name.data[0] != '_'
                                 : tier == TIER_INTERPRETED && !span_ends_with(path, ".apk");
    return tier != TIER_UNKNOWN && is_java ? FUNCTION_JAVA : FUNCTION_NATIVE;
}

static bool is_generated(const char *module_path)
{
    struct span path = span_of(module_path);
    return path.size <= 1 || span_starts_with(path, "/[anon") || span_starts_with(path, "/anon") ||
           span_starts_with(path, "/memfd:") || tier_of_module(module_path) == TIER_JIT;
}

static frame_id ask_jit_maps(struct stack_query *query, const struct definition *mapping,
                             module_id module, uint64_t address)
{
    struct perfetto_trace *trace = query->trace;
    struct java_symbols *java = trace->reading->symbols->java;
    if (!java_has_jit_maps(java) || !is_generated(module_at(trace->profile, module)->path))
        return 0;
    struct proto_message fields;
    message_read(&fields, definition_bytes(query->sequence, mapping));
    uint64_t start = message_number(&fields, MAPPING_START);
    bool is_absolute = address >= start && address < message_number(&fields, MAPPING_END);
    struct jit_query jit = {.pid = query->pid,
                            .address = is_absolute ? address : start + address,
                            .monotonic_ns = trace->session.time,
                            .module = module};
    if (!clocks_convert_back(&trace->session.clocks, MONOTONIC_CLOCK, &jit.monotonic_ns))
        jit.monotonic_ns = 0;
    query->depends_on_time = true;
    return java_jit_frame(java, trace->profile, &jit);
}

/* The unwinder counts the address of a dex frame from the start of its mapping, and not of the
 * file. This gives what must be added, which is 0 for native code that runs from an apk. */
static uint32_t dex_shift(const struct stack_query *query, const struct definition *mapping,
                          module_id id, struct span name)
{
    const struct module *module = module_at(query->trace->profile, id);
    bool is_dex = name.size > 0
                      ? kind_of(name, span_of(module->path), TIER_INTERPRETED) == FUNCTION_JAVA
                      : !*module->build_id;
    struct span bytes = definition_bytes(query->sequence, mapping);
    return is_dex ? (uint32_t)first_number(bytes, MAPPING_EXACT_OFFSET) : 0;
}

static frame_id make_frame(const struct stack_query *query, const struct proto_message *fields,
                           module_id module, struct span name, uint32_t shift)
{
    struct profile *profile = query->trace->profile;
    struct span path = span_of(module_at(profile, module)->path);
    struct span file;
    find_string(query, INTERNED_SOURCE_PATHS, message_number(fields, FRAME_SOURCE_PATH), &file);
    struct frame frame = {.address = message_number(fields, FRAME_ADDRESS),
                          .file = profile_string(profile, file),
                          .line = (uint32_t)message_number(fields, FRAME_LINE),
                          .tier = tier_of_module(path.data)};
    uint64_t stated = message_number(fields, FRAME_KIND);
    if (stated == KIND_INTERPRETED || stated == KIND_JIT)
        frame.tier = stated == KIND_JIT ? TIER_JIT : TIER_INTERPRETED;
    struct function function = {.name = profile_string(profile, name),
                                .module = module,
                                .kind = stated == KIND_KERNEL ? FUNCTION_KERNEL
                                                              : kind_of(name, path, frame.tier)};
    if (function.kind != FUNCTION_JAVA && (name.size > 0 || frame.tier == TIER_INTERPRETED))
        frame.tier = TIER_UNKNOWN;
    frame.function = name.size > 0
                         ? profile_function(profile, function)
                         : profile_unnamed_function(profile, module, frame.address, function.kind);
    frame.address += shift;
    frame_id id = profile_frame(profile, frame);
    if (shift != 0)
        profile_check(profile, map_put(&query->trace->appended_symbols.shifts, id, shift));
    return id;
}

static bool is_frame_of(const struct profile *profile, frame_id id, module_id module,
                        uint64_t address, struct span name)
{
    const struct frame *frame = frame_at(profile, id);
    const struct function *function = function_at(profile, frame->function);
    return id != 0 && frame->address == address && function->module == module &&
           (function->is_unnamed ? name.size == 0 : span_is(name, function->name));
}

/* After each clear the same frames are defined again, under other ids. */
static frame_id recall_frame(const struct stack_query *query, const struct proto_message *fields,
                             module_id module, struct span name, uint32_t shift)
{
    struct perfetto_trace *trace = query->trace;
    if (message_has(fields, FRAME_SOURCE_PATH) || message_has(fields, FRAME_LINE) ||
        message_has(fields, FRAME_KIND))
        return make_frame(query, fields, module, name, shift);
    uint64_t address = message_number(fields, FRAME_ADDRESS) + shift;
    uint64_t hash = XXH3_64bits(name.data, name.size) ^ address ^ map_pair(module, 0);
    frame_id frame = map_get(&trace->known_frames, hash);
    if (!is_frame_of(trace->profile, frame, module, address, name) &&
        (frame = make_frame(query, fields, module, name, shift)) != 0)
        profile_check(trace->profile, map_put(&trace->known_frames, hash, frame));
    return frame;
}

/* Returns the frame, or 0 if any part of it is not defined. */
static NOINLINE frame_id resolve_frame(struct stack_query *query, struct definition *definition)
{
    struct proto_message fields;
    struct span name;
    module_id module = 0;
    if (!message_read_whole(&fields, definition_bytes(query->sequence, definition)))
        return 0;
    uint64_t mapping_id = message_number(&fields, FRAME_MAPPING);
    struct definition *mapping = sequence_find(query->sequence, INTERNED_MAPPINGS, mapping_id);
    if (!(mapping ? find_module(query, mapping, &module) : mapping_id == 0) ||
        !find_string(query, INTERNED_FUNCTION_NAMES, message_number(&fields, FRAME_NAME), &name))
        return 0;
    frame_id frame = 0;
    if (name.size == 0)
        frame = ask_jit_maps(query, mapping, module, message_number(&fields, FRAME_ADDRESS));
    uint32_t shift =
        mapping && (mapping->meaning & HOLDS_DEX) ? dex_shift(query, mapping, module, name) : 0;
    frame = frame ? frame : recall_frame(query, &fields, module, name, shift);
    if (name.size > 0 || !query->depends_on_time)
        definition->meaning = frame;
    return frame;
}

/* Puts the callstack's frames into trace->frames. False if any is not defined. */
static bool find_frames(struct stack_query *query, struct span callstack)
{
    frame_list *list = &query->trace->frames;
    struct proto_message fields;
    if (UNLIKELY(memchr(callstack.data, 0, callstack.size)) &&
        !message_read_whole(&fields, callstack))
        return false;
    size_t most = MIN_OF(callstack.size, LIMIT_STACK_FRAMES + 1);
    if (!profile_check(query->trace->profile, ARRAY_RESERVE(list, most)))
        return false;
    struct numbers ids = numbers_in(callstack, CALLSTACK_FRAMES);
    size_t count = 0;
    for (uint64_t id; count < most && next_number(&ids, &id); count++) {
        struct definition *definition = sequence_find(query->sequence, INTERNED_FRAMES, id);
        frame_id frame = definition ? definition->meaning : 0;
        if (UNLIKELY(frame == 0) &&
            (!definition || (frame = resolve_frame(query, definition)) == 0))
            return false;
        list->items[count] = frame;
    }
    list->count = count;
    return !ids.rest.overrun && !ids.packed.overrun;
}

static NOINLINE node_id resolve_stack(struct perfetto_trace *trace, thread_id thread,
                                      const struct definition *callstack, uint64_t key)
{
    struct stack_query query = {trace, trace->session.sequence,
                                thread_at(trace->profile, thread)->pid, false};
    if (!find_frames(&query, definition_bytes(query.sequence, callstack)))
        return 0;
    node_id node = thread_at(trace->profile, thread)->root;
    for (size_t i = 0; i < trace->frames.count; i++)
        node = tree_child(trace->profile, node, trace->frames.items[i]);
    if (node != 0 && trace->frames.count > 0 && !query.depends_on_time)
        profile_check(trace->profile, map_put(&query.sequence->interned.nodes, key, node));
    return node;
}

node_id interned_stack_node(struct perfetto_trace *trace, thread_id thread, uint64_t callstack_id)
{
    const struct sequence *sequence = trace->session.sequence;
    uint64_t key = stack_key(sequence, thread, callstack_id);
    node_id node = map_get(&sequence->interned.nodes, key);
    if (node != 0)
        return node;
    const struct definition *callstack = sequence_find(sequence, INTERNED_CALLSTACKS, callstack_id);
    return callstack ? resolve_stack(trace, thread, callstack, key) : 0;
}

bool interned_stack_frames(struct perfetto_trace *trace, int64_t pid, uint64_t callstack_id)
{
    struct stack_query query = {trace, trace->session.sequence, pid, false};
    const struct definition *callstack =
        sequence_find(query.sequence, INTERNED_CALLSTACKS, callstack_id);
    return callstack && find_frames(&query, definition_bytes(query.sequence, callstack));
}

node_id inline_stack_node(struct perfetto_trace *trace, thread_id thread, struct span stack)
{
    struct profile *profile = trace->profile;
    node_id node = thread_at(profile, thread)->root;
    struct cursor in = cursor_over(stack);
    for (struct span bytes; next_bytes(&in, INLINE_FRAME, &bytes);) {
        struct proto_message fields;
        message_read(&fields, bytes);
        const char *name = profile_string(profile, message_bytes(&fields, INLINE_FUNCTION));
        struct frame frame = {
            .function = profile_function(profile, (struct function){.name = *name ? name : "?"}),
            .file = profile_string(profile, message_bytes(&fields, INLINE_FILE)),
            .line = (uint32_t)message_number(&fields, INLINE_LINE)};
        node = tree_child(profile, node, profile_frame(profile, frame));
    }
    return node;
}
