/* Adds the caveat that an exported timeline needs when its calls were not recorded as such, but
 * were made from samples or laid out from the call tree. */
#include "formats/export.h"

#include "model/playback.h"

void export_note_layout(struct profile *profile, size_t metric)
{
    struct note note = {.kind = NOTE_CAVEAT, .code = "calls-not-real"};
    if (profile->timeline.kind == TIMELINE_NONE || metric == profile->calls_metric)
        profile_note(profile, note,
                     "There is no timeline, so call paths are laid out one after another. Their "
                     "totals are true, but not their order or their number of calls.");
    else if (!playback_has_calls(profile))
        profile_note(profile, note,
                     "Each call stands for a run of samples with that frame. Totals are true, but "
                     "not the number of calls.");
}
