#include "formats/qtrace/stacks/older_frames.h"

#include "model/remap.h"

/* Each stand-in has a subtree of its own, and a chain of n expands to n^2/2 frames. Past these
 * bounds the stacks stay true, but lack their older frames. */
enum { MOST_STAND_INS = 1 << 16, LONGEST_CHAIN = 256 };

/* Stand-in 0 is shared, and stands for nothing. */
static uint32_t add_stand_in(struct older_frames *older, struct profile *profile)
{
    if (older->all.count == MOST_STAND_INS)
        return 0;
    if (older->function == 0)
        older->function = profile_function(
            profile, (struct function){.name = "(older frames)", .kind = FUNCTION_MARKER});
    struct frame frame = {.function = older->function, .address = older->all.count};
    struct stand_in stand_in = {.frame = profile_frame(profile, frame)};
    return profile_check(profile, ARRAY_PUSH(&older->all, stand_in)) ? (uint32_t)frame.address : 0;
}

uint32_t older_frames_add(struct older_frames *older, struct profile *profile, frame_id frame,
                          uint32_t revealed)
{
    if (older->all.count == 0)
        add_stand_in(older, profile);
    uint32_t added = add_stand_in(older, profile);
    if (added == 0 || revealed == 0)
        return added;
    struct stand_in *younger = &older->all.items[revealed];
    if (younger->caller == 0 && younger->younger_count < LONGEST_CHAIN) {
        younger->caller = frame;
        younger->older = added;
        older->all.items[added].younger_count = younger->younger_count + 1;
    }
    return added;
}

bool older_frames_expand(const struct older_frames *older, struct profile *profile, frame_id frame,
                         frame_list *out)
{
    if (frame_at(profile, frame)->function != older->function)
        return false;
    frame_id callers[LONGEST_CHAIN];
    size_t count = 0;
    for (const struct stand_in *at = &older->all.items[frame_at(profile, frame)->address];
         at->caller != 0; at = &older->all.items[at->older])
        callers[count++] = at->caller;
    while (count > 0)
        remap_put(profile, out, callers[--count]);
    return true;
}
