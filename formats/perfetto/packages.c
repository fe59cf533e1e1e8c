/* Deobfuscates Java frames with the mappings that are in the trace. Two apps can use the same
 * obfuscated name, so the mapping is chosen for each node, by its module's path or else its
 * process. */
#include "formats/perfetto/packages.h"

#include <inttypes.h>

#include "base/proto_message.h"
#include "model/remap.h"
#include "symbols/java/deobfuscate.h"
#include "symbols/java/managed_code.h"

enum { MAPPING_PACKAGE = 1, MAPPING_CLASS = 3 };
enum { NAME_OBFUSCATED = 1, NAME_REAL = 2, CLASS_METHOD = 4 };
enum { METHOD_FIRST_LINE = 3, METHOD_LAST_LINE, METHOD_FIRST_SOURCE_LINE, METHOD_LAST_SOURCE_LINE };

/* Special values of a package number. */
#define NO_PACKAGE 0U
#define ANY_PACKAGE UINT32_MAX
#define PROCESS_PACKAGE (UINT32_MAX - 1)

struct restoration {
    const struct packages *packages;
    mapping_list all, chosen; /* `chosen` is a part of `all` */
    struct retracer retracer;
    uint32_t *module_packages;
    /* by recording and pid: a package whose code the process has run */
    struct map process_packages;
    uint32_t *thread_packages;
    struct map places; /* in `frames`, from 1, by package and obfuscated frame */
    frame_list frames; /* the real frames for each obfuscated one, and then a 0 */
    struct interner ambiguous_names;
};

static bool fits_on_line(struct span name)
{
    return name.size > 0 && span_find(name, "\n") == SPAN_ABSENT;
}

static void append_method(struct text *out, struct span bytes)
{
    struct proto_message fields;
    message_read(&fields, bytes);
    struct span real = message_bytes(&fields, NAME_REAL);
    struct span obfuscated = message_bytes(&fields, NAME_OBFUSCATED);
    uint64_t first = message_number(&fields, METHOD_FIRST_LINE);
    uint64_t source = message_number(&fields, METHOD_FIRST_SOURCE_LINE);
    if (!fits_on_line(real) || !fits_on_line(obfuscated))
        return;
    if (message_has(&fields, METHOD_FIRST_LINE))
        text_printf(out, "%" PRIu64 ":%" PRIu64 ":", first,
                    MAX_OF(message_number(&fields, METHOD_LAST_LINE), first));
    text_printf(out, "void %.*s()", SPAN_ARGS(real));
    if (message_has(&fields, METHOD_FIRST_SOURCE_LINE))
        text_printf(out, ":%" PRIu64 ":%" PRIu64, source,
                    MAX_OF(message_number(&fields, METHOD_LAST_SOURCE_LINE), source));
    text_printf(out, " -> %.*s\n", SPAN_ARGS(obfuscated));
}

static void append_members(struct text *out, struct span bytes)
{
    struct span obfuscated = first_bytes(bytes, NAME_OBFUSCATED);
    struct span real = first_bytes(bytes, NAME_REAL);
    if (!fits_on_line(obfuscated))
        return;
    real = fits_on_line(real) ? real : obfuscated;
    text_printf(out, "%.*s -> %.*s:\n", SPAN_ARGS(real), SPAN_ARGS(obfuscated));
    struct cursor in = cursor_over(bytes);
    for (struct span method; next_bytes(&in, CLASS_METHOD, &method);)
        append_method(out, method);
}

void packages_read_mapping(struct packages *packages, struct profile *profile, struct span bytes)
{
    uint32_t number = interner_add(&packages->names, first_bytes(bytes, MAPPING_PACKAGE));
    if (!profile_check(profile, number != 0 && ARRAY_EXTEND(&packages->mappings, number)))
        return;
    struct text *text = &packages->mappings.items[number - 1];
    struct cursor in = cursor_over(bytes);
    for (struct span entry; next_bytes(&in, MAPPING_CLASS, &entry);)
        append_members(text, entry);
    profile_check(profile, !text->failed);
}

/* An installed app's path names its package. Other code that is not the platform's, such as the
 * JIT cache or a system app, belongs to the package of the process that runs it. */
static uint32_t package_of_module(const struct packages *packages, struct span path)
{
    size_t installed = span_find(path, "/data/app/");
    if (span_ends_with(path, ".so") || span_starts_with(path, "/apex/") ||
        span_is(path, "/kernel") || span_find(path, "/framework/") != SPAN_ABSENT)
        return NO_PACKAGE;
    if (installed == SPAN_ABSENT)
        return PROCESS_PACKAGE;
    path = span_after(path, installed + strlen("/data/app/"));
    if (span_starts_with(path, "~~"))
        span_take_field(&path, '/');
    struct span directory = span_take_field(&path, '/');
    return interner_find(&packages->names, span_take_field(&directory, '-'));
}

static uint64_t process_key(const struct thread *thread)
{
    return map_pair(thread->recording, (uint32_t)thread->pid);
}

