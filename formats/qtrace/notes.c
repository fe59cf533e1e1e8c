/* Writes the notes on lost files, recovered paths and wrong builds. */
#include "formats/qtrace/notes.h"

#define END_CLEANLY \
    "The emulator completes its files only when it exits cleanly: close its window, or use " \
    "'kill' in its console, and do not send it SIGKILL."

enum { MOST_LISTED_FILES = 6 };

static void note_damage(const struct replayer *replayer, enum trace_file index, const char *code,
                        const char *consequence)
{
    const struct qtrace_file *file = &replayer->trace->files[index];
    if (!qtrace_file_is_damaged(file))
        return;
    uint64_t end = profile_end(replayer->profile);
    bool hides_methods = (index == PID_FILE || index == EXC_FILE) &&
                         replayer->trace->files[METHOD_FILE].time > file->time;
    struct text cause = {0};
    qtrace_file_describe(file, &cause);
    profile_check(replayer->profile, !cause.failed);
    profile_note(replayer->profile,
                 (struct note){.kind = NOTE_LOSS,
                               .code = code,
                               .spares_earlier = true,
                               .has_time = true,
                               .start = index <= BB_FILE ? end : MIN_OF(file->time, end),
                               .end = end,
                               .advice = file->state == FILE_CUT ? END_CLEANLY
                                                                 : "Copy the trace again, whole."},
                 "%s. %s%s", text_string(&cause), consequence,
                 hides_methods ? " Java methods are missing from then on." : "");
    text_free(&cause);
}

static void note_losses(const struct replayer *replayer)
{
    const struct qtrace *trace = replayer->trace;
    bool is_ended_by_code = trace->unknown_block != 0;
    if (is_ended_by_code)
        profile_note(
            replayer->profile,
            (struct note){.kind = NOTE_LOSS,
                          .code = "trace-cut",
                          .spares_earlier = true,
                          .has_time = true,
                          .start = trace->time,
                          .advice = END_CLEANLY},
            "The trace is cut off: qtrace.bb runs block %u, but qtrace.static stops at block "
            "%zu. Whatever ran from then on is missing.",
            trace->unknown_block, trace->table.blocks.count - 1);
    else
        note_damage(replayer, BB_FILE, "trace-cut", "Whatever ran after that is missing.");
    note_damage(
        replayer, PID_FILE, "task-events-cut",
        "From then on tasks and stacks are unknown: cycles go to \"(unknown task)\", functions "
        "lie under \"(stack unknown)\", and some calls are not counted.");
    note_damage(
        replayer, EXC_FILE, "exceptions-cut",
        "From then on functions lie under \"(stack unknown)\", and some calls are not counted.");
    if (replayer->frames != FRAMES_NATIVE)
        note_damage(replayer, METHOD_FILE, "methods-cut",
                    "Any Java methods that ran from then on are missing.");
}

static void list_path(struct text *list, uint64_t *count, const char *path)
{
    if (++*count <= MOST_LISTED_FILES)
        text_printf(list, "%s%s", *count > 1 ? ", " : "", path);
}

static void note_recovery(const struct replayer *replayer)
{
    const struct block_routines *routines = &replayer->routines;
    const struct java_methods *java = &replayer->methods.java;
    struct text list = {0};
    uint64_t count = 0;
    for (size_t i = 0; i < java->archives.count; i++)
        if (java->archives.items[i].is_recovered)
            list_path(&list, &count, java->archives.items[i].path);
    bool has_archives = count > 0;
    for (size_t i = 0; i < routines->modules.count; i++)
        if (routines->locator.files.items[i]->is_recovered && routines->modules.items[i])
            list_path(&list, &count, routines->locator.files.items[i]->path);
    profile_check(replayer->profile, !list.failed);
    if (count > 0)
        profile_note(replayer->profile,
                     (struct note){.kind = NOTE_REPAIR, .code = "paths-recovered", .count = count},
                     "The trace lacks the paths of mapped files. %s recovered from exec arguments "
                     "and by matching the recorded instructions against ELF files%s: %s%s.",
                     count == 1 ? "One was" : "These were",
                     has_archives ? ", and the recorded methods against qtrace.dexlist" : "",
                     text_string(&list), count > MOST_LISTED_FILES ? ", and more" : "");
    text_free(&list);
}

