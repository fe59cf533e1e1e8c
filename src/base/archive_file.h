/* A zip or tar archive that comes from any input, and its members as inputs.
 *
 * libarchive walks an archive from front to back. So members are read fastest in their own order;
 * to reach an earlier one, the walk starts again. Only one member may be open at a time. */
#ifndef BASE_ARCHIVE_FILE_H
#define BASE_ARCHIVE_FILE_H

#include <locale.h>

#include "base/input.h"
#include "base/interner.h"

/* Joins the path of an archive and the name of a member, as Android and Java do. */
#define MEMBER_SEPARATOR "!/"
#define NO_MEMBER SIZE_MAX

enum { ARCHIVE_HEAD_BYTES = 512 };

/* A regular file, or a link. */
struct archive_member {
    const char *name;   /* without a leading "/" or "./" */
    const char *target; /* for a link: the name of what it stands for; else NULL */
    size_t position;    /* among all entries of the archive, from 1 */
};

/* Starts as {0}. */
struct archive_file {
    ARRAY(struct archive_member) members; /* of several with one name, only the last */
    char damage[128];                     /* why members may be missing, or empty */
    bool had_added_returns;

    struct span memory; /* the archive, unless it has a descriptor */
    int descriptor;
    bool has_descriptor, is_zip;
    unsigned depth;
    uint64_t size_bytes, stored_bytes, expanded_bytes;
    struct interner names, targets; /* the name of member n has the number n + 1 */
    locale_t utf8;
    struct archive *walk;
    size_t position; /* of the walk's entry; SIZE_MAX if it must start again */
};

/* `head` is the first ARCHIVE_HEAD_BYTES or more, or all of a shorter file. */
bool is_archive_head(struct span head);

/* Uses up `input`, which may be closed afterwards. Close the archive even if this fails. */
bool archive_file_open(struct archive_file *archive, struct input *input, struct error *error);
/* Opens an archive in memory, and borrows `bytes`. */
bool archive_file_open_memory(struct archive_file *archive, struct span bytes, struct error *error);
void archive_file_close(struct archive_file *archive);

/* The member with that name, or NO_MEMBER. */
size_t archive_file_find(const struct archive_file *archive, const char *name);

/* Whether a member counts as an input. Links do not, nor do hidden files such as macOS adds. */
bool archive_file_shows(const struct archive_file *archive, size_t member);

/* Opens an input on the bytes of a member, which are not decoded. */
void archive_file_read(struct archive_file *archive, size_t member, struct input *input);

#endif
