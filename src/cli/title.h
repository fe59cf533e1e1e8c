/* A picture or a page travels without its command line, so its title says what it shows. */
#ifndef CLI_TITLE_H
#define CLI_TITLE_H

#include "base/text.h"
#include "load/loader.h"

/* Appends the first input's base name, and how many more there are. */
void name_inputs(struct text *title, const string_list *inputs);

/* Appends the options that narrowed the inputs, each after a space. */
void name_filters(struct text *title, const struct load_options *load);

#endif
