/* One file of a trace directory: its varints, and how it ended. */
#ifndef FORMATS_QTRACE_FILE_H
#define FORMATS_QTRACE_FILE_H

#include "base/cursor.h"
#include "base/input.h"
#include "base/text.h"

enum { QTRACE_VARINT_MAX_BYTES = 9 };

enum file_state {
    FILE_READING,
    FILE_COMPLETE,
    FILE_MISSING,
    FILE_CUT,     /* it stops without its end mark, as after a kill */
    FILE_INVALID, /* it holds something that no emulator writes */
};

struct qtrace_file {
    const char *name; /* "qtrace.bb" */
    struct text path;
    struct input input;
    enum file_state state;
    const char *fault;     /* with FILE_INVALID: what is wrong, at input_offset() */
    uint64_t record_count; /* whole ones so far */
    uint64_t time;         /* of the last of them */
};

/* Opens NAME, or NAME.gz and the like. One that is not there reads as empty, and has the state
 * FILE_MISSING. Close the file either way. */
bool qtrace_file_open(struct qtrace_file *file, const char *directory, const char *name,
                      struct error *error);
void qtrace_file_close(struct qtrace_file *file);

/* Fails, naming the file, if it could not be read to its end for a reason other than its content.
 */
bool qtrace_file_check(const struct qtrace_file *file, struct error *error);

static inline bool qtrace_file_is_damaged(const struct qtrace_file *file)
{
    return file->state > FILE_COMPLETE;
}

/* Appends how a damaged file ended: "qtrace.pid is cut off after 849 records". */
void qtrace_file_describe(const struct qtrace_file *file, struct text *out);

/* Ends the reading of a file. Both return false, so that a reader of records can return their
 * result. */
bool qtrace_file_end(struct qtrace_file *file, enum file_state state);
bool qtrace_file_refuse(struct qtrace_file *file, const char *fault);

/* A cursor on the next record, which has at most `size` bytes. */
static inline struct cursor qtrace_file_peek(struct qtrace_file *file, size_t size)
{
    return cursor_over(input_peek(&file->input, size));
}

/* Consumes what the cursor has read, or ends the file if it has overrun. */
bool qtrace_file_accept(struct qtrace_file *file, const struct cursor *cursor);

/* Not LEB128: the leading bits give the length, and the value follows most significant byte first.
 * `bits` gets the width of the form. An invalid first byte overruns, but leaves the cursor on it.
 */
uint64_t qtrace_long_varint(struct cursor *cursor, unsigned *bits);

static inline uint64_t qtrace_varint(struct cursor *cursor, unsigned *bits)
{
    const uint8_t *at = cursor->at;
    if (UNLIKELY(cursor_left(cursor) < 4 || at[0] >= 0xF0)) {
        struct cursor copy = *cursor; /* so that the caller's can stay in registers */
        unsigned width;
        uint64_t value = qtrace_long_varint(&copy, &width);
        *cursor = copy;
        *bits = width;
        return value;
    }
    /* The lengths come in no pattern, so a branch on them would mostly be mispredicted. */
    uint32_t word = (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
    unsigned size = (unsigned)__builtin_clz(~word) + 1;
    cursor->at += size;
    *bits = 7 * size;
    return word << size >> (32 - 7 * size);
}

static inline uint64_t qtrace_unsigned(struct cursor *cursor)
{
    unsigned bits;
    return qtrace_varint(cursor, &bits);
}

/* Modulo 2^32, which also mends the emulator's five-byte form: it drops the sign. */
static inline uint32_t qtrace_signed(struct cursor *cursor)
{
    unsigned bits;
    uint64_t value = qtrace_varint(cursor, &bits);
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (uint32_t)((value ^ sign) - sign);
}

#endif
