/* Times are kept in nanoseconds. These convert from the units of the files that are read. */
#ifndef BASE_TIME_UNITS_H
#define BASE_TIME_UNITS_H

#include <stdint.h>

#define NS_PER_US 1000
#define NS_PER_SECOND INT64_C(1000000000)

#endif
