/* The shared options that fill a struct testrun_options. */
#ifndef CLI_TESTRUN_OPTIONS_H
#define CLI_TESTRUN_OPTIONS_H

#include "cli/options.h"

extern const struct option_spec testrun_specs[];

#endif
