/* Lists and reads the members of an archive with libarchive. An archive that is not a plain file,
 * such as one from a pipe, is first copied to a temporary file, since reading it needs to seek. */
#include "base/archive_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/crlf.h"
#include "base/expansion.h"
#include "base/path.h"
#include "base/temporary_file.h"

enum { TAR_BLOCK_BYTES = 512, TAR_MAGIC_OFFSET = 257, READ_BYTES = 64 << 10 };

static bool is_zip_head(struct span head)
{
    return span_starts_with(head, "PK\3\4") || span_starts_with(head, "PK\5\6");
}

bool is_archive_head(struct span head)
{
    static const char posix[] = "ustar", gnu[] = "ustar  ";
    struct span magic = span_after(head, TAR_MAGIC_OFFSET);
    return is_zip_head(head) ||
           span_same(span_first(magic, sizeof posix), (struct span){posix, sizeof posix}) ||
           span_same(span_first(magic, sizeof gnu), (struct span){gnu, sizeof gnu});
}

/* No filter is enabled, so libarchive has no cause to run an external program. */
static int start_walk(struct archive_file *archive)
{
    archive_read_free(archive->walk);
    struct archive *walk = archive->walk = archive_read_new();
    archive->position = 0;
    if (!walk || (archive->is_zip ? archive_read_support_format_zip_seekable(walk)
                                  : archive_read_support_format_tar(walk)) != ARCHIVE_OK)
        return ARCHIVE_FATAL;
    if (!archive->has_descriptor)
        return archive_read_open_memory(walk, archive->memory.data, archive->memory.size);
    lseek(archive->descriptor, 0, SEEK_SET);
    return archive_read_open_fd(walk, archive->descriptor, READ_BYTES);
}

static bool lacked_memory(const struct archive_file *archive)
{
    return !archive->walk || archive_errno(archive->walk) == ENOMEM;
}

static const char *cause_of(const struct archive_file *archive)
{
    const char *cause = archive->walk ? archive_error_string(archive->walk) : NULL;
    return cause ? cause : "it is damaged";
}

/* libarchive spells names for the locale, and in the C locale would drop those beyond ASCII. */
static int next_entry(struct archive_file *archive, struct archive_entry **entry)
{
    locale_t before = uselocale(archive->utf8);
    int status = archive_read_next_header(archive->walk, entry);
    uselocale(before);
    archive->position++;
    return status == ARCHIVE_WARN ? ARCHIVE_OK : status;
}

static const char *without_root(const char *name)
{
    while (name[0] == '/' || (name[0] == '.' && name[1] == '/'))
        name++;
    return name;
}

/* A symbolic link is relative to its own directory, and a hard one to the archive. */
static bool find_target(struct archive_file *archive, struct archive_entry *entry,
                        struct archive_member *member)
{
    const char *hard = archive_entry_hardlink(entry);
    const char *soft = archive_entry_symlink(entry);
    if (!hard && !soft)
        return true;
    struct text target = {0};
    text_append(&target,
                (struct span){member->name,
                              hard ? 0 : (size_t)(path_base_name(member->name) - member->name)});
    text_add(&target, without_root(hard ? hard : soft));
    uint32_t number = target.failed ? 0 : interner_add(&archive->targets, text_span(&target));
    member->target = interner_get(&archive->targets, number).data;
    text_free(&target);
    return number != 0;
}

static bool add_member(struct archive_file *archive, struct archive_entry *entry)
{
    char numbered[32];
    const char *name = archive_entry_pathname(entry);
    if (!name) {
        snprintf(numbered, sizeof numbered, "member-%zu", archive->position);
        name = numbered;
    }
    if (archive_entry_filetype(entry) != AE_IFREG && archive_entry_filetype(entry) != AE_IFLNK &&
        !archive_entry_hardlink(entry))
        return true;
    uint32_t number = interner_add(&archive->names, span_of(without_root(name)));
    struct archive_member member = {interner_get(&archive->names, number).data, NULL,
                                    archive->position};
    if (number == 0 || !find_target(archive, entry, &member))
        return false;
    /* tar stores a file that it was given twice as a link to itself. */
    if (member.target && strcmp(member.target, member.name) == 0 &&
        number <= archive->members.count)
        return true;
    if (!ARRAY_EXTEND(&archive->members, number))
        return false;
    archive->members.items[number - 1] = member;
    return true;
}

