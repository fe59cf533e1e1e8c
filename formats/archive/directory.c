/* Unpacks a directory of an archive into a temporary one, runs its reader there, and removes it.
 * The temporary path is then replaced by the archive's name in notes, errors and modules. */
#include "formats/archive/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/temporary_file.h"
#include "symbols/native/elf_store.h"

struct unpacking {
    struct archive_file *file;
    struct span prefix; /* of the members that belong to the directory */
    char root[PATH_MAX];
    struct interner created; /* files and directories, each after its parent */
    struct error damage;     /* of the first member that came out incomplete */
    struct error *error;
};

static bool fail(const struct unpacking *unpacking)
{
    return error_set(unpacking->error, ERROR_OUTPUT,
                     "cannot unpack the archive into %s: %s; set TMPDIR elsewhere",
                     temporary_directory(), strerror(errno));
}

/* The path below the root, or NULL for a member that is hidden or lies elsewhere. No part of it
 * starts with a dot, and no symbolic link is ever made, so no name can lead out of the root. */
static const char *wanted_path(const struct unpacking *unpacking, const char *name)
{
    if (strncmp(name, unpacking->prefix.data, unpacking->prefix.size) != 0)
        return NULL;
    name += unpacking->prefix.size;
    return name[0] != '.' && !strstr(name, "/.") ? name : NULL;
}

/* Makes the directories on the way too. The path is remembered first, so it is never left behind.
 */
static int create(struct unpacking *unpacking, const char *name)
{
    char path[PATH_MAX];
    errno = ENAMETOOLONG;
    if (snprintf(path, sizeof path, "%s/%s", unpacking->root, name) >= PATH_MAX)
        return -1;
    for (char *end = path + strlen(unpacking->root); end;) {
        end = strchr(end + 1, '/');
        if (end)
            *end = '\0';
        if (!interner_add(&unpacking->created, span_of(path))) {
            error_no_memory(unpacking->error);
            return -1;
        }
        if (end) {
            mkdir(path, S_IRWXU);
            *end = '/';
        }
    }
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

static bool unpack_member(struct unpacking *unpacking, size_t member, const char *name)
{
    int descriptor = create(unpacking, name);
    if (descriptor < 0)
        return fail(unpacking);
    struct input input;
    archive_file_read(unpacking->file, member, &input);
    bool ok = true;
    for (struct span bytes; ok && (bytes = input_peek(&input, 1)).size > 0;) {
        ok = write_fully(descriptor, bytes.data, bytes.size) || fail(unpacking);
        input_consume(&input, bytes.size);
    }
    if (*input.damage)
        error_record(&unpacking->damage, ERROR_INPUT, "%s", input.damage);
    ok = (close(descriptor) == 0 || fail(unpacking)) && ok &&
         error_forward(unpacking->error, &input.failure);
    input_close(&input);
    return ok;
}

/* A link becomes a copy of the member that it stands for, if the archive has that. */
static bool unpack(struct unpacking *unpacking)
{
    const struct archive_file *file = unpacking->file;
    bool ok = true;
    for (size_t i = 0; ok && i < file->members.count; i++) {
        const char *name = wanted_path(unpacking, file->members.items[i].name);
        size_t member = i;
        for (unsigned step = 0; member != NO_MEMBER && file->members.items[member].target; step++)
            member = step < LIMIT_NESTING
                         ? archive_file_find(file, file->members.items[member].target)
                         : NO_MEMBER;
        if (name && member != NO_MEMBER)
            ok = unpack_member(unpacking, member, name);
    }
    return ok;
}

static void remove_all(struct unpacking *unpacking)
{
    for (size_t number = unpacking->created.entries.count; number > 0; number--)
        remove(interner_get(&unpacking->created, (uint32_t)number).data);
    rmdir(unpacking->root);
    interner_free(&unpacking->created);
}

/* Messages name files as they lie in the archive, since the unpacked ones are gone. */
struct renaming {
    const char *root;
    struct text name, result;
};

static const char *renamed(struct renaming *renaming, const char *message)
{
    text_clear(&renaming->result);
    for (const char *found; (found = strstr(message, renaming->root));
         message = found + strlen(renaming->root))
        text_printf(&renaming->result, "%.*s%s", (int)(found - message), message,
                    text_string(&renaming->name));
    text_add(&renaming->result, message);
    return text_string(&renaming->result);
}

static void rename_in(struct renaming *renaming, struct profile *profile, const char **string)
{
    if (*string && strstr(*string, renaming->root))
        *string = profile_copy(profile, renamed(renaming, *string));
}

static void rename_everywhere(struct renaming *renaming, const struct reading *reading)
{
    struct profile *profile = reading->profile;
    for (size_t i = 0; i < profile->notes.count; i++) {
        rename_in(renaming, profile, &profile->notes.items[i].message);
        rename_in(renaming, profile, &profile->notes.items[i].advice);
    }
    for (module_id id = 0; id < profile->names.modules.count; id++) {
        rename_in(renaming, profile, &module_at(profile, id)->symbol_file);
        rename_in(renaming, profile, &module_at(profile, id)->diagnosis);
    }
    struct error cause = *reading->error;
    if (cause.kind != ERROR_NONE) {
        *reading->error = (struct error){0};
        /* The caller puts the recording's name before the message. */
        struct span message = span_of(cause.message);
        if (span_take_prefix(&message, renaming->root) && !span_take_prefix(&message, ": "))
            span_take_prefix(&message, "/");
        error_record(reading->error, cause.kind, "%s", renamed(renaming, message.data));
    }
    profile_check(profile, !renaming->name.failed && !renaming->result.failed &&
                               elf_store_rename(reading->symbols->elf, renaming->root,
                                                text_string(&renaming->name)));
}

bool archive_read_directory(struct archive_contents *contents,
                            const struct archived_recording *recording,
                            const struct reading *reading)
{
    struct unpacking unpacking = {
        .file = &contents->file, .prefix = recording->name, .error = reading->error};
    snprintf(unpacking.root, sizeof unpacking.root, "%s/tracemill-XXXXXX", temporary_directory());
    if (!mkdtemp(unpacking.root))
        return fail(&unpacking);
    bool ok = unpack(&unpacking) && recording->directory_reader->read(unpacking.root, reading);
    remove_all(&unpacking);
    struct renaming renaming = {.root = unpacking.root};
    text_add(&renaming.name, latest_recording(reading->profile)->path);
    if (contents->recordings.count == 1)
        text_printf(&renaming.name, MEMBER_SEPARATOR "%.*s", SPAN_ARGS(recording->name));
    if (span_ends_with(text_span(&renaming.name), "/"))
        text_cut(&renaming.name, renaming.name.size - 1);
    rename_everywhere(&renaming, reading);
    text_free(&renaming.name);
    text_free(&renaming.result);
    if (ok && unpacking.damage.kind != ERROR_NONE)
        profile_note(reading->profile,
                     (struct note){.kind = NOTE_LOSS,
                                   .code = "zip-member-damaged",
                                   .advice = "Copy the archive again."},
                     "A file is incomplete or wrong: %s.", unpacking.damage.message);
    return ok;
}
