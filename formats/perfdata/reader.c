/* perf.data, from Linux perf or simpleperf: a header, the events, the records, then features. */
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/perfdata/perfdata.h"
#include "formats/registry.h"

#define MAGIC "PERFILE2"
#define BIG_ENDIAN_MAGIC "2ELIFREP"

enum { PIPE_HEADER_BYTES = 16, HEADER_BYTES = 104, SECTION_BYTES = 16, LEAST_EVENT_BYTES = 64 };
enum { FEATURE_COUNT = 256, FEATURE_DIRECTORY = 24, FIRST_SIMPLEPERF_FEATURE = 128 };

struct section {
    uint64_t offset, size;
    unsigned feature;
};

struct header {
    uint64_t event_bytes;
    struct section events, records;
    uint8_t features[FEATURE_COUNT / 8];
};

static enum probe probe(struct span head)
{
    return span_starts_with(head, MAGIC) || span_starts_with(head, BIG_ENDIAN_MAGIC) ? PROBE_SURE
                                                                                     : PROBE_NO;
}

static struct section take_section(struct cursor *in)
{
    struct section section = {.offset = cursor_le(in, 8)};
    section.size = cursor_le(in, 8);
    return section;
}

static bool is_within(struct section section, uint64_t size)
{
    return section.offset <= size && section.size <= size - section.offset;
}

static struct span bytes_of(struct section section, struct span head)
{
    return is_within(section, head.size)
               ? span_first(span_after(head, (size_t)section.offset), (size_t)section.size)
               : (struct span){0};
}

static bool has_feature(const struct header *header, unsigned feature)
{
    return header->features[feature / 8] >> feature % 8 & 1;
}

static bool parse_header(struct span bytes, struct header *header, struct error *error)
{
    struct cursor in = cursor_over(span_after(bytes, PIPE_HEADER_BYTES));
    header->event_bytes = cursor_le(&in, 8);
    header->events = take_section(&in);
    header->records = take_section(&in);
    take_section(&in); /* no longer used */
    for (size_t i = 0; i < sizeof header->features; i++)
        header->features[i] = cursor_u8(&in);
    if (in.overrun)
        return error_set(error, ERROR_INPUT, "the file ends within its header");
    if (header->event_bytes < LEAST_EVENT_BYTES || header->events.size < header->event_bytes ||
        header->records.offset > LIMIT_RECORD_BYTES || header->records.size > INT64_MAX)
        return error_set(error, ERROR_INPUT, "the header is damaged: its sizes are impossible");
    if (!is_within(header->events, header->records.offset))
        return error_set(error, ERROR_INPUT,
                         "the header is damaged, or the events are described after the records; "
                         "'perf inject -i FILE -o -' puts them first");
    return !has_feature(header, FEATURE_DIRECTORY) ||
           error_set(error, ERROR_INPUT,
                     "this is one part of a recording made with --threads; join the parts with "
                     "'perf inject -i DIRECTORY -o perf.data'");
}

/* Takes all that comes before the records. */
static bool read_events(struct perfdata *perf, const struct header *header, struct input *input,
                        struct error *error)
{
    struct span head = input_take(input, (size_t)header->records.offset);
    if (head.size < header->records.offset)
        return error_set(error, ERROR_INPUT, "the file ends at byte %zu, before its first record",
                         head.size);
    size_t id_bytes = 0;
    for (struct cursor in = cursor_over(bytes_of(header->events, head));
         cursor_left(&in) >= header->event_bytes;) {
        struct span attributes = cursor_take(&in, header->event_bytes - SECTION_BYTES);
        struct span ids = bytes_of(take_section(&in), head);
        if ((id_bytes += ids.size) > head.size)
            return error_set(error, ERROR_INPUT, "the header is damaged: its events share ids");
        if (!perf_events_add(&perf->events, attributes, ids))
            return error_no_memory(error);
    }
    return true;
}

static bool skip_to(struct input *input, uint64_t offset)
{
    return offset >= input_offset(input) && input_skip(input, offset - input_offset(input));
}

static int compare_sections(const void *left, const void *right)
{
    const struct section *a = left, *b = right;
    return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(a->feature, b->feature);
}

static void read_features(struct perfdata *perf, const struct header *header, struct input *input)
{
    struct section sections[FEATURE_COUNT];
    size_t count = 0;
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++) {
        if (!has_feature(header, feature))
            continue;
        struct cursor in = cursor_over(input_take(input, SECTION_BYTES));
        sections[count] = take_section(&in);
        sections[count].feature = feature;
        perf->losses.lacks_features |= in.overrun;
        count += perf_wants_feature(feature) && sections[count].size > 0;
    }
    array_sort(sections, count, sizeof *sections, compare_sections);
    for (size_t i = 0; i < count; i++) {
        bool is_there =
            sections[i].size <= LIMIT_RECORD_BYTES && skip_to(input, sections[i].offset);
        struct span bytes = input_take(input, is_there ? (size_t)sections[i].size : 0);
        perf->losses.lacks_features |= bytes.size < sections[i].size;
        perf_take_feature(perf, sections[i].feature, bytes);
    }
}

