/* Runs symbolization, demangling and tidying in their fixed order. The frames lose their unneeded
 * detail last, because the earlier steps use their addresses and lines. */
#include "transform/normalize.h"

#include "model/remap.h"
#include "symbols/java/java_symbols.h"
#include "symbols/native/symbolize.h"
#include "transform/inlined.h"
#include "transform/switch_frames.h"

/* A table of samples does not say how far apart they were; the user can. */
static void apply_interval(struct profile *profile, const struct quantity *interval)
{
    size_t samples = profile_find_metric(profile, METRIC_SAMPLES);
    if (samples == NO_METRIC || profile->timeline.kind != TIMELINE_NONE ||
        profile_find_metric(profile, METRIC_WALL) != NO_METRIC) {
        profile_note(profile, (struct note){.kind = NOTE_CAVEAT, .code = "interval-unused"},
                     "--interval is ignored: it is for tables of samples that hold no times.");
        return;
    }
    if (profile_total(profile, samples) > INT64_MAX / interval->amount)
        error_record(&profile->failure, ERROR_USAGE, "--interval %s makes the total overflow",
                     interval->source);
    size_t wall =
        profile_add_metric(profile, (struct metric){METRIC_WALL, UNIT_NS, ACCURACY_ESTIMATED});
    for (node_id node = 1; node < profile->tree.nodes.count; node++)
        node_weights(profile, node)[wall] = node_weights(profile, node)[samples] * interval->amount;
    latest_recording(profile)->sample_interval_ns = interval->amount;
}

static frame_id without_detail(struct profile *profile, frame_id id, unsigned needs)
{
    struct frame full = *frame_at(profile, id);
    struct frame frame = {.function = full.function};
    if (needs & NEED_LINES) {
        frame.file = full.file;
        frame.line = full.line;
    }
    frame.is_inlined = needs & (NEED_LINES | NEED_INLINING) && full.is_inlined;
    frame.tier = needs & NEED_TIERS ? full.tier : TIER_UNKNOWN;
    frame.peer = needs & NEED_PEERS ? full.peer : NULL;
    return profile_frame(profile, frame);
}

static void put_without_detail(struct profile *profile, frame_id id, frame_list *out, void *needs)
{
    remap_put(profile, out, without_detail(profile, id, *(const unsigned *)needs));
}

/* There are far fewer frames than nodes, so they are looked at first. */
static bool drop_detail(struct profile *profile, unsigned needs)
{
    for (frame_id id = 1; id < profile->names.frames.count; id++)
        if (without_detail(profile, id, needs) != id)
            return remap_frames(profile, put_without_detail, &needs);
    return true;
}

bool normalize_profile(struct profile *profile, const struct read_options *options,
                       struct symbols *symbols, struct error *error)
{
    if (options->interval.source)
        apply_interval(profile, &options->interval);
    bool ok = !profile_failed(profile) && symbolize_native(profile, symbols, options->is_raw) &&
              symbolize_java(profile, symbols->java) && note_missing_names(profile) &&
              (options->is_raw || (demangle_functions(profile) && tidy_java(profile) &&
                                   hide_switch_frames(profile))) &&
              (!options->folds_inlined || fold_inlined_frames(profile)) &&
              mark_inlined_functions(profile) && drop_detail(profile, options->needs);
    return error_forward(error, &profile->failure) && ok;
}
