/* Decodes each kind of record. */
#include "formats/perfdata/perfdata.h"
#include "model/builder.h"

enum {
    RECORD_MMAP = 1,
    RECORD_LOST = 2,
    RECORD_COMM = 3,
    RECORD_THROTTLE = 5,
    RECORD_FORK = 7,
    RECORD_SAMPLE = 9,
    RECORD_MMAP2 = 10,
    RECORD_LOST_SAMPLES = 13,
    /* A recording to a pipe has these three in place of a header. */
    RECORD_ATTRIBUTES = 64,
    RECORD_BUILD_ID = 67,
    RECORD_FEATURE = 80,
    RECORD_KERNEL_SYMBOLS = 32769,
    RECORD_EVENT_IDS = 32774,
};

/* Types are numbered from 1 and from 32769. This leaves ample room for new ones. */
enum { RECORD_TYPES_END = 256, FIRST_SIMPLEPERF_TYPE = 32768 };

enum {
    MODE_MASK = 7,
    MODE_KERNEL = 1,
    MODE_USER = 2,
    FLAG_EXEC = 1 << 13,
    FLAG_MMAP_DATA = 1 << 13,
    FLAG_MMAP_BUILD_ID = 1 << 14,
    FLAG_FILTERED = 1 << 15, /* the samples were not lost, but dropped on purpose */
};

/* simpleperf's bit among a mapping's permissions. */
enum { PERMISSION_JIT_SYMBOLS = 0x4000 };
enum { FILE_IDENTITY_BYTES = 24, BUILD_ID_AT = 4, INODE_AT = 8, ADDRESS_BYTES = 8 };

/* In a call chain, values from here up say whose addresses follow. */
#define FIRST_CONTEXT_MARK ((uint64_t)-4095)
#define USER_CONTEXT_MARK ((uint64_t)-512)

/* simpleperf has sorted its records already, and makes up the times of some. */
static uint64_t moment_of(const struct perfdata *perf, uint64_t time)
{
    return !perf->is_simpleperf && perf_times_all_records(&perf->events) ? time
                                                                         : perf->record_count;
}

static void put_address(struct spooled_sample *spooled, uint8_t *addresses, uint64_t address,
                        bool is_kernel)
{
    store_le(addresses + (size_t)spooled->address_count * ADDRESS_BYTES, address, ADDRESS_BYTES);
    if (is_kernel && spooled->kernel_count == spooled->address_count)
        spooled->kernel_count++;
    spooled->address_count++;
}

/* Returns how many addresses of user code the call chain itself has. */
static size_t put_chain(const struct perfdata *perf, const struct perf_sample *sample,
                        bool is_kernel, struct spooled_sample *spooled, uint8_t *addresses)
{
    size_t user_count = 0;
    bool is_leaf = true, is_return = false;
    put_address(spooled, addresses, sample->address, is_kernel);
    for (size_t at = 0; at < sample->chain.size; at += ADDRESS_BYTES) {
        uint64_t address = load_le64((const uint8_t *)sample->chain.data + at);
        if (address >= FIRST_CONTEXT_MARK) {
            is_kernel = address != USER_CONTEXT_MARK;
            is_return = false;
            continue;
        }
        /* The kernel starts the chain with the place of the interrupt, which may lie a little past
         * the sample's own address. */
        if (is_leaf && (address == sample->address ||
                        (!perf->is_simpleperf && is_kernel == (spooled->kernel_count > 0))))
            address = 0;
        /* A caller's address must lie inside its call instruction. simpleperf has adjusted its
         * own. */
        if (address != 0)
            put_address(spooled, addresses, address - (is_return && !perf->is_simpleperf),
                        is_kernel);
        user_count += !is_kernel;
        is_leaf = false;
        is_return = true;
    }
    return user_count;
}

/* As in perf's own reports, a counter that is read stands in for the period of its samples. */
static uint8_t *put_counts(struct perfdata *perf, const struct perf_sample *sample,
                           struct spooled_sample *spooled, uint8_t *end)
{
    for (size_t i = 0; i < MIN_OF(sample->counter_count, UINT16_MAX); i++) {
        struct perf_count count;
        profile_check(perf->profile, perf_take_count(&perf->events, sample, i, &count));
        bool is_own = count.event == sample->event;
        if (count.amount == 0 || (is_own && perf->is_simpleperf) ||
            count.amount > MIN_OF(LIMIT_WEIGHT, INT64_MAX - perf->period_sum))
            continue;
        perf->period_sum += count.amount;
        if (is_own) {
            spooled->period = count.amount;
            continue;
        }
        memcpy(end, &count, sizeof count);
        end += sizeof count;
        spooled->other_events++;
    }
    return end;
}

