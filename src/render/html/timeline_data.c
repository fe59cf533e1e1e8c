/* Joins a timeline's tracks and steps into one JSON object. The tracks are packed first, and the
 * steps get the room that remains. */
#include "render/html/timeline_data.h"

#include <inttypes.h>

static bool has_timeline(const struct profile *profile)
{
    return profile->timeline.is_kept && profile->timeline.kind != TIMELINE_NONE;
}

bool timeline_data_build(struct timeline_data *timeline, const struct profile *profile,
                         size_t metric, const enum lane *lanes, size_t max_bytes,
                         struct error *error)
{
    return !has_timeline(profile) ||
           (timeline_tracks_pack(&timeline->tracks, profile, lanes, error) &&
            timeline_steps_pack(&timeline->steps, profile, metric,
                                max_bytes - MIN_OF(max_bytes, timeline->tracks.text.size), error));
}

/* How long a sample is drawn. It is 0 where samples are of events, and do not measure time. */
static uint64_t sample_length(const struct profile *profile)
{
    size_t samples = profile_find_metric(profile, METRIC_SAMPLES);
    size_t cpu = profile_cpu_metric(profile);
    uint64_t interval = profile->recordings.items[0].sample_interval_ns;
    if (interval > 0 || samples == NO_METRIC || cpu == NO_METRIC)
        return interval;
    return profile_total(profile, cpu) / MAX_OF(profile_total(profile, samples), UINT64_C(1));
}

void timeline_data_add(struct script_data *data, const struct timeline_data *timeline)
{
    const struct profile *profile = data->profile;
    if (!has_timeline(profile))
        return;
    script_data_open(data, "\"timeline\":");
    if (timeline->steps.json.size == 0) {
        text_add(&data->text, "null");
        return;
    }
    text_add(&data->text, "{\"unit\":");
    script_data_add_text(data, profile->timeline.unit);
    if (profile->timeline.kind == TIMELINE_SAMPLED)
        text_printf(&data->text, ",\"sampleLength\":%" PRIu64, sample_length(profile));
    script_data_open(data, text_string(&timeline->steps.json));
    script_data_open(data, text_string(&timeline->tracks.text));
    text_add_char(&data->text, '}');
    data->text.failed |= timeline->tracks.text.failed;
    for (size_t i = 0; i < timeline->steps.functions.count; i++)
        script_data_name_function(data, timeline->steps.functions.items[i]);
}

void timeline_data_free(struct timeline_data *timeline)
{
    timeline_steps_free(&timeline->steps);
    script_data_free(&timeline->tracks);
}
