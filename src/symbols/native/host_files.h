/* The files of this machine that a recording made on it refers to, in the places where perf and
 * gdb look for them. */
#ifndef SYMBOLS_NATIVE_HOST_FILES_H
#define SYMBOLS_NATIVE_HOST_FILES_H

#include <time.h>

#include "base/text.h"
#include "symbols/native/elf_cache.h"

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

/* What a recording knows of a file that ran. Numbers are 0, and strings empty, if it does not. */
struct recorded_file {
    const char *path, *build_id;
    uint64_t inode, generation;
    struct elf_mapping mapping;
    struct timespec recording_time; /* when the recording was last written */
    bool is_from_this_kernel;       /* so that its vDSO is the one that this process has */
};

/* A file with the recorded build id: at the recorded path, in perf's cache or among the system's
 * debug files. With no build id, the file at the recorded path if it is the very one that ran.
 * Otherwise NULL, with a line in `diagnosis`. Its symbols are not yet loaded. */
const struct elf_image *host_file_find(struct elf_cache *files,
                                       const struct recorded_file *recorded,
                                       struct text *diagnosis);

/* Sets `path` to candidate number `position`, from 0, among the places where a file of that build
 * may be kept. False after the last. */
bool host_build_path(struct text *path, const char *build_id, size_t position);

/* Sets `path` to a file, such as "kallsyms", that perf's cache may have for that build. */
const char *host_cache_path(struct text *path, const char *build_id, const char *name);

#endif
