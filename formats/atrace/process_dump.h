/* The output of ps that systrace stores beside a trace:
 *
 *     PROCESS DUMP
 *     USER    PID  PPID     VSZ    RSS WCHAN  PC S NAME                COMM
 *     u0_a7   900   300 4000000  90000 0       0 S com.example.gallery example.gallery
 *     USER    PID   TID CMD
 *     u0_a7   900   917 RenderThread
 */
#ifndef FORMATS_ATRACE_PROCESS_DUMP_H
#define FORMATS_ATRACE_PROCESS_DUMP_H

#include "import/importer.h"

#define PROCESS_DUMP_HEADING "PROCESS DUMP"

enum dump_section { DUMP_NONE, DUMP_OTHER, DUMP_PROCESSES, DUMP_THREADS };

/* False if the line is no part of a dump. `section` starts as DUMP_NONE. */
bool process_dump_take(enum dump_section *section, struct importer *importer, struct span line);

#endif
