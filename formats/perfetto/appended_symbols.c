/* Stores the entries of ModuleSymbols packets by module and address. They arrive after the samples,
 * so they are applied by remapping each frame to its function and those inlined there. */
#include "formats/perfetto/appended_symbols.h"

#include "base/proto_message.h"
#include "model/remap.h"

enum { SYMBOLS_PATH = 1, SYMBOLS_BUILD_ID = 2, SYMBOLS_ADDRESS = 3 };
enum { ADDRESS_VALUE = 1, ADDRESS_LINE = 2 };
enum { LINE_FUNCTION = 1, LINE_FILE = 2, LINE_NUMBER = 3 };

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

static void put(struct appended_symbols *appended_symbols, struct profile *profile,
                module_id module, uint64_t address, struct span entry)
{
    const uint64_t key[] = {module, address};
    uint32_t key_number = interner_add(&appended_symbols->keys, INTERNER_KEY(key));
    uint32_t value_number = interner_add(&appended_symbols->values, entry);
    profile_check(profile, key_number && value_number &&
                               map_put(&appended_symbols->value_of_key, key_number, value_number));
}

static struct span get(const struct appended_symbols *appended_symbols, module_id module,
                       uint64_t address)
{
    const uint64_t key[] = {module, address};
    uint32_t key_number = interner_find(&appended_symbols->keys, INTERNER_KEY(key));
    return interner_get(&appended_symbols->values,
                        map_get(&appended_symbols->value_of_key, key_number));
}

void appended_symbols_read_symbols(struct appended_symbols *appended_symbols,
                                   struct profile *profile, struct span bytes)
{
    module_id module = mapping_module(profile, first_bytes(bytes, SYMBOLS_PATH),
                                      first_bytes(bytes, SYMBOLS_BUILD_ID));
    struct cursor in = cursor_over(bytes);
    struct proto_message fields;
    for (struct span entry; next_bytes(&in, SYMBOLS_ADDRESS, &entry);)
        if (message_read(&fields, entry) && message_has(&fields, ADDRESS_LINE))
            put(appended_symbols, profile, module, message_number(&fields, ADDRESS_VALUE), entry);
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
        struct proto_message fields;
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
    struct appended_symbols *appended_symbols = context;
    struct frame frame = *frame_at(profile, id);
    module_id module = function_at(profile, frame.function)->module;
    struct span entry =
        get(appended_symbols, module, frame.address - map_get(&appended_symbols->shifts, id));
    if (entry.size > 0 && module != 0)
        put_lines(profile, frame, entry, out);
    else
        remap_put(profile, out, id);
}

void appended_symbols_apply(struct appended_symbols *appended_symbols, struct profile *profile)
{
    if (appended_symbols->value_of_key.count > 0)
        remap_frames(profile, rename_frame, appended_symbols);
}

void appended_symbols_free(struct appended_symbols *appended_symbols)
{
    interner_free(&appended_symbols->keys);
    interner_free(&appended_symbols->values);
    map_free(&appended_symbols->value_of_key);
    map_free(&appended_symbols->shifts);
}
