/* SPDX-License-Identifier: MIT
 * The plugin that `tracemill record` loads into QEMU's user mode.
 *
 * It does as little as it can: it reports each block when QEMU translates it, and appends the
 * block's number to a ring each time that it runs. The recorder, another process, does the rest.
 * "Guest" is the program that is recorded, and "host" is QEMU itself. QEMU gives callbacks no
 * context of their own, so the state here is global. */
#ifndef RECORD_PLUGIN_PLUGIN_H
#define RECORD_PLUGIN_PLUGIN_H

#include "channel.h"
#include "qemu_api.h"

struct plugin_state {
    struct channel *channel;
    enum guest_architecture architecture;
    int interface_version;
    uintptr_t guest_base; /* a host address less the guest's */
};

extern struct plugin_state plugin;

/* rings.c: the threads' side of the channel. */

/* The context is the block's translation number. */
qemu_execution_callback ring_append;

/* Fills in the ring, the position and the size. */
void post(struct message message, const void *payload, size_t payload_bytes);

/* As post(), and waits for the reply. If this gives true, call end_request() after reading it. */
bool request(struct message message, const void *payload, size_t payload_bytes);
void end_request(void);

/* Sets ring.fault for this thread. It is safe in a signal handler. */
void ring_set_fault(uint32_t fault);

void rings_follow_forks(void);
/* Call after each system call. If it forked, this waits until the child has announced itself. */
void rings_await_child(int64_t result);

/* mappings.c: which file an address comes from. */

struct host_mapping {
    uintptr_t start, end;
    uint64_t offset, inode;
    char path[PATH_MAX];
};

bool find_host_mapping(uintptr_t host_address, struct host_mapping *mapping);
/* Call only while translating, which QEMU does on one thread at a time. */
struct module_place place_of(uint64_t guest_address);
void forget_places(uint64_t guest_address, uint64_t size);

/* faults.c: how far a block got before it faulted. */

/* Call once, when QEMU has its signal handlers. `host_code` is any address in translated code. */
void faults_watch(uintptr_t host_code);

/* system_calls.c */

qemu_call_callback before_system_call;
qemu_return_callback after_system_call;

/* A pointer of the guest's as one of the host's, without the tag that AArch64 may have in it. */
static inline void *guest_pointer(uint64_t address)
{
    address &= plugin.architecture == GUEST_ARM ? UINT32_MAX : UINT64_MAX >> 8;
    return address ? (void *)(plugin.guest_base + address) : NULL; /* NOLINT(performance-*) */
}

static inline uint64_t guest_word(const void *words, size_t index)
{
    return plugin.architecture == GUEST_ARM ? ((const uint32_t *)words)[index]
                                            : ((const uint64_t *)words)[index];
}

/* exec.c */

/* Starts the program under a new QEMU. If that cannot be done it returns, and QEMU goes on with the
 * system call. The last three arguments are pointers of the guest. */
void follow_exec(int directory, uint64_t path, uint64_t arguments, uint64_t environment);

#endif
