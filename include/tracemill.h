/* libtracemill: reads Android performance recordings. See libtracemill(3).
 *
 * The library keeps no global state, prints nothing and never exits. Different profiles can be used
 * from different threads. Only a `context`, and what a comment allows, may be NULL. */
#ifndef TRACEMILL_H
#define TRACEMILL_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define TMILL_API __attribute__((visibility("default")))
#else
#define TMILL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tmill_profile tmill_profile;

/* Later versions can add values. All but TMILL_OK are failures, which tmill_error() explains. */
typedef enum tmill_status {
    TMILL_OK,
    TMILL_BAD_REQUEST,
    TMILL_BAD_INPUT,
    TMILL_BAD_OUTPUT,
    TMILL_NO_MEMORY
} tmill_status;

/* Only the library makes the structs below, and later versions can add members at their ends.
 * Their strings are never NULL, need not be UTF-8, and last as long as the profile. */

typedef struct tmill_metric {
    const char *name, *unit;
    uint64_t total;
} tmill_metric;

typedef struct tmill_function {
    const char *name, *signature, *module;
    uint64_t self, total;
    int64_t calls; /* -1 if calls were not counted */
} tmill_function;

typedef struct tmill_frame {
    const char *name, *signature, *module;
} tmill_frame;

typedef struct tmill_stack {
    int64_t pid, tid; /* -1 if unknown */
    const char *process, *thread;
    size_t depth;
    const tmill_frame *const *frames; /* the outermost first */
    uint64_t weight;                  /* of exactly this stack, without its callees */
} tmill_stack;

typedef struct tmill_note {
    const char *kind; /* "loss", "repair" or "caveat" */
    const char *code, *message, *advice;
    uint64_t count; /* 0 if unknown */
} tmill_note;

TMILL_API const char *tmill_version(void);

/* An empty profile, or NULL when memory runs out. */
TMILL_API tmill_profile *tmill_new(void);
/* Accepts NULL. */
TMILL_API void tmill_free(tmill_profile *profile);
/* Why the latest call that gives a status failed, or "". It lasts until the next such call. */
TMILL_API const char *tmill_error(const tmill_profile *profile);

/* Before loading: where unstripped files are, and the kernel's ELF file. Paths are copied. */
TMILL_API tmill_status tmill_add_symbols(tmill_profile *profile, const char *directory);
TMILL_API tmill_status tmill_set_kernel(tmill_profile *profile, const char *path);

/* Before loading: sets an option of tracemill(1) for reading, names, narrowing or tests, such as
 * ("focus", "draw") or ("since", "1.5s"). `name` may have its "--". `value` is copied, and is NULL
 * for an option that takes none. An option that repeats may be set again. */
TMILL_API tmill_status tmill_set_option(tmill_profile *profile, const char *name,
                                        const char *value);

/* Reads a file, a qtrace directory or a directory of recordings into an empty profile. */
TMILL_API tmill_status tmill_load(tmill_profile *profile, const char *path);

/* These four are for a loaded profile. They call `visit` for each item, which lasts for that call,
 * until it returns something other than 0. */

/* The default metric comes first. */
TMILL_API tmill_status tmill_each_metric(tmill_profile *profile,
                                         int (*visit)(const tmill_metric *metric, void *context),
                                         void *context);
/* `metric` is a name, or NULL for the default. */
TMILL_API tmill_status tmill_each_function(tmill_profile *profile, const char *metric,
                                           int (*visit)(const tmill_function *function,
                                                        void *context),
                                           void *context);
/* Each distinct stack of each thread that has weight in `metric`, which is as before. */
TMILL_API tmill_status tmill_each_stack(tmill_profile *profile, const char *metric,
                                        int (*visit)(const tmill_stack *stack, void *context),
                                        void *context);
TMILL_API tmill_status tmill_each_note(tmill_profile *profile,
                                       int (*visit)(const tmill_note *note, void *context),
                                       void *context);

/* Writes the whole file or none of it, and can add notes. `format` is "dmtrace", "folded", "pprof",
 * "perfetto", "speedscope" or "callgrind", or NULL to go by the extension of `path`. */
TMILL_API tmill_status tmill_write(tmill_profile *profile, const char *path, const char *format);

#ifdef __cplusplus
}
#endif

#endif
