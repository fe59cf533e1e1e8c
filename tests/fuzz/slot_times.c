/* qtrace.insn, against a Thumb block whose halfwords are the first bytes of the input. */
#include "formats/qtrace/slot_times.h"

enum { SLOT_COUNT = 24, EXECUTION_CYCLES = 32, EXECUTION_COUNT = 1000 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor cursor = cursor_over((struct span){(const char *)data, size});
    uint32_t slots[SLOT_COUNT];
    for (size_t i = 0; i < SLOT_COUNT; i++)
        slots[i] = cursor_le16(&cursor);
    const struct block_table table = {.slots = {slots, SLOT_COUNT, SLOT_COUNT}};
    const struct block block = {.slot_count = SLOT_COUNT, .is_thumb = true};
    struct slot_times times = {0};
    struct slot_schedule schedule;
    input_open_memory(&times.file.input, "qtrace.insn", cursor_take(&cursor, cursor_left(&cursor)));
    for (uint64_t start = 1; start < EXECUTION_COUNT * EXECUTION_CYCLES;
         start += EXECUTION_CYCLES) {
        slot_times_schedule(&times, &table, &block, SLOT_COUNT, start, start + EXECUTION_CYCLES,
                            &schedule);
        for (uint32_t i = 0; i < schedule.count; i++)
            if (schedule.starts[i] > schedule.starts[i + 1])
                abort();
    }
    slot_times_take(&times, 0, UINT64_MAX, NULL, 0);
    qtrace_file_close(&times.file);
    return 0;
}
