/* Extracts the dex files from a container. A zip file's are found by name, and those in a vdex or
 * odex file by their magic number, since the layout around them changes with each release of
 * Android. */
#include "symbols/java/dex_archive.h"

#include <stdio.h>

#include "base/archive_file.h"
#include "base/limits.h"

#define COMPACT_MAGIC "cdex001"
#define USE_THE_APK "; give the apk or jar that it was made from"

enum { MOST_PARTS = 1024, ENTRY_NAME_BYTES = 48 };

/* Room for a part of `size` bytes, or NULL. */
static struct dex_part *add_part(struct dex_archive *archive, uint64_t size, struct error *error)
{
    uint64_t total = MIN_OF(size, (uint64_t)LIMIT_EXPANDED_BYTES + 1);
    for (size_t i = 0; i < archive->count; i++)
        total += archive->items[i].dex.bytes.size;
    if (total > LIMIT_EXPANDED_BYTES || archive->count == MOST_PARTS) {
        error_record(error, ERROR_INPUT,
                     "it holds more than %d dex files or %u MiB of them, which is the limit",
                     MOST_PARTS, LIMIT_EXPANDED_BYTES >> 20);
        return NULL;
    }
    struct dex_part part = {.bytes = malloc((size_t)size + 1), .file_offset = DEX_COMPRESSED};
    if (part.bytes && ARRAY_PUSH(archive, part))
        return &ARRAY_LAST(archive);
    free(part.bytes);
    error_no_memory(error);
    return NULL;
}

static bool copy_part(struct dex_archive *archive, struct span bytes, uint64_t file_offset,
                      struct error *error)
{
    struct dex_part *part = add_part(archive, bytes.size, error);
    if (!part)
        return false;
    memcpy(part->bytes, bytes.data, bytes.size);
    part->file_offset = file_offset;
    return dex_read(&part->dex, (struct span){part->bytes, bytes.size}, error);
}

/* The layout around embedded dex files changes with each release of Android, but they keep their
 * magic. */
static bool find_embedded_parts(struct dex_archive *archive, struct span bytes, struct error *error)
{
    for (struct span rest = bytes; rest.size > 0;) {
        rest = span_after(rest, span_find(rest, "dex\n0"));
        uint32_t size = dex_size(rest);
        if (size > 0 && !copy_part(archive, span_first(rest, size), bytes.size - rest.size, error))
            return false;
        rest = span_after(rest, MAX_OF(size, 1));
    }
    if (archive->count > 0)
        return true;
    return error_set(error, ERROR_INPUT, "this is ART's or Dalvik's cache of an app, and it %s",
                     span_find(bytes, COMPACT_MAGIC) != SPAN_ABSENT
                         ? "holds compact dex, which is not read" USE_THE_APK
                         : "holds no dex file" USE_THE_APK);
}

/* libarchive does not tell where a member lies, but a dex header holds a hash of all the rest. */
static uint64_t find_stored(struct span whole, struct span dex)
{
    const char *found =
        memmem(whole.data, whole.size, dex.data, MIN_OF(dex.size, DEX_HEADER_BYTES));
    size_t offset = found ? (size_t)(found - whole.data) : 0;
    return found && span_same(span_first(span_after(whole, offset), dex.size), dex)
               ? offset
               : DEX_COMPRESSED;
}

static bool add_member(struct dex_archive *archive, struct archive_file *zip, size_t member,
                       struct span whole, struct error *error)
{
    struct input input;
    struct span bytes;
    archive_file_read(zip, member, &input);
    bool ok =
        input_take_all(&input, &bytes, error) &&
        (!*input.damage ||
         error_set(error, ERROR_INPUT, "the archive is damaged or cut short: %s", input.damage)) &&
        copy_part(archive, bytes, find_stored(whole, bytes), error);
    if (!ok)
        error_add_context(error, input.name);
    input_close(&input);
    return ok;
}

static size_t find_member(const struct archive_file *zip, size_t number)
{
    static const char *const directories[] = {"", "base/dex/"};
    size_t member = NO_MEMBER;
    for (size_t i = 0; member == NO_MEMBER && i < COUNT_OF(directories); i++) {
        char name[ENTRY_NAME_BYTES];
        /* With a precision of zero, the number 0 is not printed. */
        snprintf(name, sizeof name, "%sclasses%.0zu.dex", directories[i], number > 1 ? number : 0);
        member = archive_file_find(zip, name);
    }
    return member;
}

static bool read_zip(struct dex_archive *archive, struct span bytes, struct error *error)
{
    struct archive_file zip = {0};
    bool ok = archive_file_open_memory(&zip, bytes, error);
    for (size_t member; ok && (member = find_member(&zip, archive->count + 1)) != NO_MEMBER;)
        ok = add_member(archive, &zip, member, bytes, error);
    archive_file_close(&zip);
    return ok && (archive->count > 0 ||
                  error_set(error, ERROR_INPUT,
                            "the archive has no classes.dex: it holds class files or resources "
                            "only, or its code was moved to an odex or vdex file"));
}

static bool is_cache(struct span head)
{
    return span_starts_with(head, "vdex") || span_starts_with(head, "dey\n");
}

bool dex_archive_check_head(struct span head, struct error *error)
{
    if (span_starts_with(head, "dex\n") || span_starts_with(head, "PK") || is_cache(head))
        return true;
    if (span_starts_with(head, COMPACT_MAGIC))
        return error_set(error, ERROR_INPUT,
                         "this is compact dex, ART's own form of a dex file, which is not "
                         "read" USE_THE_APK);
    if (span_starts_with(head, "\177ELF"))
        return error_set(error, ERROR_INPUT,
                         "this is an ELF file, as ART's odex and oat files are: machine code and "
                         "no bytecode; give its directory as --symbols");
    return error_set(error, ERROR_INPUT, "this is not a dex, jar or apk file");
}

bool dex_archive_read(struct dex_archive *archive, struct span bytes, struct error *error)
{
    *archive = (struct dex_archive){0};
    if (!dex_archive_check_head(bytes, error))
        return false;
    if (span_starts_with(bytes, "PK"))
        return read_zip(archive, bytes, error);
    return is_cache(bytes) ? find_embedded_parts(archive, bytes, error)
                           : copy_part(archive, bytes, 0, error);
}

void dex_archive_free(struct dex_archive *archive)
{
    for (size_t i = 0; i < archive->count; i++) {
        dex_free(&archive->items[i].dex);
        free(archive->items[i].bytes);
    }
    ARRAY_FREE(archive);
}
