/* Opens the symbols for a classic program, and warns of those that are missing. */
#ifndef CLASSIC_SYMBOL_SETUP_H
#define CLASSIC_SYMBOL_SETUP_H

#include "classic/program.h"

/* Runs the program with classic->names open. */
bool classic_run_with_names(struct classic *classic);

/* Reads the recording, with any symbols under -r, and runs the program on its blocks. */
bool classic_run_on_recording(struct classic *classic);

#endif
