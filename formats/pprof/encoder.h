/* Streams a gzipped pprof message, field by field. A string enters the table when first used. */
#ifndef FORMATS_PPROF_ENCODER_H
#define FORMATS_PPROF_ENCODER_H

#include <stdio.h>
#include <zlib.h>

#include "base/interner.h"
#include "base/text.h"

struct encoder {
    FILE *stream;
    z_stream deflater;
    struct text pending, escaped;
    struct interner strings;
    bool failed; /* memory ran out */
};

void encoder_open(struct encoder *encoder, FILE *stream);
/* False if memory ran out at any point. */
bool encoder_close(struct encoder *encoder);

/* The string's number in the string table. Bytes that are not UTF-8 become \xNN. */
uint64_t encoder_string(struct encoder *encoder, const char *string);
void encoder_put_number(struct encoder *encoder, uint32_t field_number, uint64_t value);
/* Empties `message`. */
void encoder_put_message(struct encoder *encoder, uint32_t field_number, struct text *message);

#endif