/* Copies of the stack are nearly all of a file, so they are left there if they can be. */
static uint8_t *put_raw_stack(struct perfdata *perf, struct raw_stack raw, struct span body,
                              struct spooled_sample *spooled, uint8_t *end)
{
    if (raw.registers.size == 0) {
        perf->losses.foreign_stacks++;
        return end;
    }
    perf->has_raw_stacks = true;
    spooled->register_bytes = (uint16_t)raw.registers.size;
    spooled->stack_bytes = (uint32_t)raw.bytes.size;
    memcpy(end, raw.registers.data, raw.registers.size);
    uint64_t offset =
        perf->body_offset ? perf->body_offset + (uint64_t)(raw.bytes.data - body.data) : 0;
    end = store_le(end + raw.registers.size, offset, sizeof offset);
    size_t copied_bytes = offset ? 0 : raw.bytes.size;
    memcpy(end, raw.bytes.data, copied_bytes);
    return end + copied_bytes;
}

static bool take_sample(struct perfdata *perf, uint16_t flags, struct span body)
{
    struct perf_sample sample;
    if (!perf_parse_sample(&perf->events, body, &sample) || sample.time > INT64_MAX ||
        sample.period > MIN_OF(LIMIT_WEIGHT, INT64_MAX - perf->period_sum))
        return false;
    struct spooled_sample spooled = {sample.time,   moment_of(perf, sample.time),
                                     sample.period, sample.pid,
                                     sample.tid,    .event = sample.event};
    size_t most_bytes = sizeof spooled + sample.chain.size + ADDRESS_BYTES +
                        sample.counter_count * sizeof(struct perf_count) +
                        sample.raw.registers.size + sizeof(uint64_t) + sample.raw.bytes.size;
    uint8_t *room = spool_reserve(&perf->samples, most_bytes, &perf->profile->failure);
    if (!room)
        return true;
    size_t user_count =
        put_chain(perf, &sample, (flags & MODE_MASK) != MODE_USER, &spooled, room + sizeof spooled);
    uint8_t *end = room + sizeof spooled + (size_t)spooled.address_count * ADDRESS_BYTES;
    perf->period_sum += sample.period;
    end = put_counts(perf, &sample, &spooled, end);
    if (sample.has_raw_stack && user_count == 0)
        end = put_raw_stack(perf, sample.raw, body, &spooled, end);
    memcpy(room, &spooled, sizeof spooled);
    spool_commit(&perf->samples, end);
    perf->events.list.items[sample.event].sample_count++;
    perf->sample_count++;
    time_bounds_add(&perf->times, sample.time);
    perf->chain_count += sample.chain.size > 0 || sample.has_raw_stack;
    perf->has_kernel_samples |= spooled.kernel_count > 0;
    return true;
}

/* The kernel's own path is followed by the name of the symbol at which it starts. */
static struct span kernel_path(struct perfdata *perf, struct span path, uint64_t start)
{
    if (!span_take_prefix(&path, KERNEL_PATH))
        return path;
    perf->kernel_anchor = profile_string(perf->profile, path);
    perf->kernel_anchor_address = start;
    return span_of(KERNEL_PATH);
}

/* `identity` is a build id, or a device, an inode and its generation, or nothing. */
static struct perf_binary *find_binary(struct perfdata *perf, struct span path,
                                       struct span identity, uint16_t flags)
{
    struct perf_binaries *binaries = &perf->binaries;
    if (identity.size > 0 && (flags & FLAG_MMAP_BUILD_ID)) {
        struct span id =
            span_first(span_after(identity, BUILD_ID_AT), (unsigned char)identity.data[0]);
        struct perf_binary *binary = perf_binary_identified(binaries, path, id);
        if (binary)
            perf_binary_set_build_id(binaries, binary, id);
        return binary;
    }
    struct span inode_and_generation = span_after(identity, INODE_AT);
    struct cursor in = cursor_over(inode_and_generation);
    uint64_t inode = cursor_le(&in, 8), generation = cursor_le(&in, 8);
    if (inode == 0 || perf->is_simpleperf)
        return perf_binary_named(binaries, path);
    /* perf gives no generation for what was mapped before it started. */
    struct perf_binary *binary =
        perf_binary_identified(binaries, path, span_first(inode_and_generation, sizeof inode));
    if (binary && generation && binary->generation && binary->generation != generation)
        binary = perf_binary_identified(binaries, path, inode_and_generation);
    if (binary) {
        binary->inode = inode;
        binary->generation = generation ? generation : binary->generation;
    }
    return binary;
}