/* A process is called "package" or "package:part". Failing that, its modules name the package. */
static uint32_t package_of_thread(const struct restoration *pass, const struct thread *thread)
{
    struct span name = span_of(thread->process);
    uint32_t package = interner_find(&pass->packages->names, span_take_field(&name, ':'));
    if (package == NO_PACKAGE)
        package = map_get(&pass->process_packages, process_key(thread));
    return package == NO_PACKAGE && !*thread->process ? ANY_PACKAGE : package;
}

static bool find_packages(struct restoration *pass, const struct profile *profile)
{
    pass->module_packages = calloc(profile->names.modules.count, sizeof *pass->module_packages);
    pass->thread_packages = calloc(profile->threads.count, sizeof *pass->thread_packages);
    if (!pass->module_packages || !pass->thread_packages)
        return false;
    for (module_id id = 0; id < profile->names.modules.count; id++)
        pass->module_packages[id] =
            package_of_module(pass->packages, span_of(module_at(profile, id)->path));
    for (node_id id = 1; id < profile->tree.nodes.count; id++) {
        uint32_t package =
            pass->module_packages[function_at(profile, node_function(profile, id))->module];
        if (package != NO_PACKAGE && package != PROCESS_PACKAGE &&
            !map_put(&pass->process_packages,
                     process_key(thread_at(profile, node_at(profile, id)->thread)), package))
            return false;
    }
    for (thread_id id = 1; id < profile->threads.count; id++)
        pass->thread_packages[id] = package_of_thread(pass, thread_at(profile, id));
    return true;
}

static void restore_frame(struct restoration *pass, uint32_t package, frame_id id)
{
    struct profile *profile = pass->retracer.profile;
    struct frame frame = *frame_at(profile, id);
    struct function function = *function_at(profile, frame.function);
    pass->chosen = package == ANY_PACKAGE
                       ? pass->all
                       : (mapping_list){.items = &pass->all.items[package - 1], .count = 1};
    /* Symbols from an OAT file have the method's parameters. */
    function_id parsed =
        strchr(function.name, '(') ? java_function(profile, span_of(function.name), function) : 0;
    frame.function = parsed ? parsed : frame.function;
    if (function.is_unnamed || !deobfuscate_method(&pass->retracer, frame, &pass->frames))
        remap_put(profile, &pass->frames, id);
    else if (pass->retracer.is_ambiguous)
        profile_check(profile, interner_add(&pass->ambiguous_names,
                                            span_of(pass->retracer.places.items[0].name)));
    remap_put(profile, &pass->frames, 0);
}

static node_id restore_node(struct profile *profile, node_id old, frame_id frame, node_id caller,
                            void *context)
{
    (void)old;
    struct restoration *pass = context;
    uint32_t package =
        pass->module_packages[function_at(profile, frame_at(profile, frame)->function)->module];
    if (package == PROCESS_PACKAGE)
        package = pass->thread_packages[node_at(profile, caller)->thread];
    if (package == NO_PACKAGE)
        return tree_child(profile, caller, frame);
    uint32_t place = map_get(&pass->places, map_pair(package, frame));
    if (place == 0) {
        place = (uint32_t)pass->frames.count + 1;
        restore_frame(pass, package, frame);
        profile_check(profile, map_put(&pass->places, map_pair(package, frame), place));
    }
    for (size_t i = place - 1; i < pass->frames.count && pass->frames.items[i] != 0; i++)
        caller = tree_child(profile, caller, pass->frames.items[i]);
    return caller;
}

static bool open_mappings(struct restoration *pass, struct profile *profile)
{
    bool ok = profile_check(profile, ARRAY_EXTEND(&pass->all, pass->packages->mappings.count));
    for (size_t i = 0; ok && i < pass->all.count; i++) {
        struct input input;
        input_open_memory(&input, "the trace", text_span(&pass->packages->mappings.items[i]));
        ok = mapping_read(&pass->all.items[i], &input, &profile->failure);
        input_close(&input);
    }
    return ok;
}

void packages_deobfuscate(const struct packages *packages, struct profile *profile)
{
    if (packages->mappings.count == 0)
        return;
    struct restoration pass = {.packages = packages};
    pass.retracer = (struct retracer){.profile = profile, .mappings = &pass.chosen};
    if (open_mappings(&pass, profile) && profile_check(profile, find_packages(&pass, profile)))
        remap_nodes(profile, restore_node, &pass);
    note_ambiguity(profile, &pass.ambiguous_names,
                   "A line tells them apart. Read the trace without its appended mapping, and give "
                   "--mapping and the apk as --dex.");
    retracer_finish(&pass.retracer);
    for (size_t i = 0; i < pass.all.count; i++)
        mapping_free(&pass.all.items[i]);
    ARRAY_FREE(&pass.all);
    free(pass.module_packages);
    free(pass.thread_packages);
    map_free(&pass.process_packages);
    map_free(&pass.places);
    ARRAY_FREE(&pass.frames);
    interner_free(&pass.ambiguous_names);
}

void packages_free(struct packages *packages)
{
    for (size_t i = 0; i < packages->mappings.count; i++)
        text_free(&packages->mappings.items[i]);
    ARRAY_FREE(&packages->mappings);
    interner_free(&packages->names);
}
