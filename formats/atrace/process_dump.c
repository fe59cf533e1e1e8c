/* Turns the rows of a systrace process dump into events that name processes and threads. The latest
 * row of column titles tells which of the two tables a row belongs to. */
#include "formats/atrace/process_dump.h"

#include "formats/atrace/line.h"

enum { WORDS_BEFORE_NAME = 5 }; /* from VSZ to S */

static bool take_id(struct span *line, int32_t *id)
{
    struct span word = span_take_word(line);
    return fields_take_id(&word, id) && word.size == 0;
}

/* ps runs when the recording is over, so it lists the last holder of each number. */
static void add_row(enum dump_section section, struct importer *importer, struct span line)
{
    struct event event = {.time = LATEST_TIME};
    int32_t second;
    if (!take_id(&line, &event.pid) || !take_id(&line, &second) || event.pid == 0)
        return;
    if (section == DUMP_THREADS) {
        event.kind = EVENT_THREAD;
        event.tid = second;
        event.value = RANK_GUESS;
        event.name = profile_string_id(importer->profile, span_trim(line));
    } else {
        for (int i = 0; i < WORDS_BEFORE_NAME; i++)
            span_take_word(&line);
        event.kind = EVENT_PROCESS;
        event.value = (uint64_t)second;
        event.name = profile_string_id(importer->profile, span_take_word(&line));
    }
    if (event.name != 0)
        event_queue_add(&importer->queue, &event);
}

bool process_dump_take(enum dump_section *section, struct importer *importer, struct span line)
{
    if (span_is(span_trim(line), PROCESS_DUMP_HEADING))
        *section = DUMP_OTHER;
    else if (*section == DUMP_NONE)
        return false;
    else if (span_is(span_take_word(&line), "USER"))
        *section = span_find(line, " TID ") != SPAN_ABSENT ? DUMP_THREADS : DUMP_PROCESSES;
    else if (*section != DUMP_OTHER)
        add_row(*section, importer, line);
    return true;
}
