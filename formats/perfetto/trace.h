/* The state of the Perfetto reader, and the functions that its files share.
 *
 * Packets are decoded in file order. Samples go straight into the call tree. Whatever depends on
 * the order of time becomes an event for the importer, which plays them when the session ends. */
#ifndef FORMATS_PERFETTO_TRACE_H
#define FORMATS_PERFETTO_TRACE_H

#include "base/time_units.h"
#include "formats/format.h"
#include "formats/perfetto/appended_symbols.h"
#include "formats/perfetto/clocks.h"
#include "formats/perfetto/frame_timeline.h"
#include "formats/perfetto/heap_profile.h"
#include "formats/perfetto/installed_packages.h"
#include "formats/perfetto/packages.h"
#include "formats/perfetto/sample_templates.h"
#include "formats/perfetto/sequence.h"
#include "import/importer.h"

/* The kinds of loss that a session counts. Sequences count their own (sequence.h). */
enum loss_kind {
    LOSS_KERNEL_RING,
    LOSS_PROCESS_UNREADABLE,
    LOSS_UNWINDER_BEHIND,
    LOSS_UNWIND_FAILED,
    LOSS_STACK_UNDEFINED,
    LOSS_NO_STACK,
    LOSS_PROFILER_STOPPED,
    LOSS_FTRACE_GAP,
    LOSS_CLOCK_UNKNOWN,
    LOSS_EVENT_UNUSABLE,
    LOSS_OTHER_MACHINE,
    LOSS_TIME_IMPOSSIBLE,
    LOSS_END_MISSING,
    LOSS_KIND_COUNT,
};

/* What the tracing service says of a session. */
struct service_record {
    uint64_t started, disabled; /* times, if the flags below are set */
    bool has_started, has_all_sources, has_disabled, has_final_read;
    uint64_t all_sources_started, final_read; /* times, if their flags are set */
    uint64_t failed_flushes;
    bool has_failed_final_flush, has_good_final_flush;
    bool names_slow_sources; /* the service lists sources that did not answer the last flush */
    unsigned slow_content;   /* the CONTENT_ flags of those sources */
    bool has_ftrace_parse_errors, has_ftrace_setup_errors;
    bool has_marker, has_system_info, has_stats, has_uuid;
    uint64_t uuid_low;
    struct buffer_stats {
        uint64_t written_bytes, overwritten_bytes, overwritten_chunks, discarded_chunks;
        uint64_t failed_patches, abi_violations, writer_losses;
    } buffers[MAX_BUFFERS];
    uint64_t ftrace_overruns[2]; /* at the start and at the end */
    bool keeps_earlier_ftrace;
    uint32_t api_level;
};

struct sampled_thread {
    struct timed_count times;
    /* While samples are assigned to threads: the thread that gets those up to `until`. */
    thread_id owner_thread;
    uint64_t until;
};

/* The count of a timebase's events on one CPU. */
struct counter {
    size_t metric;
    uint64_t reading;
    bool has_reading;
};

struct session_samples {
    thread_id first_thread;
    node_id first_node;
    struct map by_numbers;                /* of the profile's threads, by pid and tid */
    ARRAY(struct sampled_thread) threads; /* from `first_thread` on */
    struct spool log;                     /* every sample, in case its time comes to matter */
    uint64_t logged_time, logged_amount;
    uint32_t logged_target;
    uint64_t lost_without_thread;
    struct interner counter_keys;
    ARRAY(struct counter) counters;
    uint64_t out_of_scope, cpu_count;
    struct timebase timebase; /* of those that count as `samples`, or else of the first */
    bool has_timebase, has_main_timebase, has_mixed_events, has_mixed_rates;
};

#define KERNEL_VERSION(major, minor) ((major) << 16 | (minor))

struct session_ftrace {
    ARRAY(struct ftrace_cpu) cpus;
    struct map period_numbers; /* by tid */
    ARRAY(struct name_period) name_periods;
    struct timed_count times;
    uint32_t kernel_version; /* as KERNEL_VERSION() gives it, or 0 */
};

struct trace_session {
    struct trace_config config;
    struct service_record service;
    struct clocks clocks;
    struct map sequence_numbers;
    ARRAY(struct sequence) sequences;
    struct sequence *sequence; /* of the current packet */
    uint64_t time;             /* of the current packet */
    uint64_t latest_time, latest_boottime;
    uint32_t boottime_sequence; /* whose snapshots are watched for a reboot */
    uint32_t machine;
    uint64_t packet_count, packet_bytes;

    struct session_samples samples;
    struct session_ftrace ftrace;
    struct timed_count track_times;
    struct heap_profile heap_profile;
    struct frame_timeline frame_timeline;
    struct installed_packages installed_packages;
    struct importer importer;
    size_t first_log_line;
    struct text attributes; /* all TraceAttributes messages, as one */

