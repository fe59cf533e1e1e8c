#include "formats/qtrace/slot_times.h"

static bool refill(struct slot_times *times)
{
    struct qtrace_file *file = &times->file;
    if (file->state != FILE_READING)
        return false;
    struct cursor cursor = qtrace_file_peek(file, 2 * QTRACE_VARINT_MAX_BYTES);
    if (cursor_left(&cursor) == 0)
        return qtrace_file_end(file, FILE_COMPLETE);
    uint64_t period = qtrace_unsigned(&cursor);
    uint64_t repeats = qtrace_unsigned(&cursor);
    if (period > INT32_MAX || repeats > UINT32_MAX)
        return qtrace_file_refuse(file, "a time or a count is impossible");
    if (!qtrace_file_accept(file, &cursor))
        return false;
    times->period = period;
    times->left = repeats + 1;
    times->next = file->time + period;
    file->time += period * times->left;
    file->record_count++;
    return true;
}

/* Passes over the entries of the present pair that lie before `time`, and counts them. */
static uint64_t skip_until(struct slot_times *times, uint64_t time)
{
    uint64_t count = times->left;
    if (times->file.time >= time)
        count = (time - times->next + times->period - 1) / times->period;
    times->next += count * times->period;
    times->left -= count;
    return count;
}

size_t slot_times_take(struct slot_times *times, uint64_t start, uint64_t end, uint64_t *starts,
                       size_t capacity)
{
    size_t count = 0;
    while ((times->left > 0 || refill(times)) && times->next < end) {
        if (times->next < start) {
            skip_until(times, start);
        } else if (count >= capacity) {
            count += (size_t)skip_until(times, end);
        } else {
            starts[count++] = times->next;
            times->next += times->period;
            times->left--;
        }
    }
    return count;
}
