/* Decodes the records of qtrace.exc, qtrace.pid and qtrace.method. */
#include "formats/qtrace/records.h"

#include "base/limits.h"

enum { NUMBERS_MAX_BYTES = 7 * QTRACE_VARINT_MAX_BYTES };

static uint32_t read_word(struct cursor *cursor)
{
    return (uint32_t)qtrace_unsigned(cursor);
}

static bool count_record(struct qtrace_file *file, uint64_t time)
{
    if (time < file->time)
        return qtrace_file_refuse(file, "time overflows");
    file->record_count++;
    file->time = time;
    return true;
}

bool qtrace_read_exception(struct qtrace_file *file, struct exception_record *exception)
{
    if (file->state != FILE_READING)
        return false;
    struct cursor cursor = qtrace_file_peek(file, NUMBERS_MAX_BYTES);
    uint64_t time_delta = qtrace_unsigned(&cursor);
    exception->pc = read_word(&cursor);
    if (!cursor.overrun && time_delta == 0 && exception->pc == 0)
        return qtrace_file_end(file, FILE_COMPLETE);
    exception->time += time_delta;
    exception->ordinal += qtrace_unsigned(&cursor);
    exception->target = read_word(&cursor);
    exception->block = read_word(&cursor);
    exception->block_start = qtrace_unsigned(&cursor);
    exception->slot_count = read_word(&cursor);
    return qtrace_file_accept(file, &cursor) && count_record(file, exception->time);
}

static bool read_string(struct qtrace_file *file, struct text *out)
{
    struct cursor cursor = qtrace_file_peek(file, QTRACE_VARINT_MAX_BYTES);
    uint64_t size = qtrace_unsigned(&cursor);
    if (!qtrace_file_accept(file, &cursor))
        return false;
    if (size > LIMIT_NAME_BYTES || out->size + size >= LIMIT_NAME_BYTES)
        return qtrace_file_refuse(file, "a name is longer than the limit");
    struct span string = input_take(&file->input, (size_t)size);
    text_append(out, span_first(string, strnlen(string.data, string.size)));
    return string.size == size || qtrace_file_end(file, FILE_CUT);
}

/* Reads the numbers of an event, and says whether a string follows them. */
static bool read_event_numbers(struct cursor *cursor, struct task_event *event)
{
    enum task_event_type type = event->type;
    if (type == EVENT_FORK || type == EVENT_CLONE || type == EVENT_EXISTING_TASK)
        event->tgid = read_word(cursor);
    if ((type >= EVENT_FORK && type <= EVENT_SWITCH) || type == EVENT_EXISTING_TASK ||
        type == EVENT_NAME)
        event->pid = read_word(cursor);
    if (type == EVENT_MMAP || (type >= EVENT_ADD_SYMBOL && type <= EVENT_MUNMAP))
        event->start = read_word(cursor);
    if (type == EVENT_MMAP || type == EVENT_MUNMAP)
        event->end = read_word(cursor);
    event->offset = type == EVENT_MMAP ? read_word(cursor) : 0;
    event->status = type == EVENT_EXIT ? read_word(cursor) : 0;
    event->argument_count = type == EVENT_EXEC ? read_word(cursor) : 0;
    return type == EVENT_MMAP || type == EVENT_EXISTING_TASK || type == EVENT_ADD_SYMBOL ||
           type == EVENT_NAME;
}

bool qtrace_read_task_event(struct qtrace_file *file, struct task_event *event)
{
    if (file->state != FILE_READING)
        return false;
    struct cursor cursor = qtrace_file_peek(file, NUMBERS_MAX_BYTES);
    event->time += qtrace_unsigned(&cursor);
    uint64_t type = qtrace_unsigned(&cursor);
    if (type > EVENT_MUNMAP && type != EVENT_NAME)
        return qtrace_file_refuse(file, "an event is of an unknown type");
    event->type = (enum task_event_type)type;
    bool has_string = read_event_numbers(&cursor, event);
    text_clear(&event->text);
    if (!qtrace_file_accept(file, &cursor) || (has_string && !read_string(file, &event->text)))
        return false;
    for (uint32_t i = 0; i < event->argument_count; i++) {
        if (!read_string(file, &event->text))
            return false;
        text_add_char(&event->text, '\0');
    }
    if (event->text.failed) {
        error_no_memory(&file->input.failure);
        return qtrace_file_end(file, FILE_CUT);
    }
    return type == EVENT_END ? qtrace_file_end(file, FILE_COMPLETE)
                             : count_record(file, event->time);
}

bool qtrace_read_method(struct qtrace_file *file, struct method_record *record)
{
    if (file->state != FILE_READING)
        return false;
    struct cursor cursor = qtrace_file_peek(file, NUMBERS_MAX_BYTES);
    uint64_t time_delta = qtrace_unsigned(&cursor);
    if (!cursor.overrun && time_delta == 0)
        return qtrace_file_end(file, FILE_COMPLETE);
    record->time += time_delta;
    record->address += qtrace_signed(&cursor);
    record->pid += qtrace_signed(&cursor);
    uint64_t action = qtrace_unsigned(&cursor);
    if (action > NATIVE_THROW || (action > METHOD_THROW && action < NATIVE_ENTER))
        return qtrace_file_refuse(file, "a record has an unknown action");
    record->action = (enum method_action)action;
    return qtrace_file_accept(file, &cursor) && count_record(file, record->time);
}
