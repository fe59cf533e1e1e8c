/* How a recording is stored: what the encoder and the decoder have to agree on.
 *
 * After the magic and the version come chunks. The chunks of tables together are one Zstandard
 * stream, and so are those of events. Each expands to a whole number of records, which are the
 * fields of a protobuf message. tracemill-recording(5) explains every number here. */
#ifndef FORMATS_RECORDING_LAYOUT_H
#define FORMATS_RECORDING_LAYOUT_H

#include <xxhash.h>

#include "base/proto_message.h"
#include "formats/recording/recording.h"

enum chunk_kind { CHUNK_TABLES = 'T', CHUNK_EVENTS = 'E', CHUNK_LAST = 'L' };

enum {
    FILE_HEAD_BYTES = RECORDING_MAGIC_BYTES + 4,
    CHUNK_HEAD_BYTES = 9,       /* kind, size and checksum */
    CHUNK_MAX_BYTES = 16 << 20, /* stored or expanded */
    RUN_MAX_EXECUTIONS = 8192,
};

enum table_record {
    TABLE_HEADER = 1,
    TABLE_MODULE,
    TABLE_SECTION, /* this and the next two belong to the latest module */
    TABLE_SYMBOL,
    TABLE_UNWIND_RANGE,
    TABLE_BLOCK,
    TABLE_SIGNAL_HANDLER,
};
enum { HEADER_COMMAND = 1, HEADER_FUNCTION, HEADER_ARCHITECTURE, HEADER_EMULATOR, HEADER_CPU };
enum { MODULE_PATH = 1, MODULE_HOST_PATH, MODULE_BUILD_ID, MODULE_IS_ARM32, MODULE_IS_FIXED };
/* Sections, symbols and unwind ranges share these. The step is from the address before. */
enum { EXTENT_STEP = 1, EXTENT_SIZE, EXTENT_NAME, EXTENT_IS_LABEL, EXTENT_IS_LOCAL };
enum { BLOCK_MODULE = 1, BLOCK_FILE_ADDRESS, BLOCK_BIAS, BLOCK_SET, BLOCK_SIZES, BLOCK_BYTES };

_Static_assert(ISA_ARM == 0 && ISA_THUMB == 1 && ISA_AARCH64 == 2 && ISA_X86_64 == 3,
               "files hold these numbers");

enum event_record { EVENT_RUN = 1, EVENT_THREAD, EVENT_EXEC, EVENT_SIGRETURN, EVENT_NAME };
enum { ANY_EVENT_THREAD = 1 };
enum { RUN_COUNT = 2, RUN_CHOICES, RUN_MISSES, RUN_CUT_COUNT };
enum { THREAD_PID = 2, THREAD_TID, THREAD_CREATOR, THREAD_IS_FORK };
enum { NAMING_NAME = 2 };

enum {
    ENDING_HAS_STATUS = 1,
    ENDING_EXIT_STATUS,
    ENDING_SIGNAL,
    ENDING_LOST_PROGRAMS,
    ENDING_LOST_THREADS,
    ENDING_UNFINISHED_THREADS,
};

/* Each checksum is seeded with the one before it, so that a missing chunk is noticed too. */
static inline uint32_t chunk_checksum(uint32_t previous, uint8_t kind, struct span payload)
{
    return XXH32(payload.data, payload.size, previous + kind);
}

/* Most blocks end in a two-way branch, so one bit can name the next block. When `block` is neither
 * of the two known successors, it replaces the older. Block 0 precedes a thread's first block, and
 * gets no successors. */
static inline void successors_learn(uint32_t successors[2], uint32_t previous, uint32_t block)
{
    if (previous != 0) {
        successors[1] = successors[0];
        successors[0] = block;
    }
}

#endif
