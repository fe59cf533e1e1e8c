/* SPDX-License-Identifier: MIT
 * The shared memory through which the plugin, in every process of a run, talks to the recorder.
 *
 * It holds no descriptor that the program could close, and keeps its content when a process is
 * killed. Each thread has a ring, to which it appends a number for each block that it runs. All
 * rarer news goes through one queue of messages. A message says how far its thread's ring had got,
 * which puts the two in order.
 *
 * Each side learns of the other's death from a robust mutex, which the kernel marks when its holder
 * ends in any way. */
#ifndef RECORD_PLUGIN_CHANNEL_H
#define RECORD_PLUGIN_CHANNEL_H

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    CHANNEL_VERSION = 1, /* of this layout, so that a plugin of another release is refused */
    RING_COUNT = 2048,   /* memory is taken only by those that are used */
    RING_SLOTS = 1 << 17,
    NO_RING = RING_COUNT,
    QUEUE_BYTES = 1 << 21,
    PAYLOAD_MAX_BYTES = 1 << 20,
    CACHE_LINE_BYTES = 64,
};

enum guest_architecture { GUEST_AARCH64, GUEST_ARM, GUEST_X86_64, GUEST_COUNT };

/* As QEMU calls it. */
static inline const char *guest_architecture_name(enum guest_architecture architecture)
{
    return architecture == GUEST_AARCH64 ? "aarch64" : architecture == GUEST_ARM ? "arm" : "x86_64";
}

/* Positions in a ring and in the queue count up without end, and wrap around. */
struct ring {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t head; /* the thread moves this */
    _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t tail; /* the recorder moves this */
    pthread_mutex_t owner;
    _Atomic bool is_taken;
    /* 1 + the index of the instruction that faulted in the last block, until a message says so. */
    _Atomic uint32_t fault;
    _Atomic uint32_t fork_count; /* of children that have announced themselves */
    _Alignas(CACHE_LINE_BYTES) uint32_t translations[RING_SLOTS];
};

enum message_kind {
    MESSAGE_START,  /* a thread has taken the ring */
    MESSAGE_BLOCK,  /* payload: the size of each instruction, then their bytes */
    MESSAGE_FAULT,  /* value: as ring.fault */
    MESSAGE_MODULE, /* payload: the path of a mapped file. The reply is `module` */
    MESSAGE_EXEC,   /* payload: the path, arguments and environment. The reply is `command` */
    MESSAGE_EXEC_FAILED,
    MESSAGE_SIGNAL_HANDLER, /* value: its address */
    MESSAGE_SIGRETURN,
    MESSAGE_NAME, /* payload: the thread's name */
    MESSAGE_EXIT,
};

enum start_kind { START_PROGRAM, START_THREAD, START_FORK };

/* Where a mapped file's code is to be found in the recording. */
struct module_place {
    uint32_t module; /* 0 if it is no ELF file */
    uint64_t bias;   /* the address at run time less that in the file */
};

/* A message's payload follows it in the queue. Strings in a payload end in a zero byte. */
struct message {
    enum message_kind kind;
    uint32_t ring, position;
    uint32_t payload_bytes;
    union {
        uint64_t value;
        struct {
            enum start_kind kind;
            uint32_t pid, tid, parent_ring, parent_position;
        } start;
        struct {
            uint64_t address;
            struct module_place place;
            enum guest_architecture architecture;
            uint32_t translation; /* the number that stands for it in the rings */
            uint32_t first_index; /* of its first instruction, if it is a part of QEMU's block */
            uint32_t instruction_count;
        } block;
        struct {
            uint64_t address, offset, inode; /* of one instruction, and of the file */
        } module;
        struct {
            uint32_t argument_count;
        } exec;
    };
};

struct channel {
    uint32_t version;
    bool has_real_random;
    _Atomic bool is_closed; /* nothing more will be read */
    pthread_mutex_t recorder;
    sem_t doorbell; /* wakes the recorder */
    _Atomic uint32_t translation_count, lost_threads;
    _Atomic uint64_t random_state;

    pthread_mutex_t queue_lock; /* held by one who posts, and until a reply has been read */
    _Atomic uint32_t queue_head, queue_tail;
    char queue[QUEUE_BYTES];
    struct {
        struct module_place module;
        struct {
            uint32_t argument_count, variable_count; /* 0 if the program cannot be followed */
            char strings[PAYLOAD_MAX_BYTES];
        } command;
    } reply;

    struct ring rings[RING_COUNT];
};

static inline void channel_init_mutex(pthread_mutex_t *mutex)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

/* Changes a number that channel_wait() may be waiting for. */
static inline void channel_publish(_Atomic uint32_t *number, uint32_t value)
{
    atomic_store(number, value);
    syscall(SYS_futex, number, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

/* Sleeps while `number` is `seen`, but not for long. */
static inline void channel_wait(_Atomic uint32_t *number, uint32_t seen)
{
    const struct timespec patience = {.tv_nsec = 20000000};
    syscall(SYS_futex, number, FUTEX_WAIT, seen, &patience, NULL, 0);
}

#endif
