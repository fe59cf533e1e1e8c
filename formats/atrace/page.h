/* The page that systrace writes: a viewer, followed by the data as blocks of script.
 *
 *     <script class="trace-data" type="application/text">       var linuxPerfData = "\
 *     # tracer: nop                                             # tracer: nop\n\
 *     ...                                                       ...\n\
 *     </script>                                                 \n";
 *
 * The form on the right is that of the first versions. */
#ifndef FORMATS_ATRACE_PAGE_H
#define FORMATS_ATRACE_PAGE_H

#include "base/lines.h"
#include "base/text.h"

enum page_place {
    PAGE_OUTSIDE,
    PAGE_BLOCK_START, /* the block's content is not yet known */
    PAGE_BLOCK,
    PAGE_STRING,
};

/* Starts as {0}. */
struct systrace_page {
    enum page_place place;
    struct text unescaped;
};

bool is_systrace_page(struct span head);

/* The next line of the kernel's text or of a process dump, valid until the next call. */
bool systrace_page_next(struct systrace_page *page, struct lines *lines, struct span *line);

void systrace_page_free(struct systrace_page *page);

#endif
