/* Decompresses gzip with zlib, and the other formats with libarchive's filters. Damage ends the
 * stream and is recorded in the input, so that the bytes before it can still be used. */
#include "base/decompress.h"

#include <archive.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/array.h"

static void record_damage(struct input *input, const char *format_name, bool is_cut)
{
    snprintf(input->damage, sizeof input->damage, "the %s data %s near byte %" PRIu64, format_name,
             is_cut ? DECOMPRESS_CUT_OFF : "is damaged", input_offset(input->inner));
}

/* Gzip goes through zlib itself: libarchive does not compare its checksum. */
struct gunzip {
    z_stream stream;
    int status; /* of the latest inflate() */
};

static size_t read_gzip(struct input *input, char *buffer, size_t size)
{
    struct gunzip *gunzip = input->source.context;
    z_stream *stream = &gunzip->stream;
    stream->next_out = (Bytef *)buffer;
    stream->avail_out = (uInt)size;
    while (stream->avail_out == size) {
        struct span ahead = span_first(input_peek(input->inner, strlen(GZIP_MAGIC)), UINT_MAX);
        /* As in gzip(1), another stream may follow, and anything else after one is padding. */
        if (gunzip->status == Z_STREAM_END && !span_starts_with(ahead, GZIP_MAGIC))
            break;
        if (gunzip->status == Z_STREAM_END)
            gunzip->status = inflateReset(stream);
        if (gunzip->status != Z_OK) {
            if (gunzip->status == Z_MEM_ERROR)
                error_no_memory(&input->failure);
            record_damage(input, "gzip", gunzip->status == Z_BUF_ERROR);
            break;
        }
        stream->next_in = (const Bytef *)ahead.data;
        stream->avail_in = (uInt)ahead.size;
        gunzip->status = inflate(stream, Z_NO_FLUSH);
        input_consume(input->inner, ahead.size - stream->avail_in);
    }
    return size - stream->avail_out;
}

static void close_gzip(void *context)
{
    inflateEnd(&((struct gunzip *)context)->stream);
    free(context);
}

static void push_gzip(struct input *input)
{
    enum { WITH_GZIP_HEADER = 16 };
    struct gunzip *gunzip = calloc(1, sizeof *gunzip);
    if (gunzip)
        gunzip->status = inflateInit2(&gunzip->stream, MAX_WBITS + WITH_GZIP_HEADER);
    input_push(input, (struct input_source){read_gzip, close_gzip, gunzip});
}

/* The other formats are filters of libarchive. A file starts with `magic`, and has `more` in its
 * head. */
static const struct filter {
    const char *name, *magic, *more;
    int (*enable)(struct archive *);
} filters[] = {
    {"xz", "\3757zXZ", "", archive_read_support_filter_xz},
    {"Zstandard", "\x28\xB5\x2F\xFD", "", archive_read_support_filter_zstd},
    {"Zstandard", "\x50\x2A\x4D\x18", "", archive_read_support_filter_zstd}, /* from pzstd */
    {"bzip2", "BZh", "1AY&SY", archive_read_support_filter_bzip2},
    {"bzip2", "BZh", "\x17rE8P\x90", archive_read_support_filter_bzip2}, /* empty */
};

static const struct filter *find_filter(struct span head)
{
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if (span_starts_with(head, filters[i].magic) &&
            span_find(span_first(head, MAGIC_BYTES), filters[i].more) != SPAN_ABSENT)
            return &filters[i];
    return NULL;
}

struct filtering {
    const struct filter *filter;
    struct archive *reader;
    struct input *stored;
    bool has_met_end;    /* of the stored bytes */
    struct span pending; /* decompressed, and not yet passed on */
};

static la_ssize_t feed(struct archive *reader, void *context, const void **bytes)
{
    (void)reader;
    struct filtering *filtering = context;
    struct span ahead = input_peek(filtering->stored, 1);
    input_consume(filtering->stored, ahead.size);
    filtering->has_met_end = ahead.size == 0;
    *bytes = ahead.data;
    return (la_ssize_t)ahead.size;
}

static int start_filter(struct filtering *filtering, struct input *input)
{
    struct archive *reader = filtering->reader = archive_read_new();
    struct archive_entry *entry;
    filtering->stored = input->inner;
    int status = reader ? filtering->filter->enable(reader) : ARCHIVE_FATAL;
    /* The warning says that libarchive would run an external program, which it must never do. */
    if (status == ARCHIVE_WARN)
        error_record(&input->failure, ERROR_INPUT,
                     "this libarchive was built without %s; unpack the file first",
                     filtering->filter->name);
    if (status != ARCHIVE_OK || archive_read_support_format_raw(reader) != ARCHIVE_OK ||
        archive_read_support_format_empty(reader) != ARCHIVE_OK) {
        error_no_memory(&input->failure);
        return ARCHIVE_EOF;
    }
    status = archive_read_open(reader, filtering, NULL, feed, NULL);
    return status == ARCHIVE_OK ? archive_read_next_header(reader, &entry) : status;
}

static size_t read_filtered(struct input *input, char *buffer, size_t size)
{
    struct filtering *filtering = input->source.context;
    int status = filtering->reader ? ARCHIVE_OK : start_filter(filtering, input);
    while (status == ARCHIVE_OK && filtering->pending.size == 0) {
        const void *block = NULL;
        la_int64_t offset;
        status =
            archive_read_data_block(filtering->reader, &block, &filtering->pending.size, &offset);
        filtering->pending.data = block;
    }
    if (status != ARCHIVE_OK) {
        if (status != ARCHIVE_EOF && archive_errno(filtering->reader) == ENOMEM)
            error_no_memory(&input->failure);
        else if (status != ARCHIVE_EOF)
            record_damage(input, filtering->filter->name, filtering->has_met_end);
        return 0;
    }
    size = MIN_OF(size, filtering->pending.size);
    memcpy(buffer, filtering->pending.data, size);
    filtering->pending = span_after(filtering->pending, size);
    return size;
}

static void close_filter(void *context)
{
    archive_read_free(((struct filtering *)context)->reader);
    free(context);
}

bool is_compressed_head(struct span head)
{
    return span_starts_with(head, GZIP_MAGIC) || find_filter(head);
}

void decompress_push(struct input *input)
{
    struct span head = input_peek(input, MAGIC_BYTES);
    const struct filter *filter = find_filter(head);
    input->was_compressed |= is_compressed_head(head);
    if (filter) {
        struct filtering *filtering = calloc(1, sizeof *filtering);
        if (filtering)
            filtering->filter = filter;
        input_push(input, (struct input_source){read_filtered, close_filter, filtering});
    } else if (span_starts_with(head, GZIP_MAGIC)) {
        push_gzip(input);
    }
}
