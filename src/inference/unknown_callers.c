/* Ties placeholders to the callers that returns reveal. */
#include "inference/unknown_callers.h"

#include "model/remap.h"

/* Each placeholder has a subtree of its own, and a chain of n expands to n^2/2 frames. Past these
 * bounds the stacks stay true, but lack their outermost callers. */
enum { MOST_PLACEHOLDERS = 1 << 16, LONGEST_CHAIN = 256 };

/* Placeholder 0 is shared, and stands for nothing. */
static uint32_t add_placeholder(struct unknown_callers *callers, struct profile *profile)
{
    if (callers->all.count == MOST_PLACEHOLDERS)
        return 0;
    if (callers->function == 0)
        callers->function = profile_function(
            profile, (struct function){.name = "(older frames)", .kind = FUNCTION_MARKER});
    struct frame frame = {.function = callers->function, .address = callers->all.count};
    struct placeholder placeholder = {.frame = profile_frame(profile, frame)};
    return profile_check(profile, ARRAY_PUSH(&callers->all, placeholder)) ? (uint32_t)frame.address
                                                                          : 0;
}

uint32_t unknown_callers_add(struct unknown_callers *callers, struct profile *profile,
                             frame_id frame, uint32_t revealed)
{
    if (callers->all.count == 0)
        add_placeholder(callers, profile);
    uint32_t added = add_placeholder(callers, profile);
    if (added == 0 || revealed == 0)
        return added;
    struct placeholder *callee = &callers->all.items[revealed];
    if (callee->caller == 0 && callee->callee_count < LONGEST_CHAIN) {
        callee->caller = frame;
        callee->older = added;
        callers->all.items[added].callee_count = callee->callee_count + 1;
    }
    return added;
}

void unknown_callers_expand(const struct unknown_callers *callers, struct profile *profile,
                            frame_id frame, frame_list *out)
{
    if (frame_at(profile, frame)->function != callers->function) {
        remap_put(profile, out, frame);
        return;
    }
    frame_id chain[LONGEST_CHAIN];
    size_t count = 0;
    for (const struct placeholder *at = &callers->all.items[frame_at(profile, frame)->address];
         at->caller != 0; at = &callers->all.items[at->older])
        chain[count++] = at->caller;
    while (count > 0)
        remap_put(profile, out, chain[--count]);
}
