/* What a JIT compiler says about the code that it made: a perf-PID.map or a jitdump file. */
#ifndef SYMBOLS_JAVA_JIT_MAP_H
#define SYMBOLS_JAVA_JIT_MAP_H

#include "base/input.h"
#include "base/interner.h"
#include "base/timed_range_map.h"

struct jit_line {
    uint64_t offset; /* from the start of the code; the line holds up to the next one */
    const char *file;
    uint32_t line;
};

struct jit_code {
    uint64_t start;
    const char *name;
    size_t first_line, line_count;
};

struct jit_map {
    const char *path; /* borrowed */
    int64_t pid;      /* negative when unknown */
    bool is_timed;    /* on the monotonic clock */
    ARRAY(struct jit_code) codes;
    ARRAY(struct jit_line) lines;
    struct timed_range_map history; /* its values are positions in `codes`, plus one */
    struct interner strings;
    struct error damage; /* what could not be read, if anything */
    /* How many addresses of the current input it named, and how many of them it had to guess. */
    uint64_t named_count, guessed_count;
};

/* Takes the pid from the input's name if the file does not give it. Free the map either way. */
bool jit_map_read(struct jit_map *map, struct input *input, struct error *error);
void jit_map_free(struct jit_map *map);

/* The number in a name such as perf-123.map, or -1. */
int64_t pid_of_perf_map(const char *path);

/* The line that holds `address`, or NULL. */
const struct jit_line *jit_line_at(const struct jit_map *map, const struct jit_code *code,
                                   uint64_t address);

/* For the readers of the two formats. They return NULL or false when memory runs out. */
const char *jit_map_keep(struct jit_map *map, struct span string);
bool jit_map_add(struct jit_map *map, struct jit_code code, uint64_t size, uint64_t time);

bool is_jitdump(struct span head);
bool jitdump_read(struct jit_map *map, struct input *input, struct error *error);

#endif
