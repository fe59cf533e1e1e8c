/* What the commands that draw have in common: what to draw, against what, and where to. */
#ifndef CLI_PICTURE_H
#define CLI_PICTURE_H

#include "aggregate/overlay.h"
#include "cli/command.h"

enum { UNCHOSEN_PICTURE_FORMAT = -1 };

/* A command's options begin with these. It lists `format` and `by_thread` in its own specs. */
struct picture_options {
    const char *path, *title;
    string_list base, new;
    bool normalizes, by_thread;
    int format;            /* a position in picture_command.formats */
    char made_up_path[32]; /* what `path` is on a terminal, without -o */
};

struct picture_command {
    const char *program, *about;
    const char *file_name; /* without -o, less its extension */
    const char *formats;   /* "svg|png"; each is also an extension, and the first is the default */
    const struct option_spec *specs;
    struct picture_options *options;
    /* Optional: whether the command's own options make sense. */
    bool (*check)(const struct picture_options *options, struct error *error);
    bool (*draw)(const struct picture_options *options, const struct picture_data *picture_data,
                 FILE *stream, struct error *error);
};

/* Gives the exit status. */
int run_picture_command(const struct picture_command *picture, int argc, char **argv);

#endif
