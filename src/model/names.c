/* Interns strings, modules, functions and frames. Strings are interned first, so that their
 * pointers can stand for them in the fixed-size keys of the others. */
#include "model/names.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/path.h"
#include "model/profile.h"

static const char empty_string[] = "";

string_id profile_string_id(struct profile *profile, struct span bytes)
{
    if (bytes.size > LIMIT_NAME_BYTES) {
        error_record(&profile->failure, ERROR_INPUT,
                     "a name is longer than %u bytes, which is the limit", LIMIT_NAME_BYTES);
        return 0;
    }
    bytes.size = bytes.size ? strnlen(bytes.data, bytes.size) : 0;
    string_id id = bytes.size ? interner_add(&profile->names.strings, bytes) : 0;
    profile_check(profile, id != 0 || bytes.size == 0);
    return id;
}

const char *string_at(const struct profile *profile, string_id id)
{
    return id ? interner_get(&profile->names.strings, id).data : empty_string;
}

const char *profile_string(struct profile *profile, struct span bytes)
{
    return string_at(profile, profile_string_id(profile, bytes));
}

const char *profile_copy(struct profile *profile, const char *string)
{
    return string ? profile_string(profile, span_of(string)) : empty_string;
}

/* The number of `key`, which is the next free one if it is new. The caller has made room. */
static uint32_t number_of(struct profile *profile, struct interner *keys, struct span key,
                          bool has_room)
{
    uint32_t number = has_room ? interner_add(keys, key) : 0;
    profile_check(profile, number != 0);
    return number;
}

module_id profile_module(struct profile *profile, const char *path, const char *build_id)
{
    struct names *names = &profile->names;
    struct module module = {.path = profile_copy(profile, path),
                            .build_id = profile_copy(profile, build_id),
                            .symbol_file = empty_string,
                            .diagnosis = empty_string};
    if (!*module.path && !*module.build_id)
        return 0;
    const uint64_t key[] = {(uintptr_t)module.path, (uintptr_t)module.build_id};
    module_id id = number_of(profile, &names->module_keys, INTERNER_KEY(key),
                             ARRAY_RESERVE(&names->modules, names->modules.count + 1));
    if (id == names->modules.count)
        names->modules.items[names->modules.count++] = module;
    return id;
}

function_id profile_function(struct profile *profile, struct function function)
{
    struct names *names = &profile->names;
    function.name = profile_copy(profile, function.name);
    function.signature = profile_copy(profile, function.signature);
    function.file = profile_copy(profile, function.file);
    const uint64_t key[] = {(uintptr_t)function.name, (uintptr_t)function.signature,
                            function.address, map_pair(function.module, function.kind)};
    function_id id = number_of(profile, &names->function_keys, INTERNER_KEY(key),
                               ARRAY_RESERVE(&names->functions, names->functions.count + 1));
    if (id == names->functions.count)
        names->functions.items[names->functions.count++] = function;
    else if (id != 0 && function.open_ns > names->functions.items[id].open_ns)
        names->functions.items[id].open_ns = function.open_ns;
    return id;
}

function_id profile_unnamed_function(struct profile *profile, module_id module, uint64_t address,
                                     enum function_kind kind)
{
    struct text name = {0};
    text_printf(&name, "%s+0x%" PRIx64, path_base_name(module_at(profile, module)->path), address);
    profile_check(profile, !name.failed);
    function_id id = profile_function(profile, (struct function){.name = text_string(&name),
                                                                 .module = module,
                                                                 .kind = kind,
                                                                 .address = address,
                                                                 .is_unnamed = true});
    text_free(&name);
    return id;
}

frame_id profile_frame(struct profile *profile, struct frame frame)
{
    struct names *names = &profile->names;
    frame.file = profile_copy(profile, frame.file);
    frame.peer = profile_copy(profile, frame.peer);
    const uint64_t key[] = {map_pair(frame.function, frame.line), frame.address,
                            (uintptr_t)frame.file, (uintptr_t)frame.peer,
                            map_pair(frame.tier, frame.is_inlined)};
    frame_id id = number_of(profile, &names->frame_keys, INTERNER_KEY(key),
                            ARRAY_RESERVE(&names->frames, names->frames.count + 1));
    if (id == names->frames.count)
        names->frames.items[names->frames.count++] = frame;
    return id;
}

frame_id profile_plain_frame(struct profile *profile, function_id function)
{
    return profile_frame(profile, (struct frame){.function = function});
}

struct span function_class(const struct profile *profile, const struct function *function)
{
    struct span name = span_of(function->name);
    size_t dot = span_find_last(name, '.');
    if (function->kind == FUNCTION_JAVA && !function->is_unnamed && dot != SPAN_ABSENT)
        return span_first(name, dot);
    return span_of(path_base_name(module_at(profile, function->module)->path));
}

bool names_init(struct profile *profile)
{
    struct names *names = &profile->names;
    const char *none = empty_string;
    return ARRAY_PUSH(&names->modules, (struct module){.path = none,
                                                       .build_id = none,
                                                       .symbol_file = none,
                                                       .diagnosis = none}) &&
           ARRAY_PUSH(&names->functions,
                      (struct function){.name = none, .signature = none, .file = none}) &&
           ARRAY_PUSH(&names->frames, (struct frame){.file = none, .peer = none});
}

void names_free(struct names *names)
{
    interner_free(&names->strings);
    interner_free(&names->module_keys);
    interner_free(&names->function_keys);
    interner_free(&names->frame_keys);
    ARRAY_FREE(&names->modules);
    ARRAY_FREE(&names->functions);
    ARRAY_FREE(&names->frames);
}
