/* SPDX-License-Identifier: MIT
 * A thread's side of the channel. Each guest thread is a host thread. If the recorder goes away,
 * the program runs on unrecorded. */
#include <errno.h>
#include <string.h>
#include <sys/wait.h>

#include "plugin.h"

/* A thread that finds no free ring gives the recorder this many chances to free one. */
enum { RING_SEARCHES = 10 };

static _Thread_local struct {
    struct ring *ready; /* `ring`, or NULL if something is to be done before the next block */
    struct ring *ring;  /* NULL if the thread is not recorded */
    bool has_started, is_forking;
    uint32_t fork_count; /* the ring's, before the fork */
} thread __attribute__((tls_model("initial-exec")));

static atomic_flag has_program_started = ATOMIC_FLAG_INIT;
static atomic_flag is_watching_faults = ATOMIC_FLAG_INIT;

static uint32_t index_of(const struct ring *ring)
{
    return ring ? (uint32_t)(ring - plugin.channel->rings) : NO_RING;
}

/* Waits until the recorder has moved `tail` to within `backlog` of `head`. False if it is gone. */
static bool await_recorder(_Atomic uint32_t *tail, uint32_t head, uint32_t backlog)
{
    struct channel *channel = plugin.channel;
    for (uint32_t seen; !channel->is_closed && head - (seen = *tail) > backlog;) {
        sem_post(&channel->doorbell);
        channel_wait(tail, seen);
        if (*tail == seen && pthread_mutex_trylock(&channel->recorder) != EBUSY)
            channel->is_closed = true;
    }
    return !channel->is_closed;
}

static uint32_t copy_to_queue(uint32_t position, const void *bytes, size_t size)
{
    size_t at = position % QUEUE_BYTES;
    size_t before_wrap = size < QUEUE_BYTES - at ? size : QUEUE_BYTES - at;
    if (size > 0) {
        memcpy(plugin.channel->queue + at, bytes, before_wrap);
        memcpy(plugin.channel->queue, (const char *)bytes + before_wrap, size - before_wrap);
    }
    return position + (uint32_t)size;
}

/* Leaves the queue locked. A message appears whole or not at all, so a process that was killed
 * while it held the lock has left nothing to repair. */
static void enqueue(struct message message, const void *payload, size_t payload_bytes)
{
    struct channel *channel = plugin.channel;
    message.ring = index_of(thread.ring);
    message.position = thread.ring ? thread.ring->head : 0;
    message.payload_bytes = (uint32_t)payload_bytes;
    if (pthread_mutex_lock(&channel->queue_lock) == EOWNERDEAD)
        pthread_mutex_consistent(&channel->queue_lock);
    uint32_t head = channel->queue_head;
    uint32_t size = (uint32_t)(sizeof message + payload_bytes);
    if (await_recorder(&channel->queue_tail, head, QUEUE_BYTES - size))
        channel->queue_head =
            copy_to_queue(copy_to_queue(head, &message, sizeof message), payload, payload_bytes);
}

void end_request(void)
{
    pthread_mutex_unlock(&plugin.channel->queue_lock);
}

static struct ring *take_ring(void)
{
    struct channel *channel = plugin.channel;
    for (int search = 0; search < RING_SEARCHES && !channel->is_closed; search++) {
        for (struct ring *ring = channel->rings; ring < channel->rings + RING_COUNT; ring++)
            if (!ring->is_taken && !atomic_exchange(&ring->is_taken, true))
                return ring;
        sem_post(&channel->doorbell);
        channel_wait(&channel->queue_tail, channel->queue_tail);
    }
    channel->lost_threads++;
    return NULL;
}

static void start_thread(enum start_kind kind, const struct ring *parent)
{
    thread.has_started = true;
    thread.ready = NULL;
    thread.ring = take_ring();
    if (!thread.ring)
        return;
    channel_init_mutex(&thread.ring->owner);
    pthread_mutex_lock(&thread.ring->owner);
    enqueue((struct message){.kind = MESSAGE_START,
                             .start = {.kind = kind,
                                       .pid = (uint32_t)getpid(),
                                       .tid = (uint32_t)syscall(SYS_gettid),
                                       .parent_ring = index_of(parent),
                                       .parent_position = parent ? parent->head : 0}},
            NULL, 0);
    end_request();
    sem_post(&plugin.channel->doorbell);
}

/* Tells the recorder what it must know before any more news of this thread. */
static void catch_up(void)
{
    if (!thread.has_started)
        start_thread(atomic_flag_test_and_set(&has_program_started) ? START_THREAD : START_PROGRAM,
                     NULL);
    if (thread.ring && thread.ring->fault) {
        enqueue((struct message){.kind = MESSAGE_FAULT, .value = thread.ring->fault}, NULL, 0);
        thread.ring->fault = 0;
        end_request();
    }
}

void post(struct message message, const void *payload, size_t payload_bytes)
{
    catch_up();
    enqueue(message, payload, payload_bytes);
    end_request();
}

bool request(struct message message, const void *payload, size_t payload_bytes)
{
    catch_up();
    enqueue(message, payload, payload_bytes);
    if (await_recorder(&plugin.channel->queue_tail, plugin.channel->queue_head, 0))
        return true;
    end_request();
    return false;
}

/* The ring is checked for room once for each quarter of it. */
static __attribute__((noinline)) void make_room(struct ring *ring)
{
    if (ring->head % (RING_SLOTS / 2) == 0)
        sem_post(&plugin.channel->doorbell);
    await_recorder(&ring->tail, ring->head, RING_SLOTS - RING_SLOTS / 4);
}

static inline void append(struct ring *ring, const void *translation)
{
    uint32_t head = atomic_load_explicit(&ring->head, memory_order_relaxed);
    ring->translations[head % RING_SLOTS] = (uint32_t)(uintptr_t)translation;
    atomic_store_explicit(&ring->head, head + 1, memory_order_release);
    if (__builtin_expect((head + 1) % (RING_SLOTS / 4) == 0, 0))
        make_room(ring);
}

static __attribute__((noinline)) void prepare_and_append(const void *translation, void *host_code)
{
    if (!atomic_flag_test_and_set(&is_watching_faults))
        faults_watch((uintptr_t)host_code);
    catch_up();
    thread.ready = thread.ring;
    if (thread.ring)
        append(thread.ring, translation);
}

void ring_append(unsigned cpu, void *context)
{
    (void)cpu;
    if (__builtin_expect(thread.ready != NULL, 1))
        append(thread.ready, context);
    else
        prepare_and_append(context, __builtin_return_address(0));
}

void ring_set_fault(uint32_t fault)
{
    if (thread.ring)
        thread.ring->fault = fault;
    thread.ready = NULL;
}

static void before_fork(void)
{
    thread.is_forking = thread.ring != NULL;
    thread.fork_count = thread.ring ? thread.ring->fork_count : 0;
}

static void in_child(void)
{
    struct ring *parent = thread.ring;
    thread.is_forking = false;
    start_thread(START_FORK, parent);
    if (parent)
        channel_publish(&parent->fork_count, thread.fork_count + 1);
}

void rings_follow_forks(void)
{
    pthread_atfork(before_fork, NULL, in_child);
}

static bool is_running(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0;
}

/* The child starts with a copy of its parent's stack, so the parent's ring has to stand still. */
void rings_await_child(int64_t result)
{
    while (thread.is_forking && result > 0 && thread.ring->fork_count == thread.fork_count &&
           is_running((pid_t)result))
        channel_wait(&thread.ring->fork_count, thread.fork_count);
    thread.is_forking = false;
}
