/* Perf maps and jitdump files, which their first bytes tell apart, and a frame for each code. */
#include "symbols/java/jit_frames.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input;
    struct jit_map map;
    struct error error = {0};
    jit_map_list maps = {&map, 1, 1};
    struct profile *profile = profile_new("input", NULL);
    input_open_memory(&input, "input", (struct span){(const char *)data, size});
    bool ok = jit_map_read(&map, &input, &error) && profile;
    for (size_t i = 0; ok && i < map.codes.count; i++)
        jit_frame(&maps, profile,
                  &(struct jit_query){NO_TASK_ID, map.codes.items[i].start + i % 2, i % 3, 0});
    jit_map_free(&map);
    input_close(&input);
    profile_free(profile);
    return 0;
}
