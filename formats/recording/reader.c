/* Turns a file of `tracemill record` into a profile, by feeding its events to call inference.
 *
 *     decoder --> reader.c --> src/inference --> profile
 *                                  |
 *                             function_map --> module_files
 *
 * There is no clock. Time on the timeline is the number of instructions that all threads have run,
 * in the order in which the file holds them. */
#include "base/path.h"
#include "formats/recording/notes.h"
#include "formats/registry.h"
#include "inference/inference.h"

struct recording_replay {
    struct profile *profile;
    struct inference inference;
    struct function_map functions;
    uint64_t extra_thread_count;
};

static struct thread *thread_of(const struct recording_replay *replay,
                                const struct shadow_stack *stack)
{
    return thread_at(replay->profile, stack->visible.thread);
}

static void add_thread(struct recording_replay *replay, const struct recorded_event *event)
{
    struct inference *inference = &replay->inference;
    struct shadow_stack *creator = inference_find_thread(inference, event->creator);
    struct shadow_stack *stack = inference_thread(inference, event->thread, event->pid, event->tid);
    if (!stack || !creator || profile_failed(replay->profile))
        return;
    thread_of(replay, stack)->process = thread_of(replay, creator)->process;
    thread_of(replay, stack)->name =
        event->is_fork ? thread_of(replay, creator)->name : thread_of(replay, creator)->process;
    replay->extra_thread_count += !event->is_fork;
    if (event->is_fork) {
        inference_switch(inference, creator);
        inference_fork(inference, stack);
    }
}

static void take_event(struct recording_replay *replay, const struct recorded_event *event)
{
    struct inference *inference = &replay->inference;
    struct shadow_stack *stack = inference_find_thread(inference, event->thread);
    struct thread *thread = thread_of(replay, stack);
    inference_switch(inference, stack);
    if (event->kind == RECORDED_BLOCKS) {
        inference_follow(inference, event->executions, event->count, event->cut_count);
    } else if (event->kind == RECORDED_SIGRETURN) {
        inference_sigreturn(inference);
    } else if (event->kind == RECORDED_EXEC) {
        inference_exec(inference);
        thread->process = thread->name = profile_copy(replay->profile, path_base_name(event->name));
    } else {
        thread->name = profile_copy(replay->profile, event->name);
    }
}

static bool replay_events(struct recording_replay *replay, struct recording_decoder *decoder,
                          const struct reading *reading)
{
    struct profile *profile = replay->profile;
    struct recording *recording = latest_recording(profile);
    struct cycle_counter *counter = &replay->inference.tracker.counter;
    recording->start = counter->now = counter->since = 1;
    const struct recorded_event *event;
    while (!profile_failed(profile) && (event = recording_decoder_next(decoder, reading->error))) {
        if (event->kind == RECORDED_THREAD)
            add_thread(replay, event);
        else
            take_event(replay, event);
    }
    if (reading->error->kind != ERROR_NONE || !error_forward(reading->error, &profile->failure))
        return false;
    struct recording_damage damage = recording_decoder_damage(decoder);
    recording->end = counter->now;
    if (recording->end == recording->start && damage.cause)
        return error_set(reading->error, ERROR_INPUT,
                         "at byte %s, %s, before any instruction that can be read",
                         format_count(damage.offset).text, damage.cause);
    if (reading->options->needs & NEED_ALL_FUNCTIONS)
        function_map_list_functions(&replay->functions);
    inference_finish(&replay->inference);
    recording_add_notes(&replay->functions, damage, replay->extra_thread_count);
    return true;
}

static bool read_recording(const struct reading *reading)
{
    struct recording_decoder *decoder = recording_decoder_open(reading->input, reading->error);
    if (!decoder)
        return false;
    const struct recording_tables *tables = recording_decoder_tables(decoder);
    unsigned needs = reading->options->needs;
    struct recording_replay replay = {.profile = reading->profile};
    const struct inference_options options = {
        .source = {.context = &replay.functions,
                   .block_count = tables->blocks.count,
                   .code_of = function_map_code_of,
                   .locate = function_map_locate},
        .is_user_mode = true,
        .counts_part = tables->header.functions.count > 0,
        .wants_lines = needs & NEED_LINES,
        .wants_blocks = needs & NEED_BLOCKS,
        .wants_instructions = needs & NEED_INSTRUCTIONS,
    };
    bool ok =
        inference_open(&replay.inference, reading->profile, options, reading->error) &&
        (function_map_open(&replay.functions, reading, tables, &replay.inference.tracker.code) ||
         error_no_memory(reading->error)) &&
        replay_events(&replay, decoder, reading);
    function_map_close(&replay.functions);
    inference_close(&replay.inference);
    recording_decoder_free(decoder);
    return ok;
}

static enum probe probe_recording(struct span head)
{
    return recording_has_magic(head) ? PROBE_SURE : PROBE_NO;
}

const struct reader recording_reader = {"recording", probe_recording, read_recording};
