/* The names of the settings in a TraceConfig, as its text form spells them. */
#ifndef FORMATS_PERFETTO_CONFIG_SCHEMA_H
#define FORMATS_PERFETTO_CONFIG_SCHEMA_H

#include <stdint.h>

enum setting_type { SETTING_NUMBER, SETTING_FLAG, SETTING_TEXT, SETTING_CHOICE, SETTING_GROUP };

/* A list of these ends with one that has no name. */
struct setting {
    uint32_t number;
    enum setting_type type;
    const char *name;
    const char *choices; /* the names of the values from 0 on, with spaces between */
    const struct setting *members;
};

/* No group lies deeper than this. */
enum { SETTING_MAX_DEPTH = 8 };

extern const struct setting trace_settings[], buffer_settings[], sampler_settings[],
    timebase_settings[], state_settings[];

#endif
