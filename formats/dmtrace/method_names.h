/* Parses the names of threads and methods in a method trace's key. */
#ifndef FORMATS_DMTRACE_METHOD_NAMES_H
#define FORMATS_DMTRACE_METHOD_NAMES_H

#include "model/profile.h"

/* Undoes modified UTF-8, and the \xNN of writers that keep to printable ASCII. */
const char *parse_key_name(struct profile *profile, struct span name);

/* `line` is a method's line without its id. With `is_raw`, native code too is class.name. */
struct function parse_method(struct profile *profile, struct span line, bool is_raw);

#endif
