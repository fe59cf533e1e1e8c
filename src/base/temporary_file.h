/* Temporary files that have no name, so that nothing is left behind however the process ends. */
#ifndef BASE_TEMPORARY_FILE_H
#define BASE_TEMPORARY_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* $TMPDIR, or /tmp. */
const char *temporary_directory(void);

/* A descriptor open for reading and writing, or -1 with errno set. */
int temporary_file_open(const char *directory);

/* False, with errno set, unless every byte was written. */
bool write_fully(int descriptor, const void *bytes, size_t size);

#endif