static bool list_members(struct archive_file *archive, struct error *error)
{
    archive->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    struct archive_entry *entry;
    int status = start_walk(archive);
    while (status == ARCHIVE_OK && (status = next_entry(archive, &entry)) == ARCHIVE_OK) {
        if (archive->position > LIMIT_ARCHIVE_MEMBERS)
            return error_set(error, ERROR_INPUT,
                             "the archive has more than %u members, which is the limit",
                             LIMIT_ARCHIVE_MEMBERS);
        if (!add_member(archive, entry))
            return error_no_memory(error);
    }
    archive->position = SIZE_MAX;
    /* libarchive does not notice if the empty block that ends a tar is missing. */
    if (status == ARCHIVE_EOF && !archive->is_zip &&
        (uint64_t)archive_read_header_position(archive->walk) + TAR_BLOCK_BYTES >
            archive->size_bytes)
        status = ARCHIVE_FATAL;
    if (status != ARCHIVE_EOF && lacked_memory(archive))
        return error_no_memory(error);
    if (status != ARCHIVE_EOF && (archive->is_zip || archive->members.count == 0))
        return error_set(error, ERROR_INPUT,
                         "the archive is cut off or damaged, so that its list of members cannot be "
                         "read; copy it again%s",
                         archive->is_zip ? ", or try zip -FF" : "");
    if (status != ARCHIVE_EOF && !*archive->damage)
        snprintf(archive->damage, sizeof archive->damage, "it is cut off or damaged after %.80s",
                 ARRAY_LAST(&archive->members).name);
    return true;
}

/* A zip is read from its end, and members are read more than once. A pipe allows neither. */
static bool copy_to_file(struct archive_file *archive, struct input *input, struct error *error)
{
    archive->descriptor = temporary_file_open(temporary_directory());
    bool ok = archive->has_descriptor = archive->descriptor >= 0;
    for (struct span bytes; ok && (bytes = input_peek(input, 1)).size > 0;) {
        ok = write_fully(archive->descriptor, bytes.data, bytes.size);
        archive->size_bytes += bytes.size;
        input_consume(input, bytes.size);
    }
    return ok || error_set(error, ERROR_OUTPUT,
                           "cannot copy the archive into %s: %s; set TMPDIR elsewhere",
                           temporary_directory(), strerror(errno));
}

static bool share_file(struct archive_file *archive, const struct input *input, struct error *error)
{
    archive->descriptor = fcntl(input->descriptor, F_DUPFD_CLOEXEC, 0);
    archive->has_descriptor = archive->descriptor >= 0;
    archive->size_bytes = input->file_bytes;
    return archive->has_descriptor || error_set(error, ERROR_INPUT, "%s", strerror(errno));
}

static bool open_as_it_is(struct archive_file *archive, struct input *input, struct error *error)
{
    bool is_file = !input->inner && input->file_bytes > 0;
    archive->is_zip = !is_archive_head(input_peek(input, ARCHIVE_HEAD_BYTES)) ||
                      is_zip_head(input_peek(input, ARCHIVE_HEAD_BYTES));
    archive->depth = input->depth + 1;
    archive->had_added_returns = input->had_added_returns;
    if (archive->depth > LIMIT_NESTING)
        return error_set(error, ERROR_INPUT,
                         "archives lie more than %u deep in each other, which is the limit",
                         LIMIT_NESTING);
    bool ok = is_file ? share_file(archive, input, error) : copy_to_file(archive, input, error);
    archive->stored_bytes = is_file ? input->file_bytes : input_stored_bytes(input);
    memcpy(archive->damage, input->damage, sizeof archive->damage);
    return ok && error_forward(error, &input->failure) && list_members(archive, error);
}