static bool read_file(struct perfdata *perf, struct input *input, struct error *error)
{
    struct header header;
    if (!parse_header(input_peek(input, HEADER_BYTES), &header, error) ||
        !read_events(perf, &header, input, error))
        return false;
    for (unsigned feature = FIRST_SIMPLEPERF_FEATURE; feature < FEATURE_COUNT; feature++)
        perf->is_simpleperf |= has_feature(&header, feature);
    perf->losses.is_unfinished = header.records.size == 0;
    uint64_t end = header.records.size ? header.records.offset + header.records.size : UINT64_MAX;
    perf_read_records(perf, input, end);
    if (!perf->losses.is_unfinished && skip_to(input, end))
        read_features(perf, &header, input);
    else
        perf->losses.lacks_features = !perf->losses.is_unfinished;
    return true;
}

static bool read_input(struct perfdata *perf, struct input *input, struct error *error)
{
    struct cursor in = cursor_over(input_peek(input, PIPE_HEADER_BYTES));
    if (span_is(cursor_take(&in, strlen(MAGIC)), BIG_ENDIAN_MAGIC))
        return error_set(error, ERROR_INPUT,
                         "this perf.data is from a big-endian machine, and is not read; give the "
                         "folded stacks from 'perf script | stackcollapse-perf.pl'");
    if (cursor_le(&in, 8) != PIPE_HEADER_BYTES)
        return read_file(perf, input, error);
    input_consume(input, PIPE_HEADER_BYTES);
    perf_read_records(perf, input, UINT64_MAX);
    return true;
}

static bool has_samples(const struct perfdata *perf, struct error *error)
{
    const struct perf_losses *losses = &perf->losses;
    if (perf->sample_count > 0)
        return true;
    if (perf->has_processor_trace)
        return error_set(error, ERROR_INPUT,
                         "the recording holds a processor trace (ETM or Intel PT), which is not "
                         "read, and no samples; record with -g and an event such as cpu-clock");
    if (!losses->has_stopped && losses->bad_records == 0)
        return error_set(error, ERROR_INPUT,
                         "the recording holds no samples; record for longer or at a higher rate");
    return error_set(error, ERROR_INPUT,
                     "the records are cut off or damaged at byte %" PRIu64 ", before any sample",
                     losses->bad_records ? losses->first_bad_offset : losses->stop_offset);
}

static void build_profile(struct perfdata *perf)
{
    struct profile *profile = perf->profile;
    profile->timeline.kind = TIMELINE_SAMPLED;
    profile->timeline.unit = UNIT_NS;
    time_bounds_finish(&perf->times);
    if (!perf->times.has_bounds)
        perf->times.least = perf->times.most = perf->times.latest;
    latest_recording(profile)->start = perf->times.least;
    latest_recording(profile)->end = perf->times.most;
    perf_add_metrics(&perf->events, profile);
    perf_binaries_sort(&perf->binaries);
    if (!perf_tasks_seal(&perf->tasks))
        return;
    if (perf->has_kernel_samples && !perf->is_simpleperf)
        perf_find_kernel_symbols(perf);
    perf_add_samples(perf);
    perf_note_losses(perf);
}

static struct timespec time_of_writing(const struct input *input)
{
    while (input->inner)
        input = input->inner;
    struct stat status;
    return input->file_bytes > 0 && fstat(input->descriptor, &status) == 0 ? status.st_mtim
                                                                           : (struct timespec){0};
}

static int plain_descriptor(const struct input *input)
{
    bool is_plain =
        !input->inner && input->archive_bytes == 0 && input->file_bytes > 0 &&
        lseek(input->descriptor, 0, SEEK_CUR) == (off_t)(input->buffer_offset + input->end);
    return is_plain ? input->descriptor : -1;
}

static bool read_perfdata(const struct reading *reading)
{
    struct profile *profile = reading->profile;
    struct perfdata perf = {.profile = profile,
                            .symbols = reading->symbols,
                            .descriptor = plain_descriptor(reading->input),
                            .recording_time = time_of_writing(reading->input),
                            .binaries = {.profile = profile},
                            .tasks = {.profile = profile}};
    bool ok = read_input(&perf, reading->input, reading->error) && !profile_failed(profile) &&
              has_samples(&perf, reading->error);
    if (ok)
        build_profile(&perf);
    perf_events_free(&perf.events);
    perf_binaries_free(&perf.binaries);
    perf_tasks_free(&perf.tasks);
    map_free(&perf.symbol_maps);
    frame_rules_free(&perf.frame_rules);
    spool_free(&perf.samples);
    return ok;
}

const struct reader perfdata_reader = {"perf.data", probe, read_perfdata};
