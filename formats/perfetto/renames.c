#include "formats/perfetto/renames.h"

#include "base/message.h"
#include "model/remap.h"

enum { SYMBOLS_PATH = 1, SYMBOLS_BUILD_ID = 2, SYMBOLS_ADDRESS = 3 };
enum { ADDRESS_VALUE = 1, ADDRESS_LINE = 2 };
enum { LINE_FUNCTION = 1, LINE_FILE = 2, LINE_NUMBER = 3 };
enum { MAPPING_PACKAGE = 1, MAPPING_CLASS = 3 };
enum { NAME_OBFUSCATED = 1, NAME_REAL = 2, CLASS_METHOD = 4 };

#define ANY_PACKAGE "*"

module_id mapping_module(struct profile *profile, struct span path, struct span build_id)
{
    struct text hex = {0};
    for (size_t i = 0; i < build_id.size; i++) {
        text_add_char(&hex, "0123456789abcdef"[(uint8_t)build_id.data[i] >> 4]);
        text_add_char(&hex, "0123456789abcdef"[(uint8_t)build_id.data[i] & 0xF]);
    }
    profile_check(profile, !hex.failed);
    module_id module = profile_module(profile, profile_string(profile, path), text_string(&hex));
    text_free(&hex);
    return module;
}

static struct span address_key(struct renames *renames, module_id module, uint64_t address)
{
    const uint64_t key[] = {0, module, address};
    text_clear(&renames->key);
    text_append(&renames->key, INTERNER_KEY(key));
    return text_span(&renames->key);
}

static struct span name_key(struct renames *renames, struct span package, struct span name)
{
    text_clear(&renames->key);
    text_printf(&renames->key, "%.*s/%.*s", SPAN_ARGS(package), SPAN_ARGS(name));
    return text_span(&renames->key);
}

static void put(struct renames *renames, struct profile *profile, struct span key,
                struct span value)
{
    uint32_t key_number = interner_add(&renames->keys, key);
    uint32_t value_number = interner_add(&renames->values, value);
    profile_check(profile, key_number && value_number &&
                               map_put(&renames->value_of_key, key_number, value_number));
}

static struct span get(const struct renames *renames, struct span key)
{
    return interner_get(&renames->values,
                        map_get(&renames->value_of_key, interner_find(&renames->keys, key)));
}

void renames_read_symbols(struct renames *renames, struct profile *profile, struct span bytes)
{
    module_id module = mapping_module(profile, first_bytes(bytes, SYMBOLS_PATH),
                                      first_bytes(bytes, SYMBOLS_BUILD_ID));
    struct cursor in = cursor_over(bytes);
    struct message fields;
    for (struct span entry; next_bytes(&in, SYMBOLS_ADDRESS, &entry);)
        if (message_read(&fields, entry) && message_has(&fields, ADDRESS_LINE))
            put(renames, profile,
                address_key(renames, module, message_number(&fields, ADDRESS_VALUE)), entry);
}

static void read_class(struct renames *renames, struct profile *profile, struct span package,
                       struct span bytes)
{
    struct span old_class = first_bytes(bytes, NAME_OBFUSCATED);
    struct span new_class = first_bytes(bytes, NAME_REAL);
    new_class = new_class.size ? new_class : old_class;
    struct cursor in = cursor_over(bytes);
    for (struct span method; !profile_failed(profile) && next_bytes(&in, CLASS_METHOD, &method);) {
        struct span real = first_bytes(method, NAME_REAL);
        text_clear(&renames->name);
        if (span_find(real, ".") == SPAN_ABSENT)
            text_printf(&renames->name, "%.*s.", SPAN_ARGS(new_class));
        text_append(&renames->name, real);
        real = span_of(profile_string(profile, text_span(&renames->name)));
        text_clear(&renames->name);
        text_printf(&renames->name, "%.*s.%.*s", SPAN_ARGS(old_class),
                    SPAN_ARGS(first_bytes(method, NAME_OBFUSCATED)));
        put(renames, profile, name_key(renames, package, text_span(&renames->name)), real);
        put(renames, profile, name_key(renames, span_of(ANY_PACKAGE), text_span(&renames->name)),
            real);
    }
}

void renames_read_mapping(struct renames *renames, struct profile *profile, struct span bytes)
{
    struct span package = first_bytes(bytes, MAPPING_PACKAGE);
    struct cursor in = cursor_over(bytes);
    for (struct span entry; next_bytes(&in, MAPPING_CLASS, &entry);)
        read_class(renames, profile, package, entry);
}

/* The package whose code lies at that path. Code made at run time can be anyone's. */
static struct span package_of(struct span path)
{
    if (span_starts_with(path, "/memfd:"))
        return span_of(ANY_PACKAGE);
    if (!span_take_prefix(&path, "/data/app/"))
        return span_of("");
    if (span_starts_with(path, "~~"))
        span_take_field(&path, '/');
    struct span directory = span_take_field(&path, '/');
    return span_take_field(&directory, '-');
}

static frame_id renamed(struct profile *profile, struct frame frame, struct span name)
{
    const struct function *old = function_at(profile, frame.function);
    struct function function = {.module = old->module, .kind = old->kind};
    function.name = profile_string(profile, name);
    frame.function = name.size > 0 ? profile_function(profile, function) : frame.function;
    return profile_frame(profile, frame);
}

/* The lines of an address come innermost first. */
static void put_lines(struct profile *profile, struct frame frame, struct span entry,
                      frame_list *out)
{
    size_t first = out->count;
    struct cursor in = cursor_over(entry);
    struct span line;
    for (bool has_line = next_bytes(&in, ADDRESS_LINE, &line); has_line;) {
        struct message fields;
        message_read(&fields, line);
        has_line = next_bytes(&in, ADDRESS_LINE, &line);
        frame.file = profile_string(profile, message_bytes(&fields, LINE_FILE));
        frame.line = (uint32_t)message_number(&fields, LINE_NUMBER);
        frame.is_inlined = has_line;
        remap_put(profile, out, renamed(profile, frame, message_bytes(&fields, LINE_FUNCTION)));
    }
    for (size_t end = out->count; first + 1 < end; first++, end--) {
        frame_id inner = out->items[first];
        out->items[first] = out->items[end - 1];
        out->items[end - 1] = inner;
    }
}

static void rename_frame(struct profile *profile, frame_id id, frame_list *out, void *context)
{
    struct renames *renames = context;
    struct frame frame = *frame_at(profile, id);
    const struct function *function = function_at(profile, frame.function);
    struct span entry = get(renames, address_key(renames, function->module, frame.address));
    struct span package = package_of(span_of(module_at(profile, function->module)->path));
    struct span name = get(renames, name_key(renames, package, span_of(function->name)));
    if (entry.size > 0 && function->module != 0)
        put_lines(profile, frame, entry, out);
    else
        remap_put(profile, out, package.size > 0 ? renamed(profile, frame, name) : id);
}

void renames_apply(struct renames *renames, struct profile *profile)
{
    if (renames->value_of_key.count > 0)
        remap_frames(profile, rename_frame, renames);
    profile_check(profile, !renames->key.failed && !renames->name.failed);
}

void renames_free(struct renames *renames)
{
    interner_free(&renames->keys);
    interner_free(&renames->values);
    map_free(&renames->value_of_key);
    text_free(&renames->key);
    text_free(&renames->name);
}
