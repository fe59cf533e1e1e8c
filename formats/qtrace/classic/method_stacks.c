#include "formats/qtrace/classic/method_stacks.h"

/* How far down a return looks for its frame, in case the returns above it were not recorded. */
enum { MOST_MISSED_RETURNS = 64 };

/* A native method can leave from another address than it entered at, so only nesting pairs them. A
 * return with no frame is from a method that is older than the trace. */
static void leave(method_stack *stack, const struct method_record *record)
{
    bool is_native = record->action >= NATIVE_ENTER;
    size_t reach = MIN_OF(stack->count, is_native ? 1U : MOST_MISSED_RETURNS);
    for (size_t depth = 1; depth <= reach; depth++) {
        const struct method_frame *frame = &stack->items[stack->count - depth];
        if (frame->is_native == is_native && (is_native || frame->address == record->address)) {
            stack->count -= depth;
            return;
        }
    }
}

bool method_stack_apply(method_stack *stack, const struct method_record *record, uint32_t function)
{
    bool is_native = record->action == NATIVE_ENTER;
    if (is_native || enters_java_method(record))
        return ARRAY_PUSH(stack, (struct method_frame){record->address, function, is_native});
    if (record->action != METHOD_ENTER)
        leave(stack, record);
    return true;
}
