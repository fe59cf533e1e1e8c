/* What a whole trace does in each mapping that has no path. The first block or method in a mapping
 * fits many files, so a pass of its own gathers all of them before the file is chosen. */
#ifndef FORMATS_QTRACE_MAPPING_SCAN_H
#define FORMATS_QTRACE_MAPPING_SCAN_H

#include "formats/qtrace/trace.h"

enum scan_subject {
    SCAN_BLOCKS,  /* their numbers */
    SCAN_METHODS, /* the offsets of Java methods from the mapping's start */
};

/* Block numbers or method offsets, each once. */
typedef ARRAY(uint32_t) scan_result;

/* It starts as {0}, and is always asked about the same subject. */
struct mapping_scan {
    bool is_done;
    ARRAY(scan_result) by_mapping;
};

/* The first call reads the trace, and may set `failure`. The result is borrowed. */
scan_result mapping_scan_find(struct mapping_scan *scan, enum scan_subject subject,
                              const char *directory, const struct guest_mapping *mapping,
                              struct error *failure);
void mapping_scan_free(struct mapping_scan *scan);

#endif