/* A tar has checksums on its headers only, but is always made of whole blocks. */
static enum soundness judge_archive(struct input *input)
{
    struct archive_file archive = {0};
    struct error ignored = {0};
    bool is_listed = open_as_it_is(&archive, input, &ignored);
    bool is_whole = is_listed && !*archive.damage &&
                    (archive.is_zip || archive.size_bytes % TAR_BLOCK_BYTES == 0);
    for (size_t i = 0; is_whole && i < archive.members.count; i++) {
        struct input member;
        archive_file_read(&archive, i, &member);
        input_skip(&member, UINT64_MAX);
        is_whole = !*member.damage && member.failure.kind == ERROR_NONE;
        input_close(&member);
    }
    archive_file_close(&archive);
    return is_whole ? SOUNDNESS_PROVEN : is_listed ? SOUNDNESS_PARTIAL : SOUNDNESS_NONE;
}

bool archive_file_open(struct archive_file *archive, struct input *input, struct error *error)
{
    crlf_undo(input, (struct crlf_test){judge_archive, CRLF_NEVER_BY_COUNT});
    return open_as_it_is(archive, input, error);
}

bool archive_file_open_memory(struct archive_file *archive, struct span bytes, struct error *error)
{
    archive->memory = bytes;
    archive->is_zip = true;
    archive->size_bytes = archive->stored_bytes = bytes.size;
    return list_members(archive, error);
}

void archive_file_close(struct archive_file *archive)
{
    archive_read_free(archive->walk);
    if (archive->has_descriptor)
        close(archive->descriptor);
    if (archive->utf8)
        freelocale(archive->utf8);
    ARRAY_FREE(&archive->members);
    interner_free(&archive->names);
    interner_free(&archive->targets);
    *archive = (struct archive_file){0};
}

size_t archive_file_find(const struct archive_file *archive, const char *name)
{
    uint32_t number = interner_find(&archive->names, span_of(name));
    return number > 0 ? number - 1 : NO_MEMBER;
}

bool archive_file_shows(const struct archive_file *archive, size_t member)
{
    const struct archive_member *entry = &archive->members.items[member];
    return !entry->target && path_base_name(entry->name)[0] != '.';
}

static size_t give_up(struct archive_file *archive, struct input *input)
{
    const char *cause = cause_of(archive);
    struct span summary = span_trim((struct span){cause, MIN_OF(strcspn(cause, ":(\n"), 50)});
    if (lacked_memory(archive))
        error_no_memory(&input->failure);
    snprintf(input->damage, sizeof input->damage, "%.50s cannot be unpacked: %.*s",
             path_base_name(input->name), SPAN_ARGS(summary));
    archive->position = SIZE_MAX;
    return 0;
}

static size_t read_member(struct input *input, char *buffer, size_t size)
{
    struct archive_file *archive = input->source.context;
    /* libarchive withholds all of a read that ends in damage, so reads are short. */
    la_ssize_t count = archive_read_data(archive->walk, buffer, MIN_OF(size, (size_t)READ_BYTES));
    if (count < 0)
        return give_up(archive, input);
    archive->expanded_bytes += (uint64_t)count;
    limit_expansion("the archive", archive->stored_bytes, archive->expanded_bytes, &input->failure);
    return (size_t)count;
}

void archive_file_read(struct archive_file *archive, size_t member, struct input *input)
{
    const struct archive_member *wanted = &archive->members.items[member];
    input_open_source(input, wanted->name, (struct input_source){read_member, NULL, archive});
    input->depth = archive->depth;
    input->archive_bytes = archive->stored_bytes;
    input->had_added_returns = archive->had_added_returns;
    int status = archive->position < wanted->position ? ARCHIVE_OK : start_walk(archive);
    for (struct archive_entry *entry; status == ARCHIVE_OK && archive->position < wanted->position;)
        status = next_entry(archive, &entry);
    if (status != ARCHIVE_OK) {
        /* The same walk has worked before, so a failure without a message is a lack of memory. */
        if (!archive->walk || !archive_error_string(archive->walk))
            error_no_memory(&input->failure);
        give_up(archive, input);
        input->ended = true;
    }
}
