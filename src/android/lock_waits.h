/* Finds the waits for Java monitors among a trace's slices.
 *
 * While a thread waits to enter a synchronized block, ART gives it a slice and often a callee:
 *
 *     monitor contention with owner NAME (N) at METHOD(FILE:LINE) waiters=W blocking from METHOD(…)
 *         Lock contention on a monitor lock (owner tid: T)
 *
 * The first method is the owner's, and is sometimes missing. N is a tid in some releases, and in
 * others the runtime's own number for the thread. */
#ifndef ANDROID_LOCK_WAITS_H
#define ANDROID_LOCK_WAITS_H

#include "model/profile.h"

#define MONITOR_LOCK_CONTENTION "Lock contention on a monitor lock"

/* The parts of such a slice's name. One that the name lacks is empty, or 0. */
struct contention {
    struct span owner;
    uint64_t owner_number;
    struct span owner_method, blocked_method; /* as package.Class.method */
};

/* Takes the whole name, or the folded one, which has only the methods. */
struct contention contention_parse(struct span slice_name);

/* Adds an INTERVAL_LOCK_WAIT for each INTERVAL_SLICE of monitor contention. */
void derive_lock_waits(struct profile *profile);

#endif
