/* Whether an output may replace the file that has its name. Both checks are quick, so that they
 * can come before the work, and both refuse with ERROR_USAGE. */
#ifndef LOAD_OVERWRITE_H
#define LOAD_OVERWRITE_H

#include "load/loader.h"

/* Which recordings an output may replace. */
enum replaceable {
    REPLACE_NO_RECORDING,
    REPLACE_OWN_RECORDINGS, /* those that tracemill has written */
    REPLACE_OWN_OR_FOLDED,  /* and folded stacks, which do not say who wrote them */
};

/* Refuses a file that loading `inputs` reads, under whatever name, and standard input. */
bool overwrite_check_inputs(const char *path, const string_list *inputs,
                            const struct load_options *options, struct error *error);

/* Refuses a file by what it is: a recording, an archive, a program or source code. That covers what
 * a search for symbols or sources may read, and a wildcard after -o. */
bool overwrite_check_content(const char *path, enum replaceable replaceable, struct error *error);

#endif
