/* Numbers in text dumps, which Android prints in the device's locale. */
#ifndef FORMATS_HPROF_NUMBERS_H
#define FORMATS_HPROF_NUMBERS_H

#include "base/span.h"

/* Takes a run of decimal digits, of any script, from the front. False if none, or on overflow. */
bool take_local_number(struct span *rest, uint64_t *value);

/* The JDK's "24.18%", in hundredths of a percent. */
bool parse_percentage(struct span word, uint64_t *hundredths);

#endif
