/* What the readers of system traces share: Perfetto, atrace text and Chrome's JSON.
 *
 * All three describe threads, slices and scheduling, in different encodings and in no reliable
 * order. A reader only translates its file into events (event.h). The importer sorts them, plays
 * them into a tracker for each subject, and puts the outcome into the profile:
 *
 *     reader --> event_queue --+--> thread_tracker ---------------------> threads
 *                              +--> track_tracker, binder_tracker
 *                              |         +--> slice_tracker --> slice_tree --> call tree
 *                              +--> state_tracker ---^
 *
 * The trackers also make whichever intervals the command needs. One importer makes one recording:
 *
 *     importer_init();  importer_add() for each event;  importer_place_recording();
 *     importer_play();  importer_finish();  importer_free();
 *
 * and importer_conclude() follows the last one. Failures are recorded in profile->failure.
 * slice_trace.h wraps these steps for formats without samples.
 * formats/atrace is a short example. */
#ifndef IMPORT_IMPORTER_H
#define IMPORT_IMPORTER_H

#include "import/binder_tracker.h"
#include "import/event_queue.h"
#include "import/read_options.h"
#include "import/slice_names.h"
#include "import/state_tracker.h"
#include "import/track_tracker.h"

/* What all recordings of one input have held, for the notes at its end. Starts as {0}. */
struct import_counts {
    uint64_t unfinished_slices;
    uint64_t async_slices_left_out;
    uint64_t method_slices;
    uint64_t lost_switches;
};

struct importer {
    struct profile *profile;
    const struct read_options *options;
    struct import_counts *counts;
    /* A reader may skip the events that are not wanted. */
    bool wants_slices, wants_async, wants_scheduling;
    /* A reader may set the following. */
    bool is_in_time_order; /* its events nearly are, across all CPUs, and ties keep their order */
    uint64_t tasks_from;   /* the kernel's events before this are ignored */
    uint64_t slices_from;  /* the kernel's events before this are ignored, except those on tasks */
    uint64_t earliest, latest; /* a slice event outside these times is damaged, and is counted */
    uint64_t impossible_time_count;

    struct slice_names names;
    struct event_queue queue;
    struct thread_tracker threads;
    struct track_tracker tracks;
    struct slice_tracker slices;
    struct state_tracker states;
    struct binder_tracker binder;
    struct interval_store intervals; /* on the trace's clock, and by the tracker's threads */
    uint32_t kinds_added;            /* a bit for each event_kind */
    struct map attached_pids;        /* by tid */
    uint64_t skipped_async_count;
    uint64_t cpu_ns; /* from an EVENT_CPU_TIME, for the next event */
    uint64_t start, end;
};

/* The trackers point into the importer, so it must not be moved. */
void importer_init(struct importer *importer, struct profile *profile,
                   const struct read_options *options, struct import_counts *counts);
void importer_free(struct importer *importer);

/* Call this if something else, such as samples, will be the call tree. Slices then only give
 * intervals. */
void importer_leave_tree_alone(struct importer *importer);

/* `source` is FROM_PROGRAM, or FROM_FIRST_CPU plus a number below MAX_CPUS. */
static inline void importer_add(struct importer *importer, enum event_kind kind, uint32_t source,
                                struct event event)
{
    event.kind = (uint8_t)kind;
    event.source = (uint16_t)source;
    importer->kinds_added |= 1U << kind;
    if (importer->is_in_time_order)
        event_queue_append(&importer->queue, 0, &event);
    else if (source == FROM_PROGRAM)
        event_queue_add(&importer->queue, &event);
    else
        event_queue_append(&importer->queue, source - FROM_FIRST_CPU, &event);
}

/* Records that the event's thread belongs to its process, unless that repeats the thread's latest
 * record. */
void importer_attach_thread(struct importer *importer, uint32_t source, struct event event);
/* Records that a CPU's events between these times are lost. Slices that are open are cut off at
 * `start`, since a later end may not be theirs. What threads did from then on is unknown until
 * their next event. */
void importer_add_gap(struct importer *importer, uint32_t source, uint64_t start, uint64_t end);
/* Adds an EVENT_BEGIN for the slice with that name, as the trace has it. */
void importer_begin_slice(struct importer *importer, uint32_t source, struct event event,
                          struct span name);
/* Whether to add an async event of that kind. Slices that are not added are counted for a note. */
bool importer_accepts_async(struct importer *importer, enum event_kind kind);
/* Adds an interval that is whole already, and belongs to whichever process has `pid` at its start.
 * Its times are the trace's. */
void importer_add_frame(struct importer *importer, int32_t pid, struct interval frame);

/* Makes the profile's latest recording span these times of the trace. */
void importer_place_recording(struct importer *importer, uint64_t start, uint64_t end);

/* Turns a time of the trace into one on the profile's timeline, once the recording is placed. */
static inline uint64_t importer_timeline_time(const struct importer *importer, uint64_t time)
{
    uint64_t inside = MIN_OF(MAX_OF(time, importer->start), importer->end);
    return latest_recording(importer->profile)->start + (inside - importer->start);
}

/* Plays all events. A reader that has added threads to the profile itself binds them to the
 * tracker's threads after this, and before importer_finish(). */
void importer_play(struct importer *importer);
/* Whether the events that were played have slices for the call tree. */
bool importer_has_tree(const struct importer *importer);
/* Puts slices, states and intervals into the profile. */
void importer_finish(struct importer *importer);

/* Gives a profile without metrics those of slices, and adds the notes about slices. */
void importer_conclude(struct profile *profile, const struct import_counts *counts);

#endif
