/* Writes the notes on what a recording lacks, and on what makes its counts easy to misread. */
#include "formats/recording/notes.h"

enum { MOST_LISTED_FILES = 6 };

static void note_damage(struct profile *profile, struct recording_damage damage)
{
    if (!damage.cause)
        return;
    struct note note = {.kind = NOTE_LOSS,
                        .code = damage.is_cut ? "recording-cut" : "recording-damaged",
                        .has_time = true,
                        .start = profile_end(profile),
                        .end = profile_end(profile),
                        .advice = "Copy the file again, whole, or record again."};
    profile_note(
        profile, note, "The recording is %s at byte %s: %s. Whatever ran after that is missing.",
        damage.is_cut ? "cut off" : "damaged", format_count(damage.offset).text, damage.cause);
}

static void note_ending(struct profile *profile, const struct recording_ending *ending)
{
    const struct {
        uint32_t count;
        const char *code, *noun, *fate;
    } losses[] = {
        {ending->lost_programs, "exec-not-recorded", "programs",
         "that execve started and that could not be recorded"},
        {ending->lost_threads, "threads-not-recorded", "threads",
         "that began while too many others were running"},
        {ending->unfinished_threads, "threads-unfinished", "threads",
         "after the recording was stopped"},
    };
    for (size_t i = 0; i < COUNT_OF(losses); i++)
        if (losses[i].count > 0)
            profile_note(
                profile,
                (struct note){.kind = NOTE_LOSS, .code = losses[i].code, .count = losses[i].count},
                "The counts lack the work of %s %s.",
                format_amount(losses[i].count, losses[i].noun).text, losses[i].fate);
    if (ending->signal != 0)
        profile_note(profile, (struct note){.kind = NOTE_CAVEAT, .code = "program-killed"},
                     "The program died of signal %u. The counts are of what it ran until then.",
                     ending->signal);
}

static void note_missing_functions(const struct function_map *map)
{
    const string_list *functions = &map->tables->header.functions;
    for (size_t i = 0; i < functions->count; i++)
        if (!map->has_run[i])
            profile_note(
                map->reading->profile,
                (struct note){
                    .kind = NOTE_LOSS,
                    .code = "function-never-ran",
                    .advice = "Check the name. A function that was inlined or stripped has none."},
                "The recording counts what runs inside '%s', but no function of that name ran.",
                functions->items[i]);
}

static void note_missing_files(const struct function_map *map)
{
    struct text list = {0};
    uint64_t count = 0;
    for (size_t i = 1; i < map->tables->modules.count; i++)
        if (map->modules[i].found.is_gone && ++count <= MOST_LISTED_FILES)
            text_printf(&list, "%s%s", count > 1 ? ", " : "",
                        map->tables->modules.items[i].image.host_path);
    if (profile_check(map->reading->profile, !list.failed) && count > 0)
        profile_note(
            map->reading->profile,
            (struct note){.kind = NOTE_CAVEAT,
                          .code = "recorded-files-gone",
                          .count = count,
                          .advice = "Give --symbols a directory with the build that was recorded."},
            "Source lines come from the files that ran, and these have been removed or "
            "rebuilt: %s%s. Their functions and counts are not affected.",
            text_string(&list), count > MOST_LISTED_FILES ? ", and more" : "");
    text_free(&list);
}

static void add_list_fact(struct profile *profile, const char *label, const string_list *words,
                          const char *separator)
{
    struct text list = {0};
    for (size_t i = 0; i < words->count; i++)
        text_printf(&list, "%s%s", i > 0 ? separator : "", words->items[i]);
    if (profile_check(profile, !list.failed) && words->count > 0)
        profile_add_fact(profile, label, "%s", text_string(&list));
    text_free(&list);
}

static void add_facts(struct profile *profile, const struct recording_tables *tables)
{
    const struct recording_header *header = &tables->header;
    add_list_fact(profile, "Command", &header->command, " ");
    add_list_fact(profile, "Inside", &header->functions, ", ");
    profile_add_fact(profile, "Machine", "%s, CPU %s, %s", header->architecture, header->cpu,
                     header->emulator);
    if (tables->ending.has_status && tables->ending.signal == 0)
        profile_add_fact(profile, "Exit", "status %u", tables->ending.exit_status);
    profile_add_fact(profile, "Counts",
                     "instructions, which are not time; the kernel is not counted");
}

void recording_add_notes(const struct function_map *map, struct recording_damage damage,
                         uint64_t extra_thread_count)
{
    struct profile *profile = map->reading->profile;
    note_damage(profile, damage);
    note_ending(profile, &map->tables->ending);
    note_missing_functions(map);
    note_missing_files(map);
    if (extra_thread_count > 0)
        profile_note(
            profile,
            (struct note){.kind = NOTE_CAVEAT,
                          .code = "threads-vary",
                          .count = extra_thread_count,
                          .advice = "Record several runs of each side before comparing them."},
            "The program started %s. Threads meet at other moments in every run, so the "
            "counts can vary.",
            format_amount(extra_thread_count, "threads").text);
    add_facts(profile, map->tables);
}
