/* The kernel's trace as text, which atrace, systrace and Chrome's JSON all carry.
 *
 * The caller unwraps it, and hands over one line at a time. text.c sorts the lines into events,
 * headers and signs of loss; line.c splits an event's line; events.c tells the importer of it. A
 * list of processes may come with the text, and goes to process_dump.c. */
#ifndef FORMATS_ATRACE_TEXT_H
#define FORMATS_ATRACE_TEXT_H

#include "formats/atrace/line.h"
#include "formats/atrace/process_dump.h"
#include "formats/bad_lines.h"
#include "formats/timed_count.h"
#include "import/importer.h"

#define FTRACE_HEADING "# tracer:"
#define ATRACE_HEADING "TRACE:"

/* What the importer has been told of a thread, so that it need not be told on every line. */
struct ftrace_task {
    int32_t tid, pid;
    string_id name;
    enum name_rank name_rank;
};

struct atrace_cpu {
    uint64_t last_time; /* of its latest event */
    bool has_events;
    bool is_in_gap; /* events have been lost since `last_time` */
};

/* What a header says of the events that follow it. */
struct ftrace_header {
    uint64_t kept_count, overwritten_count;
};

/* Set the first member, and leave the rest zero. Use one for each recording. */
struct ftrace_text {
    struct importer *importer;
    bool is_filtered; /* a tool may have removed lines, so the header's count proves nothing */

    uint64_t event_count;
    uint64_t start, end; /* the times of the earliest and the latest event */
    struct bad_lines bad_lines;
    /* The latest event is of no known kind, so it may be a message with line breaks in it. */
    bool may_be_in_message;
    enum dump_section dump_section;
    ARRAY(struct ftrace_task) tasks;
    struct map task_numbers; /* by tid */
    ARRAY(struct atrace_cpu) cpus;

    /* A part is one reading of the kernel's buffer, and starts with a header. */
    uint64_t part_count, part_start;
    bool is_in_part;
    struct ftrace_header header; /* of the part that is about to start */
    uint64_t between_parts_ns;
    uint64_t announced_count; /* of events, by the headers */
    uint64_t lost_count;
    bool has_losses, has_overwritten_events;
    struct timed_count overflows, pauses; /* the gaps in a CPU's events, and between parts */
    size_t first_note;                    /* of those that ftrace_text_finish() has added */
    bool has_shifted_states;              /* the numbers of states are twice what they should be */
};

/* Takes a line without its line end. `number` is for the note if it is damaged. */
void ftrace_text_take(struct ftrace_text *text, struct span line, uint64_t number);
/* Whether the line opens a part that starts before the last ended, and so another recording. */
bool ftrace_text_starts_again(const struct ftrace_text *text, struct span line);
/* Adds facts and notes. Call this after the last line, and before the events are played. */
void ftrace_text_finish(struct ftrace_text *text);
/* Gives those notes their times. Call this once the recording has its place on the timeline. */
void ftrace_text_place_losses(const struct ftrace_text *text);
void ftrace_text_free(struct ftrace_text *text);

/* Whether the line is a comment, a blank line, or something that a recorder prints before the
 * trace. */
bool ftrace_is_remark(struct span line);

/* Gives one event to the importer (events.c). False if its fields are damaged. */
bool ftrace_import_event(struct ftrace_text *text, const struct ftrace_line *line);

#endif
