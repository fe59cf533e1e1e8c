/* Opens temporary files with O_TMPFILE or, where that is not supported, with mkstemp() and an
 * immediate unlink(). */
#include "base/temporary_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *temporary_directory(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

int temporary_file_open(const char *directory)
{
#ifdef O_TMPFILE
    int unnamed = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (unnamed >= 0)
        return unnamed;
#endif
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.tracemill-XXXXXX", directory);
    int descriptor = mkstemp(path);
    if (descriptor >= 0) {
        unlink(path);
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    return descriptor;
}

bool write_fully(int descriptor, const void *bytes, size_t size)
{
    for (const char *next = bytes; size > 0;) {
        ssize_t count = write(descriptor, next, size);
        if (count < 0 && errno != EINTR)
            return false;
        if (count > 0) {
            next += count;
            size -= (size_t)count;
        }
    }
    return true;
}
