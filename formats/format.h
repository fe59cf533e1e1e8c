/* The interface of a file format: a reader, a writer or both. registry.c lists them all.
 *
 * The registry shows the head of an input to every reader's `probe`, and the highest bid wins. That
 * reader's `read` then fills the profile, with names as they were recorded. */
#ifndef FORMATS_FORMAT_H
#define FORMATS_FORMAT_H

#include <stdio.h>

#include "import/read_options.h"
#include "model/profile.h"
#include "symbols/symbols.h"

/* What a reader is given: one input, and the profile to fill. */
struct reading {
    struct input *input;
    struct profile *profile;
    const struct read_options *options;
    struct symbols *symbols;
    struct error *error;
};

enum { PROBE_BYTES = 64 << 10 };

enum probe {
    PROBE_NO,
    PROBE_MAYBE,  /* it parses, but so might another format */
    PROBE_LIKELY, /* its structure is there */
    PROBE_SURE,   /* it has the format's magic number */
};

struct reader {
    const char *name;
    /* `head` is the first PROBE_BYTES, or all of a shorter file. */
    enum probe (*probe)(struct span head);
    /* Adds at least one metric, and all that can be trusted, with a note for what cannot. Fails
     * only if nothing can, with the place and the cause. The registry adds the file's name, and
     * reports profile->failure and input->failure. It also notes input->damage, unless the reader
     * has reported that in a note of its own and emptied it. */
    bool (*read)(const struct reading *reading);
};

/* A format whose recordings are directories. */
struct directory_reader {
    const char *name;
    /* A directory that has one of these files, plain or compressed, is a recording. */
    const char *markers[3]; /* up to a NULL */
    /* The prefixes of the paths of the recording's own files, relative to the directory. */
    const char *prefixes[3]; /* up to a NULL */
    /* Like reader.read, but its errors name the directory. reading->input is not used. */
    bool (*read)(const char *directory, const struct reading *reading);
};

enum clock_choice { CLOCK_DEFAULT, CLOCK_CPU, CLOCK_WALL };

struct write_options {
    const char *metric; /* NULL unless the user chose one */
    int clock;          /* an enum clock_choice */
    uint64_t max_depth; /* 0 for the format's default */
    struct quantity min_duration;
    bool by_thread;
    /* The command line that writes this file, for advice that adds an option to it, or NULL. */
    const char *command;
};

struct writer {
    const char *name;
    const char *extensions[5]; /* up to a NULL */
    unsigned needs;
    bool is_binary;
    /* May add notes to the profile. */
    bool (*write)(struct profile *profile, const struct write_options *options, FILE *stream,
                  struct error *error);
};

#endif
