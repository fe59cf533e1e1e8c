/* read_pid: the task events in qtrace.pid. */
#include "classic/program.h"
#include "formats/qtrace/java_methods.h"

static void print_mmap(struct classic *classic, const struct task_event *event)
{
    struct text archive = {0};
    append_archive_path(&archive, text_string(&event->text));
    if (archive.failed)
        error_no_memory(&classic->error);
    printf("mmap %08x - %08x, offset %08x '%s'\n", event->start, event->end, event->offset,
           classic_printable(classic, text_string(&archive)));
    text_free(&archive);
}

static void print_exec(struct classic *classic, const struct task_event *event)
{
    printf("argc: %u\n", event->argument_count);
    struct span rest = text_span(&event->text);
    for (uint32_t i = 0; i < event->argument_count; i++)
        printf("  argv[%u]: %s\n", i,
               classic_printable(classic, span_take_field(&rest, '\0').data));
}

static void print_event(struct classic *classic, const struct task_event *event)
{
    const char *text = classic_printable(classic, text_string(&event->text));
    switch (event->type) {
    case EVENT_FORK:
    case EVENT_CLONE:
        printf("%s tgid %u pid %u\n", event->type == EVENT_FORK ? "fork" : "clone", event->tgid,
               event->pid);
        break;
    case EVENT_SWITCH:
        printf("switch %u\n", event->pid);
        break;
    case EVENT_EXEC:
        print_exec(classic, event);
        break;
    case EVENT_MMAP:
        print_mmap(classic, event);
        break;
    case EVENT_MUNMAP:
        printf("munmap %08x - %08x\n", event->start, event->end);
        break;
    case EVENT_EXIT:
        printf("exit %d\n", (int32_t)event->status);
        break;
    case EVENT_EXISTING_TASK:
        printf("kthread tgid %u pid %u %s\n", event->tgid, event->pid, text);
        break;
    case EVENT_ADD_SYMBOL:
        printf("add sym %08x '%s'\n", event->start, text);
        break;
    case EVENT_REMOVE_SYMBOL:
        printf("remove %08x\n", event->start);
        break;
    default:
        printf("name %u %s\n", event->pid, text);
    }
}

static void list_events(struct classic *classic, struct qtrace_file *file)
{
    classic_heading(classic, "tCYCLE EVENT");
    struct task_event event = {0};
    while (qtrace_read_task_event(file, &event)) {
        printf("t%" PRIu64 " ", event.time);
        print_event(classic, &event);
    }
    text_free(&event.text);
}

static bool run(struct classic *classic)
{
    return classic_list_file(classic, "qtrace.pid", list_events);
}

int main(int argc, char **argv)
{
    static const struct classic_program program = {
        .name = "read_pid",
        .about = "Lists what happened to the tasks of an emulator trace. Each line starts with t\n"
                 "and the time in cycles. A pid is a thread, and a tgid is its process.\n\n"
                 "  switch PID       that task runs from now on\n"
                 "  fork, clone      it makes a task, with a copy or a share of its memory\n"
                 "  argc, argv       it starts a program\n"
                 "  mmap, munmap     it maps a file, from an offset in bytes, or unmaps a range\n"
                 "  name             it is renamed\n"
                 "  exit STATUS      it ends, with a status as wait() gives it\n"
                 "  add sym, remove  it names generated code, or takes the name back\n"
                 "  kthread          a task that is older than the trace driver",
        .needs = NEEDS_ONE_FILE,
        .run = run,
    };
    return classic_main(&program, argc, argv);
}
