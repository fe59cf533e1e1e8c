/* The notes and facts about a recording that has been replayed. */
#ifndef FORMATS_RECORDING_NOTES_H
#define FORMATS_RECORDING_NOTES_H

#include "formats/recording/function_map.h"

/* `extra_thread_count` is the number of threads that were not the first of their process. */
void recording_add_notes(const struct function_map *map, struct recording_damage damage,
                         uint64_t extra_thread_count);

#endif
