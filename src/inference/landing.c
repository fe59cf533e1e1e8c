/* Picks among the activations of one routine, by what the C library and the unwinder have done. */
#include "inference/landing.h"

static enum routine_role role_at(const struct call_tracker *tracker, uint32_t depth)
{
    return routine_of(tracker, tracker->stack->activations.items[depth - 1].routine)->role;
}

static bool is_arm32(const struct code_map *code, const struct block_info *block)
{
    uint32_t number = (uint32_t)(block - code->blocks);
    struct machine_code bytes = code->source.code_of(code->source.context, number);
    return bytes.set == ISA_ARM || bytes.set == ISA_THUMB;
}

/* The unwinder makes several passes, each in a loop of its own, and the last one counts. In LLVM's,
 * that loop itself looks up each frame. In libgcc's, one function lies between. It is the first to
 * make a look-up: with pointer authentication, another repeats it to learn the frame's key. */
void landing_see_call(struct call_tracker *tracker, const struct block_info *callee)
{
    enum routine_role role = routine_of(tracker, callee->routine)->role;
    struct unwinder_pass *pass = &tracker->stack->unwinder_pass;
    struct activation *top = shadow_top(tracker);
    if (role == ROLE_SETJMP) {
        top->has_called_setjmp = true;
    } else if (role == ROLE_RAISE || role == ROLE_RESUME) {
        *pass = (struct unwinder_pass){0};
    } else if (role == ROLE_BEGIN_PASS) {
        *pass = (struct unwinder_pass){.walker = top->routine,
                                       .is_llvm = true,
                                       .is_at_own_frame = is_arm32(&tracker->code, callee)};
    } else if (role == ROLE_READ_FRAME && pass->is_llvm && pass->walker == top->routine) {
        pass->frame_count += !pass->is_at_own_frame;
        pass->is_at_own_frame = false;
    } else if (role == ROLE_FIND_FRAME && !pass->is_llvm && shadow_depth(tracker) > 1 &&
               !top->has_looked_up_frame && (pass->finder == 0 || pass->finder == top->routine)) {
        top->has_looked_up_frame = true;
        routine_id walker = top[-1].routine;
        *pass = (struct unwinder_pass){.walker = walker,
                                       .finder = top->routine,
                                       .frame_count =
                                           walker == pass->walker ? pass->frame_count + 1 : 1};
    }
}

/* The depth of the caller as the processor's stack has it, where a tail call leaves no frame. */
static uint32_t real_caller(const struct call_tracker *tracker, uint32_t depth)
{
    while (depth > 1 && tracker->stack->activations.items[depth - 1].entry == ENTRY_JUMP)
        depth--;
    return depth - 1;
}

/* The depth of the last frame that the unwinder looked up, or 0. */
static uint32_t last_unwound_depth(const struct call_tracker *tracker, uint32_t frame_count)
{
    uint32_t depth = shadow_depth(tracker);
    bool is_innermost = true;
    for (; depth > 0 && role_at(tracker, depth) != ROLE_RAISE &&
           role_at(tracker, depth) != ROLE_RESUME;
         depth--)
        is_innermost = false;
    /* On ARM, libgcc lands from a callee of its own, and does not look up the frame that resumes.
     */
    if (depth > 0 && role_at(tracker, depth) == ROLE_RESUME && !is_innermost) {
        while (depth > 1 && role_at(tracker, depth - 1) == ROLE_RESUME)
            depth--;
        frame_count += !tracker->stack->unwinder_pass.is_llvm;
    }
    for (; frame_count > 0 && depth > 0; frame_count--)
        depth = real_caller(tracker, depth);
    return depth;
}

uint32_t landing_unwound_depth(struct call_tracker *tracker, const struct block_info *to)
{
    uint32_t frame_count = tracker->stack->unwinder_pass.frame_count;
    uint32_t depth = frame_count > 0 ? last_unwound_depth(tracker, frame_count) : 0;
    if (depth == 0 || tracker->stack->activations.items[depth - 1].routine != to->routine)
        return 0;
    tracker->stack->unwinder_pass = (struct unwinder_pass){0};
    return depth;
}

uint32_t landing_depth(struct call_tracker *tracker, const struct block_info *to)
{
    const struct activation *all = tracker->stack->activations.items;
    uint32_t frame_count = tracker->stack->unwinder_pass.frame_count;
    uint32_t unwound = frame_count > 0 ? last_unwound_depth(tracker, frame_count) : 0;
    tracker->stack->unwinder_pass = (struct unwinder_pass){0};
    uint32_t innermost = 0;
    uint32_t likeliest = 0;
    for (uint32_t depth = shadow_depth(tracker) - 1;
         depth > 0 && all[depth].entry != ENTRY_EXCEPTION; depth--) {
        if (all[depth - 1].routine != to->routine)
            continue;
        bool fits = to->follows_setjmp ? all[depth - 1].has_called_setjmp
                                       : role_at(tracker, depth + 1) != ROLE_RESUME;
        if (depth == unwound && !to->follows_setjmp)
            return depth;
        innermost = innermost ? innermost : depth;
        likeliest = likeliest || !fits ? likeliest : depth;
        if (likeliest != 0 && (unwound == 0 || depth < unwound))
            break;
    }
    return likeliest ? likeliest : innermost;
}
