/* Reads the plugin's messages and each thread's ring of executed blocks from shared memory, and
 * passes them to the encoder in order. Lengths and block numbers are checked, since the recorded
 * program can overwrite that memory. */
#include "record/collector.h"

#include <errno.h>

#include "record/execs.h"
#include "record/modules.h"
#include "record/translations.h"

enum { BATCH_BLOCKS = 8192 };

/* The tables are kept no further ahead of the events than this, so that a file that is cut has not
 * spent its bytes on blocks that it never gets to run. */
enum { TRANSLATIONS_BETWEEN_DRAINS = 128 };

/* The thread that holds a ring. */
struct holder {
    uint32_t thread, pid;
    const char *program;
    bool is_active, is_in_execve;
    bool has_ended; /* `has_ended` and the next field are from before the latest messages */
    uint32_t head;
};

struct collector {
    struct channel *channel;
    struct recording_encoder *encoder;
    struct translations translations;
    struct module_table modules;
    struct exec_table execs;
    const char *first_program;
    bool has_started, is_corrupt;
    struct holder holders[RING_COUNT];
    size_t ring_count, active_count; /* `ring_count` is how many rings have been used */
    char payload[PAYLOAD_MAX_BYTES + 1];
};

struct collector *collector_new(struct channel *channel, struct launcher *launcher,
                                struct recording_encoder *encoder, const char *program)
{
    struct collector *collector = calloc(1, sizeof *collector);
    if (!collector)
        return NULL;
    collector->channel = channel;
    collector->encoder = collector->translations.encoder = collector->modules.encoder = encoder;
    collector->modules.launcher = collector->execs.launcher = launcher;
    collector->first_program = program;
    return collector;
}

void collector_free(struct collector *collector)
{
    if (!collector)
        return;
    translations_free(&collector->translations);
    module_table_free(&collector->modules);
    exec_table_free(&collector->execs);
    free(collector);
}

/* The program can write to the channel by mistake, so nothing in it is trusted. */
static bool look_up_blocks(const struct translations *translations, const uint32_t *numbers,
                           size_t count, uint32_t *blocks)
{
    const uint32_t *known = translations->blocks.items;
    size_t known_count = translations->blocks.count;
    for (size_t i = 0; i < count; i++) {
        uint32_t number = numbers[i];
        if (UNLIKELY(number >= known_count || known[number] == 0))
            return false;
        blocks[i] = known[number];
    }
    return true;
}

/* Takes a ring's blocks up to `position`, if it is not past that. `fault` is about the last. */
static void drain(struct collector *collector, uint32_t index, uint32_t position, uint32_t fault)
{
    struct ring *ring = &collector->channel->rings[index];
    uint32_t blocks[BATCH_BLOCKS];
    uint32_t tail = ring->tail;
    if (position == tail || position - tail > RING_SLOTS)
        return;
    while (tail != position && !collector->is_corrupt) {
        const uint32_t *numbers = &ring->translations[tail % RING_SLOTS];
        uint32_t count = MIN_OF(position - tail, BATCH_BLOCKS - tail % BATCH_BLOCKS);
        tail += count;
        collector->is_corrupt = !look_up_blocks(&collector->translations, numbers, count, blocks);
        if (!collector->is_corrupt)
            recording_add_run(collector->encoder, collector->holders[index].thread, blocks, count,
                              tail == position ? translations_cut_count(&collector->translations,
                                                                        numbers[count - 1], fault)
                                               : 0);
    }
    channel_publish(&ring->tail, tail);
}

static void add_event(struct collector *collector, const struct holder *holder,
                      enum recorded_event_kind kind, const char *name)
{
    recording_add_event(
        collector->encoder,
        &(struct recorded_event){.kind = kind, .thread = holder->thread, .name = name});
}

/* The thread that forked, or else one of the same process. NULL if there is none. */
static const struct holder *creator_of(const struct collector *collector,
                                       const struct message *message)
{
    for (size_t i = 0; i < collector->ring_count; i++) {
        const struct holder *holder = &collector->holders[i];
        if (holder->is_active && (message->start.kind == START_FORK
                                      ? i == message->start.parent_ring
                                      : holder->pid == message->start.pid && !holder->has_ended))
            return holder;
    }
    return NULL;
}

static void start_thread(struct collector *collector, const struct message *message)
{
    const struct holder *creator = creator_of(collector, message);
    struct holder holder = {
        .pid = message->start.pid, .is_active = true, .head = message->position};
    bool is_new_program = message->start.kind == START_PROGRAM;
    bool is_fork = creator && message->start.kind == START_FORK;
    struct pending_exec exec;
    for (size_t i = 0; is_new_program && i < collector->ring_count; i++)
        if (collector->holders[i].is_active && collector->holders[i].pid == holder.pid)
            collector->holders[i].has_ended = true;
    if (is_fork)
        drain(collector, message->start.parent_ring, message->start.parent_position, 0);
    if (is_new_program && exec_table_take(&collector->execs, holder.pid, &exec) && exec.program) {
        holder.thread = exec.thread;
        holder.program = exec.program;
    } else {
        const struct recorded_event event = {.pid = holder.pid,
                                             .tid = message->start.tid,
                                             .creator = creator ? creator->thread : UINT32_MAX,
                                             .is_fork = is_fork};
        holder.thread = recording_add_thread(collector->encoder, &event);
        holder.program = creator ? creator->program : collector->first_program;
    }
    if (is_new_program)
        add_event(collector, &holder, RECORDED_EXEC, holder.program);
    collector->holders[message->ring] = holder;
    collector->ring_count = MAX_OF(collector->ring_count, (size_t)message->ring + 1);
    collector->active_count++;
    collector->has_started = true;
}

