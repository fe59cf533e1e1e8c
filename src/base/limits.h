/* Input past one of these is refused. tracemill(1) lists them under LIMITS. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

#include <stdint.h>

#define LIMIT_STACK_FRAMES (1U << 20)
#define LIMIT_NAME_BYTES (1U << 20)
#define LIMIT_LINE_BYTES (16U << 20)
/* One packet, record or message of a binary format. */
#define LIMIT_RECORD_BYTES (256U << 20)
/* What one compressed packet, or one member of an archive that is held whole, expands to. */
#define LIMIT_EXPANDED_BYTES (1U << 30)
/* How many times its own size a compressed file may expand to, once past LIMIT_EXPANDED_BYTES. */
#define LIMIT_EXPANSION_RATIO 500U
/* Layers of compression and archives around one file. */
#define LIMIT_NESTING 12U
#define LIMIT_ARCHIVE_MEMBERS 1000000U
#define LIMIT_XML_DEPTH 256U
#define LIMIT_METRICS 16U
/* One weight read from a file, so that sums stay far from overflow. */
#define LIMIT_WEIGHT (UINT64_C(1) << 56)

#endif
