/* A zip archive that comes from any input, and its members as inputs. */
#ifndef FORMATS_ZIP_ARCHIVE_H
#define FORMATS_ZIP_ARCHIVE_H

#include "base/array.h"
#include "base/input.h"

/* Starts as {0}. */
struct archive {
    struct zip *zip;
    uint64_t stored_bytes, expanded_bytes;
    /* What the open input reads. */
    const uint64_t *members;
    size_t members_left;
    struct zip_file *member;
};

/* Uses up `input`. Close the archive whether or not this succeeds. */
bool archive_open(struct archive *archive, struct input *input, struct error *error);
void archive_close(struct archive *archive);

uint64_t archive_member_count(const struct archive *archive);
const char *archive_member_name(const struct archive *archive, uint64_t member);

/* Opens an input on some members, one after another. Only one input may be open at a time. */
void archive_read(struct archive *archive, const uint64_t *members, size_t count,
                  struct input *input);

#endif
