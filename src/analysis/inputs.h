/* From the inputs on a command line to the recordings that they stand for. */
#ifndef ANALYSIS_INPUTS_H
#define ANALYSIS_INPUTS_H

#include "base/error.h"
#include "base/interner.h"

/* Starts as {0}. */
struct input_list {
    string_list paths;      /* one for each recording */
    string_list bystanders; /* other files that the directories held */
    struct interner strings;
};

/* A directory that is not itself a recording stands for all those below it, in order of path. */
bool input_list_add(struct input_list *list, const string_list *inputs, struct error *error);
void input_list_free(struct input_list *list);

#endif