static bool take_mapping(struct perfdata *perf, bool is_extended, uint16_t flags, struct span body)
{
    struct cursor in = cursor_over(body);
    struct perf_region region = {.pid = cursor_le32(&in),
                                 .moment = moment_of(perf, perf_record_time(&perf->events, body))};
    cursor_le32(&in); /* the thread */
    region.start = cursor_le(&in, 8);
    region.size = cursor_le(&in, 8);
    region.file_offset = cursor_le(&in, 8);
    struct span identity = cursor_take(&in, is_extended ? FILE_IDENTITY_BYTES : 0);
    region.is_absolute = is_extended && (cursor_le(&in, 8) & PERMISSION_JIT_SYMBOLS);
    struct span path = cursor_string(&in);
    if (in.overrun)
        return false;
    region.is_absolute |= span_is(path, ANONYMOUS_PATH);
    region.is_data = flags & FLAG_MMAP_DATA;
    if ((flags & MODE_MASK) == MODE_KERNEL) {
        region.pid = KERNEL_PID;
        path = kernel_path(perf, path, region.start);
        /* Where the kernel hides its addresses, a module can claim all of memory from 0. */
        if (region.start == 0 && !span_is(path, KERNEL_PATH))
            return true;
    }
    struct perf_binary *binary = find_binary(perf, path, identity, flags);
    if (!binary)
        return true;
    if (binary->mapping.bytes == 0 && !region.is_data) {
        binary->mapping = (struct elf_mapping){region.file_offset, region.size};
        binary->is_in_kernel = region.pid == KERNEL_PID;
    }
    binary->is_in_low_memory |= region.start <= UINT32_MAX;
    region.binary = (size_t)(binary - perf->binaries.list.items);
    profile_check(perf->profile, ARRAY_PUSH(&perf->tasks.regions, region));
    return true;
}

static bool take_task_change(struct perfdata *perf, enum task_change_kind kind, uint16_t flags,
                             struct span body)
{
    struct cursor in = cursor_over(body);
    struct task_change change = {.kind = kind,
                                 .moment = moment_of(perf, perf_record_time(&perf->events, body)),
                                 .position = perf->tasks.changes.count,
                                 .pid = cursor_le32(&in),
                                 .starts_empty = flags & FLAG_EXEC};
    change.parent_pid = kind == TASK_FORKED ? cursor_le32(&in) : 0;
    change.tid = cursor_le32(&in);
    if (kind == TASK_FORKED)
        change.parent_tid = cursor_le32(&in);
    else
        change.name = profile_string(perf->profile, cursor_string(&in));
    if (!in.overrun)
        profile_check(perf->profile, ARRAY_PUSH(&perf->tasks.changes, change));
    return !in.overrun;
}

static bool take_loss(struct perfdata *perf, bool is_summary, struct span body)
{
    struct cursor in = cursor_over(body);
    cursor_take(&in, is_summary ? 0 : sizeof(uint64_t)); /* the event's id */
    uint64_t count = cursor_le(&in, 8), time = perf_record_time(&perf->events, body);
    uint64_t *sum = is_summary ? &perf->losses.lost_in_summary : &perf->losses.lost_in_kernel;
    if (in.overrun || count > LIMIT_WEIGHT - *sum)
        return false;
    *sum += count;
    if (!is_summary)
        builder_add_loss(perf->profile, 0, time ? time : perf->times.latest, count);
    return true;
}

static bool take_attributes(struct perfdata *perf, struct span body)
{
    struct cursor in = cursor_over(span_after(body, sizeof(uint32_t)));
    uint32_t size = cursor_le32(&in);
    profile_check(perf->profile,
                  perf_events_add(&perf->events, span_first(body, size), span_after(body, size)));
    return size <= body.size;
}

static bool take_event_ids(struct perfdata *perf, struct cursor in)
{
    for (uint64_t left = cursor_le(&in, 8); left > 0 && !in.overrun; left--) {
        uint64_t index = cursor_le(&in, 8);
        profile_check(perf->profile, perf_events_add_id(&perf->events, cursor_le(&in, 8), index));
    }
    return !in.overrun;
}

bool perf_take_record(struct perfdata *perf, uint32_t type, uint16_t flags, struct span body)
{
    struct cursor in = cursor_over(body);
    perf->record_count++;
    switch (type) {
    case RECORD_SAMPLE:
        return take_sample(perf, flags, body);
    case RECORD_MMAP:
    case RECORD_MMAP2:
        return take_mapping(perf, type == RECORD_MMAP2, flags, body);
    case RECORD_COMM:
    case RECORD_FORK:
        return take_task_change(perf, type == RECORD_FORK ? TASK_FORKED : TASK_RENAMED, flags,
                                body);
    case RECORD_LOST:
    case RECORD_LOST_SAMPLES:
        return (flags & FLAG_FILTERED) || take_loss(perf, type == RECORD_LOST_SAMPLES, body);
    case RECORD_ATTRIBUTES:
        return take_attributes(perf, body);
    case RECORD_EVENT_IDS:
        return take_event_ids(perf, in);
    case RECORD_THROTTLE:
        perf->losses.throttles++;
        return true;
    case RECORD_BUILD_ID:
        perf_take_build_id(perf, flags, body);
        return true;
    case RECORD_FEATURE:
        perf_take_feature(perf, cursor_le(&in, 8), span_after(body, sizeof(uint64_t)));
        return true;
    case RECORD_KERNEL_SYMBOLS:
        perf_add_kernel_symbols(&perf->binaries, cursor_take(&in, cursor_le32(&in)));
        return !in.overrun;
    default:
        return (type > 0 && type < RECORD_TYPES_END) ||
               (type > FIRST_SIMPLEPERF_TYPE && type < FIRST_SIMPLEPERF_TYPE + RECORD_TYPES_END);
    }
}
