/* The sections after the records: build ids, names of events, and simpleperf's symbols. */
#include "base/proto_message.h"
#include "formats/perfdata/perfdata.h"
#include "symbols/java/java_symbols.h"
#include "symbols/java/jit_map.h"

enum {
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST_NAME = 3,
    FEATURE_KERNEL_RELEASE = 4,
    FEATURE_PROCESSOR = 6,
    FEATURE_COMMAND = 11,
    FEATURE_EVENT_NAMES = 12,
    FEATURE_FILES = 128,
    FEATURE_META_INFO = 129,
    FEATURE_PROTOBUF_FILES = 132,
};

enum { FILE_PATH = 1, FILE_TYPE, FILE_CODE_ADDRESS, FILE_SYMBOL, FILE_DEX, FILE_ELF, FILE_MODULE };
enum { SYMBOL_ADDRESS = 1, SYMBOL_SIZE, SYMBOL_NAME };
enum { RECORD_HEADER_BYTES = 8, FLAG_HAS_ID_SIZE = 1 << 15 };
enum { ID_FIELD_BYTES = 24, LONGEST_ID_BYTES = 20 };

/* Each reader of a section returns whether it was whole. */
typedef bool feature_reader(struct perfdata *perf, struct cursor in);

/* Where its size is not told, a short id is padded with zeros. */
static size_t unpadded_size(struct span id)
{
    static const size_t sizes[] = {8, 16};
    static const char zeros[LONGEST_ID_BYTES] = {0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (memcmp(id.data + sizes[i], zeros, LONGEST_ID_BYTES - sizes[i]) == 0)
            return sizes[i];
    return LONGEST_ID_BYTES;
}

void perf_take_build_id(struct perfdata *perf, uint16_t flags, struct span body)
{
    struct cursor in = cursor_over(body);
    cursor_le32(&in); /* the machine */
    struct span id = cursor_take(&in, ID_FIELD_BYTES), path = cursor_string(&in);
    if (in.overrun)
        return;
    size_t size =
        flags & FLAG_HAS_ID_SIZE ? (unsigned char)id.data[LONGEST_ID_BYTES] : unpadded_size(id);
    perf_binaries_list_build_id(&perf->binaries, path, span_first(id, size));
}

static bool read_build_ids(struct perfdata *perf, struct cursor in)
{
    while (cursor_left(&in) > 0) {
        cursor_le32(&in); /* the record's type */
        uint16_t flags = cursor_le16(&in);
        perf_take_build_id(perf, flags,
                           cursor_take(&in, (uint64_t)cursor_le16(&in) - RECORD_HEADER_BYTES));
    }
    return !in.overrun;
}

static struct span take_string(struct cursor *in)
{
    struct span padded = cursor_take(in, cursor_le32(in));
    return span_take_field(&padded, '\0');
}

static void add_fact(struct perfdata *perf, const char *label, struct span value)
{
    if (value.size > 0)
        profile_add_fact(perf->profile, label, "%.*s",
                         SPAN_ARGS(span_first(value, LIMIT_NAME_BYTES)));
}

static bool read_host_name(struct perfdata *perf, struct cursor in)
{
    perf->machine.name = profile_string(perf->profile, take_string(&in));
    return !in.overrun;
}

static bool read_kernel_release(struct perfdata *perf, struct cursor in)
{
    perf->machine.release = profile_string(perf->profile, take_string(&in));
    add_fact(perf, "Kernel", span_of(perf->machine.release));
    return !in.overrun;
}

static bool read_processor(struct perfdata *perf, struct cursor in)
{
    perf->machine.processor = profile_string(perf->profile, take_string(&in));
    add_fact(perf, "Processor", span_of(perf->machine.processor));
    return !in.overrun;
}

static bool read_command(struct perfdata *perf, struct cursor in)
{
    struct text command = {0};
    for (uint32_t left = cursor_le32(&in); left > 0 && !in.overrun; left--) {
        text_add(&command, command.size > 0 ? " " : "");
        text_append(&command, take_string(&in));
    }
    profile_check(perf->profile, !command.failed);
    add_fact(perf, "Command", text_span(&command));
    text_free(&command);
    return !in.overrun;
}

static void name_event(struct perfdata *perf, size_t index, struct span name)
{
    if (index < perf->events.list.count && name.size > 0)
        perf->events.list.items[index].name = profile_string(perf->profile, name);
}

static bool read_event_names(struct perfdata *perf, struct cursor in)
{
    uint32_t count = cursor_le32(&in), attribute_bytes = cursor_le32(&in);
    for (uint32_t i = 0; i < count && !in.overrun; i++) {
        cursor_take(&in, attribute_bytes);
        uint64_t id_count = cursor_le32(&in);
        name_event(perf, i, take_string(&in));
        cursor_take(&in, id_count * sizeof(uint64_t));
    }
    return !in.overrun;
}

/* Each line is "NAME,TYPE,CONFIG", in the order of the events. */
static void read_event_types(struct perfdata *perf, struct span lines)
{
    for (size_t i = 0; lines.size > 0; i++) {
        struct span line = span_take_field(&lines, '\n');
        name_event(perf, i, span_take_field(&line, ','));
    }
}

static void read_statistics(struct perfdata *perf, struct span list)
{
    struct perf_losses *losses = &perf->losses;
    while (list.size > 0) {
        struct span value = span_take_field(&list, ',');
        struct span key = span_take_field(&value, '=');
        uint64_t count;
        if (!span_to_decimal(value, &count) || count > LIMIT_WEIGHT)
            continue;
        if (span_is(key, "kernelspace_lost_records"))
            losses->lost_in_summary = MAX_OF(losses->lost_in_summary, count);
        else if (span_is(key, "userspace_lost_samples"))
            losses->lost_in_recorder = count;
        else if (span_is(key, "userspace_lost_non_samples"))
            losses->lost_other_records = count;
        else if (span_is(key, "userspace_truncated_stack_samples") ||
                 span_is(key, "userspace_cut_stack_samples"))
            losses->cut_stacks = count;
    }
}

static bool read_meta_info(struct perfdata *perf, struct cursor in)
{
    static const char *const labels[][2] = {{"app_package_name", "App"},
                                            {"product_props", "Device"},
                                            {"android_version", "Android"},
                                            {"simpleperf_version", "Simpleperf"}};
    while (cursor_left(&in) > 0) {
        struct span key = cursor_string(&in), value = cursor_string(&in);
        if (span_is(key, "event_type_info"))
            read_event_types(perf, value);
        if (span_is(key, "record_stat"))
            read_statistics(perf, value);
        for (size_t i = 0; i < COUNT_OF(labels); i++)
            if (span_is(key, labels[i][0]))
                add_fact(perf, labels[i][1], value);
    }
    return !in.overrun;
}

static void set_type(struct perfdata *perf, struct perf_binary *binary, uint64_t type)
{
    binary->type = (enum binary_type)MIN_OF(type, (uint64_t)BINARY_UNDESCRIBED);
    int64_t pid = binary->type == BINARY_SYMBOL_MAP ? pid_of_perf_map(binary->path) : -1;
    if (pid >= 0)
        profile_check(perf->profile, map_put(&perf->symbol_maps, (uint64_t)pid,
                                             (uint32_t)(binary - perf->binaries.list.items) + 1));
}

static void pass_on_dex_offsets(struct perfdata *perf, const struct perf_binary *binary,
                                offset_list *offsets)
{
    if (offsets->count > 0)
        java_set_dex_offsets(perf->symbols->java, binary->path, offsets);
    ARRAY_FREE(offsets);
}

static bool read_file(struct perfdata *perf, struct cursor in)
{
    struct perf_binary *binary = perf_binary_named(&perf->binaries, cursor_string(&in));
    if (!binary)
        return true;
    set_type(perf, binary, cursor_le32(&in));
    binary->code_address = cursor_le(&in, 8);
    for (uint32_t left = cursor_le32(&in); left > 0 && !in.overrun; left--) {
        uint64_t address = cursor_le(&in, 8), size = cursor_le32(&in);
        perf_binary_add_symbol(&perf->binaries, binary, address, size, cursor_string(&in));
    }
    offset_list offsets = {0};
    for (uint32_t left = binary->type == BINARY_DEX ? cursor_le32(&in) : 0; left > 0 && !in.overrun;
         left--)
        profile_check(perf->profile, ARRAY_PUSH(&offsets, cursor_le(&in, 8)));
    pass_on_dex_offsets(perf, binary, &offsets);
    if (cursor_left(&in) > 0)
        binary->code_offset = cursor_le(&in, 8);
    return !in.overrun;
}

/* The message for each type of file holds nothing but offsets. */
static void read_protobuf_offsets(struct perfdata *perf, struct perf_binary *binary,
                                  struct proto_field message)
{
    struct cursor in = cursor_over(message.bytes);
    offset_list offsets = {0};
    binary->code_offset = 0;
    for (struct proto_field field; proto_next(&in, &field);) {
        struct numbers values = numbers_of(&field);
        for (uint64_t offset; next_number(&values, &offset);)
            if (message.number == FILE_DEX)
                profile_check(perf->profile, ARRAY_PUSH(&offsets, offset));
            else
                binary->code_offset = offset;
    }
    pass_on_dex_offsets(perf, binary, &offsets);
}

static bool read_protobuf_file(struct perfdata *perf, struct cursor in)
{
    struct proto_field field;
    if (!proto_next(&in, &field) || field.number != FILE_PATH)
        return !in.overrun;
    struct perf_binary *binary = perf_binary_named(&perf->binaries, field.bytes);
    if (!binary)
        return true;
    binary->type = BINARY_KERNEL; /* which is 0, and so is left out */
    while (proto_next(&in, &field)) {
        if (field.number == FILE_TYPE)
            set_type(perf, binary, field.value);
        else if (field.number == FILE_CODE_ADDRESS)
            binary->code_address = field.value;
        else if (field.number == FILE_SYMBOL)
            perf_binary_add_symbol(
                &perf->binaries, binary, first_number(field.bytes, SYMBOL_ADDRESS),
                first_number(field.bytes, SYMBOL_SIZE), first_bytes(field.bytes, SYMBOL_NAME));
        else if (field.number >= FILE_DEX && field.number <= FILE_MODULE)
            read_protobuf_offsets(perf, binary, field);
    }
    return !in.overrun;
}

static bool read_each(struct perfdata *perf, struct cursor in, feature_reader *read_one)
{
    bool is_whole = true;
    while (cursor_left(&in) > 0) {
        struct span entry = cursor_take(&in, cursor_le32(&in));
        is_whole &= !in.overrun && entry.size > 0 && read_one(perf, cursor_over(entry));
    }
    return is_whole;
}

static bool read_files(struct perfdata *perf, struct cursor in)
{
    return read_each(perf, in, read_file);
}

static bool read_protobuf_files(struct perfdata *perf, struct cursor in)
{
    return read_each(perf, in, read_protobuf_file);
}

static feature_reader *const readers[] = {
    [FEATURE_BUILD_IDS] = read_build_ids,
    [FEATURE_HOST_NAME] = read_host_name,
    [FEATURE_KERNEL_RELEASE] = read_kernel_release,
    [FEATURE_PROCESSOR] = read_processor,
    [FEATURE_COMMAND] = read_command,
    [FEATURE_EVENT_NAMES] = read_event_names,
    [FEATURE_FILES] = read_files,
    [FEATURE_META_INFO] = read_meta_info,
    [FEATURE_PROTOBUF_FILES] = read_protobuf_files,
};

bool perf_wants_feature(uint64_t feature)
{
    return feature < COUNT_OF(readers) && readers[feature];
}

void perf_take_feature(struct perfdata *perf, uint64_t feature, struct span bytes)
{
    if (perf_wants_feature(feature) && bytes.size > 0 &&
        !readers[feature](perf, cursor_over(bytes)))
        perf->losses.lacks_features = true;
}
