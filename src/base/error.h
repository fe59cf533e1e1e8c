/* Why an operation failed. A function that can fail returns false or NULL and fills one in. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#include "base/attributes.h"

enum error_kind {
    ERROR_NONE,
    ERROR_USAGE,  /* the request is wrong, whatever the input holds */
    ERROR_INPUT,  /* nothing in an input can be used */
    ERROR_OUTPUT, /* an output or a temporary file cannot be written */
    ERROR_MEMORY,
};

/* Starts as {0}, and owns no memory. */
struct error {
    enum error_kind kind;
    char message[1024];
};

/* Records an error unless one is set already, since later errors follow from the first. */
void error_record(struct error *error, enum error_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

static inline bool error_result(void)
{
    return false;
}

/* error_record() as an expression that is visibly false: `return error_set(...)`. */
#define error_set(...) (error_record(__VA_ARGS__), error_result())

static inline bool error_no_memory(struct error *error)
{
    return error_set(error, ERROR_MEMORY, "out of memory");
}

/* Copies `cause` to `error` if `cause` is set. Returns true if it is not. */
bool error_forward(struct error *error, const struct error *cause);

/* Puts "context: " before the message. */
void error_add_context(struct error *error, const char *context);

#endif