/* For a message of a thread that is recorded. False when memory runs out. */
static bool take_thread_message(struct collector *collector, const struct message *message,
                                struct span payload)
{
    struct holder *holder = &collector->holders[message->ring];
    holder->is_in_execve = message->kind == MESSAGE_EXEC;
    struct pending_exec exec = {
        .pid = holder->pid, .thread = holder->thread, .program = holder->program};
    if (message->kind != MESSAGE_BLOCK ||
        message->block.translation % TRANSLATIONS_BETWEEN_DRAINS == 0)
        drain(collector, message->ring, message->position,
              message->kind == MESSAGE_FAULT ? (uint32_t)message->value : 0);
    if (message->kind == MESSAGE_SIGRETURN)
        add_event(collector, holder, RECORDED_SIGRETURN, NULL);
    else if (message->kind == MESSAGE_NAME)
        add_event(collector, holder, RECORDED_NAME, payload.data);
    else if (message->kind == MESSAGE_EXEC_FAILED)
        exec_table_take(&collector->execs, holder->pid, &exec);
    return message->kind != MESSAGE_EXEC ||
           exec_table_answer(&collector->execs, exec, message, payload, collector->channel);
}

static bool take_message(struct collector *collector, const struct message *message,
                         struct span payload)
{
    bool has_ring = message->ring < RING_COUNT;
    bool is_recorded = has_ring && collector->holders[message->ring].is_active;
    if (message->kind == MESSAGE_EXEC)
        collector->channel->reply.command.argument_count = 0;
    if (is_recorded && !take_thread_message(collector, message, payload))
        return false;
    if (message->kind == MESSAGE_START && has_ring && !is_recorded)
        start_thread(collector, message);
    else if (message->kind == MESSAGE_SIGNAL_HANDLER)
        recording_add_signal_handler(collector->encoder, message->value);
    else if (message->kind == MESSAGE_BLOCK)
        return translations_add(&collector->translations, message, payload);
    else if (message->kind == MESSAGE_MODULE)
        return module_table_place(&collector->modules,
                                  is_recorded ? collector->holders[message->ring].pid : 0, message,
                                  payload.data, &collector->channel->reply.module);
    return true;
}

static uint32_t copy_from_queue(const struct channel *channel, uint32_t position, void *bytes,
                                size_t size)
{
    size_t at = position % QUEUE_BYTES;
    size_t before_wrap = MIN_OF(size, QUEUE_BYTES - at);
    memcpy(bytes, channel->queue + at, before_wrap);
    memcpy((char *)bytes + before_wrap, channel->queue, size - before_wrap);
    return position + (uint32_t)size;
}

static bool take_messages(struct collector *collector)
{
    struct channel *channel = collector->channel;
    uint32_t head = channel->queue_head;
    uint32_t tail = channel->queue_tail;
    if (head == tail)
        return true;
    while (tail != head) {
        struct message message;
        tail = copy_from_queue(channel, tail, &message, sizeof message);
        collector->is_corrupt |= message.payload_bytes > PAYLOAD_MAX_BYTES ||
                                 head - tail > QUEUE_BYTES || message.payload_bytes > head - tail;
        if (collector->is_corrupt)
            return true;
        tail = copy_from_queue(channel, tail, collector->payload, message.payload_bytes);
        collector->payload[message.payload_bytes] = '\0';
        if (!take_message(collector, &message,
                          (struct span){collector->payload, message.payload_bytes}))
            return false;
    }
    channel_publish(&channel->queue_tail, tail);
    return true;
}

static void release_ring(struct collector *collector, uint32_t index)
{
    struct ring *ring = &collector->channel->rings[index];
    drain(collector, index, ring->head, ring->fault);
    exec_table_expire(&collector->execs, collector->holders[index].thread);
    collector->holders[index].is_active = false;
    collector->active_count--;
    ring->fault = 0;
    ring->is_taken = false;
}

/* execve gives its thread the id of the process, and then the kernel leaves that thread's mutex as
 * it is. Such a thread has ended once its process has, or once the new program has started. */
static bool has_ended(const struct holder *holder, struct ring *ring)
{
    if (pthread_mutex_trylock(&ring->owner) == EBUSY)
        return holder->is_in_execve && is_process_gone(holder->pid);
    pthread_mutex_unlock(&ring->owner);
    return true;
}

/* The rings are looked at first and drained last. That way every block in them has been defined,
 * and every message that belongs among them has been taken. A running thread's last block stays,
 * since it may yet fault. */
bool collector_take(struct collector *collector, struct error *error)
{
    struct ring *rings = collector->channel->rings;
    for (size_t i = 0; i < collector->ring_count; i++) {
        struct holder *holder = &collector->holders[i];
        holder->has_ended = holder->is_active && has_ended(holder, &rings[i]);
        holder->head = rings[i].head;
    }
    exec_table_look(&collector->execs);
    if (!take_messages(collector))
        return error_no_memory(error);
    for (uint32_t i = 0; i < collector->ring_count; i++) {
        if (collector->holders[i].has_ended)
            release_ring(collector, i);
        else if (collector->holders[i].is_active)
            drain(collector, i, collector->holders[i].head - 1, 0);
    }
    exec_table_expire(&collector->execs, UINT32_MAX);
    return !collector->is_corrupt ||
           error_set(error, ERROR_INPUT, "the program has overwritten the recorder's memory");
}

bool collector_is_busy(const struct collector *collector)
{
    return collector->active_count > 0 || collector->execs.pending.count > 0;
}

bool collector_finish(struct collector *collector, struct recording_ending *ending)
{
    ending->lost_programs = collector->execs.lost_count + (uint32_t)collector->execs.pending.count;
    ending->lost_threads = collector->channel->lost_threads;
    ending->unfinished_threads = (uint32_t)collector->active_count;
    return collector->has_started;
}