static void note_wrong_builds(const struct replayer *replayer)
{
    const struct method_frames *methods = &replayer->methods;
    if (methods->mismatch_count > 0)
        profile_note(replayer->profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "wrong-build",
                                   .count = methods->mismatch_count,
                                   .advice = "Make qtrace.dexlist from the build that was traced, "
                                             "or remove it and give that build with --dex."},
                     "The list of methods for %s is from the wrong build: it lacks %s that ran. "
                     "Other Java names may be wrong.",
                     methods->mismatch_path,
                     format_amount(methods->mismatch_count, "methods").text);
    const struct block_locator *locator = &replayer->routines.locator;
    if (locator->kernel_refusal.size > 0)
        profile_note(
            replayer->profile,
            (struct note){.kind = NOTE_CAVEAT,
                          .code = "wrong-build",
                          .advice = "Give --kernel the file of the kernel that was traced."},
            "%s. Its names are not used.", locator->kernel_refusal.data);
    for (size_t i = 0; i < locator->files.count; i++) {
        const struct guest_file *file = locator->files.items[i];
        if (file->different_count == 0)
            continue;
        profile_note(
            replayer->profile,
            (struct note){.kind = NOTE_CAVEAT,
                          .code = "wrong-build",
                          .count = file->different_count,
                          .advice = "Give the files of the build that was traced."},
            "%s is the wrong build for %s: its code differs from the recorded instructions "
            "in %s of %s, first at 0x%x. %s",
            file->image->host_path, file->path, format_count(file->different_count).text,
            format_amount(file->compared_count, "blocks").text, file->first_difference,
            is_other_build(file) ? "Its names are not used."
                                 : "Its names are used, and may be wrong there.");
    }
}

static void note_methods(const struct replayer *replayer)
{
    struct profile *profile = replayer->profile;
    uint64_t count = replayer->inference.tracker.unmatched_method_count;
    const struct dexlist_damage *damage = &replayer->methods.java.damage;
    if (count > 0)
        profile_note(
            profile,
            (struct note){.kind = NOTE_REPAIR, .code = "method-exit-without-entry", .count = count},
            "Dropped %s from Java methods whose entry was not recorded, mostly because they "
            "were running when tracing began.",
            format_amount(count, "returns").text);
    if (damage->count > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT,
                                   .code = "dexlist-damaged",
                                   .count = damage->count,
                                   .advice = "Make the list again, or remove it and give --dex."},
                     "Passed over %s in qtrace.dexlist that cannot be understood, first line %s.",
                     format_amount(damage->count, "lines").text,
                     format_count(damage->first_line).text);
    uint64_t outside =
        profile_end(profile) - profile_start(profile) - profile_total(profile, CYCLES);
    if (replayer->frames == FRAMES_JAVA && outside > 0)
        profile_note(profile,
                     (struct note){.kind = NOTE_CAVEAT, .code = "outside-java", .count = outside},
                     "The total leaves out %s during which no Java method was running.",
                     format_amount(outside, UNIT_CYCLES).text);
}

void qtrace_add_notes(const struct replayer *replayer)
{
    struct profile *profile = replayer->profile;
    const struct qtrace *trace = replayer->trace;
    const struct qtrace_header *header = &trace->table.header;
    if (trace->execution_count == 0)
        profile_note(
            profile,
            (struct note){.kind = NOTE_LOSS,
                          .code = "never-traced",
                          .advice = "-trace only prepares the files. Switch tracing on with F9 in "
                                    "the emulator's window, with Debug.startNativeTracing() in the "
                                    "app, or with: adb shell 'echo 1 > /sys/qemu_trace/state'"},
            "Tracing was never switched on, so the trace is empty.");
    note_losses(replayer);
    note_recovery(replayer);
    note_wrong_builds(replayer);
    note_methods(replayer);
    if (replayer->restart_count > 0)
        profile_note(
            profile,
            (struct note){
                .kind = NOTE_CAVEAT, .code = "tracing-restarted", .count = replayer->restart_count},
            "Tracing was switched off and on again %s. The clock stood still meanwhile, and "
            "stacks start afresh.",
            format_amount(replayer->restart_count, "times").text);
    if (header->date_bcd != 0)
        profile_add_fact(profile, "Started", "%04x-%02x-%02x %02x:%02x, by the host's clock",
                         header->date_bcd >> 16, header->date_bcd >> 8 & 0xFF,
                         header->date_bcd & 0xFF, header->time_bcd >> 16,
                         header->time_bcd >> 8 & 0xFF);
    profile_add_fact(profile, "Blocks", "%s run, of %s translated",
                     format_count(trace->execution_count).text,
                     format_count(trace->table.blocks.count - 1).text);
}
