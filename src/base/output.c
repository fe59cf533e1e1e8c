/* Writes an output to an unnamed file in the target's directory, and renames it into place once it
 * is complete. Standard output, devices and pipes cannot be replaced, and are written in place. */
#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/decompress.h"
#include "base/path.h"
#include "base/temporary_file.h"

enum { COPY_BYTES = 64 << 10 };

static bool fail(const struct output *output, struct error *error)
{
    return error_set(error, ERROR_OUTPUT, "cannot write %s: %s", output->name, strerror(errno));
}

/* The directory of `path`, in `buffer` or in static storage. */
static const char *directory_of(const char *path, char buffer[PATH_MAX])
{
    snprintf(buffer, PATH_MAX, "%s", path);
    return dirname(buffer);
}

/* Opens an unnamed file in the target's directory or, without a target, in the temporary one. */
static FILE *open_unnamed_beside(const char *target)
{
    char buffer[PATH_MAX];
    int descriptor =
        temporary_file_open(target ? directory_of(target, buffer) : temporary_directory());
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (descriptor >= 0 && !stream)
        close(descriptor);
    return stream;
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    if (strcmp(path, "-") == 0) {
        *output = (struct output){.stream = stdout, .name = "standard output"};
        return true;
    }
    *output = (struct output){.name = path};
    bool is_gzipped = path_has_extension(span_of(path), ".gz");
    if (!is_gzipped && path[path_without_compression(path).size])
        return error_set(error, ERROR_USAGE,
                         "%s: gzip is the only compression that is written; end the name in .gz",
                         path);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        output->stream = fopen(path, "wb");
    } else {
        /* A symbolic link stays, and the file that it names is replaced. */
        output->target = exists ? realpath(path, NULL) : strdup(path);
        output->stream = output->target ? open_unnamed_beside(output->target) : NULL;
    }
    if (output->stream && is_gzipped) {
        output->gzipped = output->stream;
        output->stream = open_unnamed_beside(output->target);
    }
    if (output->stream)
        return true;
    fail(output, error);
    if (output->gzipped)
        fclose(output->gzipped);
    output->gzipped = NULL;
    free(output->target);
    return false;
}

static bool copy_to(int source, const char *path)
{
    int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (copy < 0)
        return false;
    char buffer[COPY_BYTES];
    off_t offset = 0;
    ssize_t count;
    while ((count = pread(source, buffer, sizeof buffer, offset)) > 0 &&
           write_fully(copy, buffer, (size_t)count))
        offset += count;
    return close(copy) == 0 && count == 0;
}

/* Linux can link an unnamed file in place. Elsewhere it has to be copied. */
static bool give_name(int descriptor, const char *path)
{
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ||
           copy_to(descriptor, path);
}

static bool replace_target(const struct output *output, struct error *error)
{
    struct stat unnamed;
    if (fstat(fileno(output->stream), &unnamed) != 0)
        return fail(output, error);
    /* Threads and containers can share a process id, but no two open files share an inode. */
    char buffer[PATH_MAX];
    char staged[PATH_MAX + 64];
    snprintf(staged, sizeof staged, "%s/.tracemill-%ju", directory_of(output->target, buffer),
             (uintmax_t)unnamed.st_ino);
    /* No signal may come while the staged name exists. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    struct stat old;
    bool ok = give_name(fileno(output->stream), staged);
    if (ok && stat(output->target, &old) == 0)
        chmod(staged, old.st_mode & 0777);
    ok = (ok && rename(staged, output->target) == 0) || fail(output, error);
    if (!ok)
        unlink(staged);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok;
}

/* Content that is gzipped already, such as pprof, is copied as it is. */
static bool gzip_draft(int draft, int file)
{
    char buffer[COPY_BYTES];
    ssize_t count = pread(draft, buffer, sizeof buffer, 0);
    bool is_gzipped =
        count > 0 && span_starts_with((struct span){buffer, (size_t)count}, GZIP_MAGIC);
    int descriptor = dup(file);
    gzFile gzip = descriptor < 0 ? NULL : gzdopen(descriptor, is_gzipped ? "wT" : "w");
    if (!gzip) {
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    for (off_t offset = 0; count > 0 && gzwrite(gzip, buffer, (unsigned)count) == count;) {
        offset += count;
        count = pread(draft, buffer, sizeof buffer, offset);
    }
    return gzclose(gzip) == Z_OK && count == 0;
}

bool output_flush(const struct output *output, struct error *error)
{
    return (fflush(output->stream) == 0 && !ferror(output->stream)) || fail(output, error);
}

bool output_close(struct output *output, bool is_complete, struct error *error)
{
    bool ok = is_complete && error->kind == ERROR_NONE && output_flush(output, error);
    if (output->gzipped) {
        ok = ok &&
             (gzip_draft(fileno(output->stream), fileno(output->gzipped)) || fail(output, error));
        fclose(output->stream);
        output->stream = output->gzipped;
    }
    if (ok && output->target)
        ok = replace_target(output, error);
    if (output->stream != stdout)
        fclose(output->stream);
    free(output->target);
    *output = (struct output){0};
    return ok;
}
