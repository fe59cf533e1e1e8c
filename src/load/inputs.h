/* From the inputs on a command line to the recordings that they stand for. */
#ifndef LOAD_INPUTS_H
#define LOAD_INPUTS_H

#include "import/read_options.h"
#include "model/profile.h"
#include "symbols/symbols.h"

/* Starts as {0}. */
struct input_list {
    string_list paths;       /* one for each recording */
    string_list other_files; /* other files that the directories held */
    struct map placeholders; /* by pointer: the paths that were found and hold only text */
    string_list repeats;     /* further names of recordings that are in `paths` */
    struct interner strings;
    struct archive_contents
        *archive; /* of the latest recording to be read; NULL before the first */
};

/* A directory that is not itself a recording stands for all those below it, in order of path.
 * Within one call, a recording counts once, however many paths or links name it. */
bool input_list_add(struct input_list *list, const string_list *inputs, struct error *error);

/* Reads recording `index`. Call it for each in turn, and take the list's length afresh each time:
 * once an archive is opened, its entry is replaced by one for each of its recordings. */
struct profile *input_list_read(struct input_list *list, size_t index,
                                const struct read_options *options, struct symbols *symbols,
                                struct error *error);

/* Whether a directory or archive held text in place of recording `index`. That run is missing. */
bool input_list_is_placeholder(const struct input_list *list, size_t index);

void input_list_free(struct input_list *list);

#endif
