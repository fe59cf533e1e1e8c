/* Heap profiles of heapprofd: how many bytes each call stack has allocated and freed.
 *
 * The profiler dumps its totals so far, once or at intervals, so only the latest numbers of each
 * stack count. Each heap of each process becomes a thread of the profile, named after the heap. */
#ifndef FORMATS_PERFETTO_HEAP_PROFILE_H
#define FORMATS_PERFETTO_HEAP_PROFILE_H

#include "base/map.h"
#include "model/profile.h"

struct perfetto_trace;

/* The heap profile of one session. Starts as {0}. */
struct heap_profile {
    struct interner heap_keys, site_keys;
    ARRAY(struct heap) heaps;            /* by the number of the key, less one */
    ARRAY(struct allocation_site) sites; /* by the number of the key, less one */
    ARRAY(uint32_t) unresolved; /* sites whose stacks may be defined later in a continued dump */
    frame_list frames;          /* of all sites */
    struct map next_indices;    /* of packets, by sequence */
    uint64_t dump_count, missing_packet_count, incomplete_dump_count;
    bool lacks_peak_counts;
};

/* Takes a ProfilePacket of the current sequence. */
void read_heap_profile(struct perfetto_trace *trace, struct span bytes);
/* Makes the call tree, with notes on what it lacks. Call this after the importer has played its
 * events. */
void add_heap_profile(struct perfetto_trace *trace);
void heap_profile_free(struct heap_profile *heap_profile);

#endif
