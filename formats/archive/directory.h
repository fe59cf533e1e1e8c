/* Reads a recording that is a directory, such as a qtrace with its symbols, out of an archive.
 * Its reader opens many files at once, by name, so they are unpacked for it and removed again. */
#ifndef FORMATS_ARCHIVE_DIRECTORY_H
#define FORMATS_ARCHIVE_DIRECTORY_H

#include "formats/archive/contents.h"

bool archive_read_directory(struct archive_contents *contents,
                            const struct archived_recording *recording,
                            const struct reading *reading);

#endif
