/* One event, as the kernel prints it:
 *
 *     RenderThread-2670  ( 2652) [003] d..4 87695.647516: sched_wakeup: comm=main pid=2652 ...
 *     task         tid     pid    cpu  flags seconds      event         fields
 *
 * The pid and the flags may be missing. */
#ifndef FORMATS_ATRACE_LINE_H
#define FORMATS_ATRACE_LINE_H

#include "base/span.h"

struct ftrace_line {
    struct span task; /* with the blanks that pad it */
    int32_t tid, pid; /* the pid is 0 if unknown */
    uint32_t cpu;     /* below MAX_CPUS */
    bool is_in_interrupt;
    uint64_t time; /* in ns */
    struct span event, fields;
};

bool ftrace_line_parse(struct ftrace_line *line, struct span text);

/* Removes everything up to the end of `key`, such as " pid=". What stood before the key goes into
 * `before`, unless that is NULL. False, with nothing removed, if the key is not there.
 * It searches by the key's last character, since memmem() is slow to start on so few bytes. */
static inline bool fields_skip_past(struct span *fields, const char *key, struct span *before)
{
    size_t size = strlen(key);
    for (size_t at = size - 1; at < fields->size; at++) {
        const char *last = memchr(fields->data + at, key[size - 1], fields->size - at);
        if (!last)
            return false;
        at = (size_t)(last - fields->data);
        if (memcmp(last + 1 - size, key, size) != 0)
            continue;
        if (before)
            *before = (struct span){fields->data, at + 1 - size};
        *fields = (struct span){last + 1, fields->size - at - 1};
        return true;
    }
    return false;
}

/* Removes a decimal number from the front. False if there is none, or it is past INT32_MAX. */
static inline bool fields_take_id(struct span *fields, int32_t *id)
{
    uint64_t number = 0;
    size_t size = 0;
    for (; size < fields->size && number <= INT32_MAX && (uint8_t)(fields->data[size] - '0') < 10;
         size++)
        number = number * 10 + (uint8_t)(fields->data[size] - '0');
    *fields = (struct span){fields->data + size, fields->size - size};
    *id = (int32_t)(number & INT32_MAX);
    return size > 0 && number <= INT32_MAX;
}

#endif
