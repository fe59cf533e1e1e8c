/* What a whole trace does in each mapping that has no path. The first block or method in a mapping
 * fits many files, so a pass of its own gathers all of them before the file is chosen. */
#ifndef FORMATS_QTRACE_SURVEY_H
#define FORMATS_QTRACE_SURVEY_H

#include "formats/qtrace/trace.h"

enum survey_subject {
    SURVEY_BLOCKS,  /* their numbers */
    SURVEY_METHODS, /* the offsets of Java methods from the mapping's start */
};

/* Each occurs once. */
typedef ARRAY(uint32_t) sighting_list;

/* It starts as {0}, and has one subject. */
struct survey {
    bool is_done;
    ARRAY(sighting_list) by_mapping;
};

/* The first call reads the trace, and may set `failure`. The result is borrowed. */
sighting_list survey_mapping(struct survey *survey, enum survey_subject subject,
                             const char *directory, const struct mapping *mapping,
                             struct error *failure);
void survey_free(struct survey *survey);

#endif
