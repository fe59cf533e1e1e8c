/* The Java and native methods that each task is in, as qtrace.method tells. */
#ifndef FORMATS_QTRACE_CLASSIC_METHOD_STACKS_H
#define FORMATS_QTRACE_CLASSIC_METHOD_STACKS_H

#include "base/array.h"
#include "formats/qtrace/records.h"

struct method_frame {
    uint32_t address;
    uint32_t function; /* 0 for a native method, or one with no name */
    bool is_native;
};

typedef ARRAY(struct method_frame) method_stack;

/* A VM that starts enters address 0, which is no method, and never leaves it. */
static inline bool enters_java_method(const struct method_record *record)
{
    return record->action == METHOD_ENTER && record->address != 0;
}

/* `function` is that of a Java method which the record enters. False when memory runs out. */
bool method_stack_apply(method_stack *stack, const struct method_record *record, uint32_t function);

#endif
