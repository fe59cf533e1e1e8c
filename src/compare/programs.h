/* Functions match by the base name of their module. But two builds of a program that are recorded
 * side by side often have two names, such as "old" and "new", and then all its code would seem new.
 */
#ifndef COMPARE_PROGRAMS_H
#define COMPARE_PROGRAMS_H

#include "compare/runs.h"

/* Call this for the last of `runs`, before its functions are matched. If `part` counts the
 * instructions of one program, that program gets the path which it had in an earlier run of the
 * benchmark. */
void pair_programs(struct runs *runs, struct profile *part);

#endif
