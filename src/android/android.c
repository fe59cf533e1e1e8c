/* Runs the derivations of frames, startups and lock waits that a command needs. One table says
 * which kinds of interval each derivation reads and which it adds. */
#include "android/android.h"

#include "android/frames.h"
#include "android/lock_waits.h"
#include "android/startups.h"

static const struct {
    unsigned results, sources;
    void (*derive)(struct profile *profile);
} derivations[] = {
    {NEED_INTERVALS(INTERVAL_FRAME),
     NEED_INTERVALS(INTERVAL_SLICE) | NEED_INTERVALS(INTERVAL_EXPECTED_FRAME) |
         NEED_INTERVALS(INTERVAL_ACTUAL_FRAME),
     derive_frames},
    {NEED_INTERVALS(INTERVAL_STARTUP) | NEED_INTERVALS(INTERVAL_STARTUP_TIME),
     NEED_INTERVALS(INTERVAL_SLICE) | NEED_INTERVALS(INTERVAL_ASYNC_SLICE) |
         NEED_INTERVALS(INTERVAL_STATE),
     derive_startups},
    {NEED_INTERVALS(INTERVAL_LOCK_WAIT), NEED_INTERVALS(INTERVAL_SLICE), derive_lock_waits},
};

unsigned android_source_needs(unsigned needs)
{
    unsigned sources = 0;
    for (size_t i = 0; i < COUNT_OF(derivations); i++)
        if (needs & derivations[i].results)
            sources |= derivations[i].sources;
    return sources;
}

bool android_derive(struct profile *profile, unsigned needs, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(derivations) && !profile_failed(profile); i++)
        if (needs & derivations[i].results)
            derivations[i].derive(profile);
    return error_forward(error, &profile->failure);
}