    struct timed_count losses[LOSS_KIND_COUNT];
    uint64_t damaged_range_count, damaged_bytes;
    uint32_t damage_count;  /* damaged ranges, and track events that are malformed */
    struct map damage_seen; /* `damage_count` at each thread's latest track event, by pid and tid */
    struct damaged_range first_damage, last_damage;
};

/* What the loss in one of the profile's notes can have touched. */
struct loss_reach {
    size_t note;
    unsigned content;
};

struct perfetto_trace {
    const struct reading *reading;
    struct profile *profile;
    struct trace_session session;
    struct text preamble; /* packets that may turn out to open another session */
    struct import_counts counts;
    struct appended_symbols appended_symbols;
    struct packages packages;
    struct sample_templates *sample_templates; /* NULL until there is a sample */
    struct text scratch;
    frame_list frames;       /* of the current stack */
    struct map known_frames; /* by a hash of what they were defined as */

    bool wants_samples, has_samples, has_heap_graph, shows_heap;
    size_t samples_metric;
    /* by the metric of their weight; the last counts the rest */
    uint64_t sample_counts[LIMIT_METRICS + 1];
    ARRAY(struct loss_reach) losses;
    bool has_config_for_loss; /* the suggested config is that of a session that lost data */
};

/* Turns trace time into time on the profile's timeline, once the session has ended. */
static inline uint64_t timeline_time(const struct perfetto_trace *trace, uint64_t time)
{
    return importer_timeline_time(&trace->session.importer, time);
}

static inline void count_loss(struct perfetto_trace *trace, enum loss_kind loss_kind,
                              uint64_t count)
{
    timed_count_add(&trace->session.losses[loss_kind], trace->session.time, count);
}

/* Whether the profile is made of samples, as far as the trace has been read. */
static inline bool shows_samples(const struct perfetto_trace *trace)
{
    return trace->has_samples || trace->reading->options->source == SOURCE_SAMPLES;
}

/* session.c */
void trace_session_begin(struct perfetto_trace *trace);
void trace_session_take(struct perfetto_trace *trace, const struct packet *packet);
/* Puts what the session held into the latest recording. */
void trace_session_end(struct perfetto_trace *trace);
void trace_session_free(struct perfetto_trace *trace);

/* The readers of payloads. The session holds the packet's sequence and time. */
void read_perf_sample(struct perfetto_trace *trace, struct span bytes, bool is_usable);
void read_stack_sample(struct perfetto_trace *trace, struct span bytes, bool is_usable);
void read_streaming_profile(struct perfetto_trace *trace, struct span bytes, bool is_usable);
void read_ftrace_bundle(struct perfetto_trace *trace, struct span bytes);
void read_process_tree(struct perfetto_trace *trace, struct span bytes);
void read_process_descriptor(struct perfetto_trace *trace, struct span bytes);
void read_thread_descriptor(struct perfetto_trace *trace, struct span bytes);
void read_track_descriptor(struct perfetto_trace *trace, struct span bytes);
void read_translations(struct perfetto_trace *trace, struct span table);
void read_track_event(struct perfetto_trace *trace, struct span bytes, bool has_time);
void read_service_payload(struct perfetto_trace *trace, const struct payload *payload);

/* bounds.c: the span of a session that has ended. It sets the importer's possible times too. */
struct timed_count find_bounds(struct trace_session *session);

/* service.c: whether this payload shows that another session has begun. */
bool service_starts_again(const struct service_record *service, const struct payload *payload);

/* stacks.c: the node of a stack on a thread. It is the root for an empty one, and 0 for one that
 * is not wholly defined. */
node_id interned_stack_node(struct perfetto_trace *trace, thread_id thread, uint64_t callstack_id);
node_id inline_stack_node(struct perfetto_trace *trace, thread_id thread, struct span stack);
/* Puts the frames of a stack into trace->frames, the outermost first. False if it is not wholly
 * defined. */
bool interned_stack_frames(struct perfetto_trace *trace, int64_t pid, uint64_t callstack_id);

/* sample_log.c */
thread_id sampled_thread(struct perfetto_trace *trace, int64_t pid, int64_t tid);
void log_sample(struct perfetto_trace *trace, node_id node, struct sample_weight weight);
void log_lost_samples(struct perfetto_trace *trace, thread_id thread, uint64_t count);
/* After a PerfSample, takes those that follow it for as long as they bring nothing new. */
void take_plain_samples(struct perfetto_trace *trace, const struct packet *before,
                        struct input *input);
/* Call the first before the importer plays its events, and the second afterwards. */
void announce_sampled_threads(struct perfetto_trace *trace);
void settle_samples(struct perfetto_trace *trace);

/* ftrace.c */
void flush_ftrace_names(struct perfetto_trace *trace);
void session_ftrace_free(struct session_ftrace *ftrace);

#endif
