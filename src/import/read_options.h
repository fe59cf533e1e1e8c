/* How the user wants inputs to be read. Starts as {0}, which gives every default. */
#ifndef IMPORT_READ_OPTIONS_H
#define IMPORT_READ_OPTIONS_H

#include "base/input.h"
#include "base/quantity.h"
#include "model/needs.h"

/* Which part of a system trace becomes the call tree. The default is the first that it has. */
enum source {
    SOURCE_DEFAULT,
    SOURCE_SAMPLES,
    SOURCE_SLICES,
    SOURCE_METHODS,
    SOURCE_ASYNC,
    SOURCE_HEAP,
    SOURCE_COUNT
};
enum frames_mode { FRAMES_MIXED, FRAMES_NATIVE, FRAMES_JAVA };

struct read_options {
    unsigned needs;     /* see model/needs.h */
    int source;         /* an enum source */
    int frames;         /* an enum frames_mode */
    bool is_raw;        /* --raw: neither the loader nor a reader may tidy names */
    bool folds_inlined; /* applied by the loader, not by readers */
    bool is_sampled;    /* a method trace was made by sampling, whatever it looks like */
    /* a method trace was made by instrumentation, whatever it looks like */
    bool is_instrumented;
    struct quantity interval; /* between samples; the loader makes the metric `wall` from it */
    struct progress progress;
};

#endif
