/* Answers a recorded process's execve with the command that runs the new program under QEMU. Each
 * call stays pending until it fails or the new plugin reports in, and otherwise counts as a lost
 * program. */
#include "record/execs.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>

#include "base/cursor.h"

/* QEMU starts in milliseconds, unless it has failed and its process has not been waited for. */
enum { START_PATIENCE_SECONDS = 20 };

static time_t now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

/* A path in /proc/self means the caller's, and must still be good once its descriptors are closed.
 * The kernel takes QEMU for the caller's program. */
static const char *resolve_own_path(const char *path, struct pending_exec caller,
                                    char resolved[PATH_MAX])
{
    char full[2 * PATH_MAX];
    struct span rest = span_of(path);
    if (!span_take_prefix(&rest, "/proc/self/"))
        return path;
    if (span_is(rest, "exe"))
        return caller.program;
    snprintf(full, sizeof full, "/proc/%" PRIu32 "/%s", caller.pid, rest.data);
    return realpath(full, resolved) ? resolved : "";
}

static bool read_lists(struct cursor *in, uint32_t argument_count, struct launch_request *request)
{
    bool ok = true;
    for (uint32_t i = 0; ok && cursor_left(in) > 0; i++) {
        string_list *list = i < argument_count ? &request->arguments : &request->variables;
        const char *string = cursor_string(in).data;
        ok = in->overrun || ARRAY_PUSH(list, string);
    }
    return ok;
}

static bool reply(const struct launch *launch, struct channel *channel)
{
    struct span arguments = text_span(&launch->arguments.bytes);
    struct span variables = text_span(&launch->variables.bytes);
    if (arguments.size + variables.size > sizeof channel->reply.command.strings)
        return false;
    memcpy(channel->reply.command.strings, arguments.data, arguments.size);
    memcpy(channel->reply.command.strings + arguments.size, variables.data, variables.size);
    channel->reply.command.argument_count = launch->arguments.count;
    channel->reply.command.variable_count = launch->variables.count;
    return true;
}

bool exec_table_answer(struct exec_table *table, struct pending_exec caller,
                       const struct message *message, struct span payload, struct channel *channel)
{
    char directory[64];
    char resolved[PATH_MAX];
    snprintf(directory, sizeof directory, "/proc/%" PRIu32 "/cwd", caller.pid);
    struct cursor in = cursor_over(payload);
    const char *path = cursor_string(&in).data;
    struct launch_request request = {
        .directory = directory, .path = resolve_own_path(in.overrun ? "" : path, caller, resolved)};
    struct launch launch = {0};
    struct error refusal = {0};
    struct pending_exec exec = {caller.pid, caller.thread, NULL, now_seconds(), false};
    bool ok = read_lists(&in, message->exec.argument_count, &request);
    if (ok && launch_prepare(table->launcher, &request, &launch, &refusal) &&
        reply(&launch, channel)) {
        uint32_t number = interner_add(&table->programs, span_of(launch.program));
        exec.program = interner_get(&table->programs, number).data;
        ok = number != 0;
    }
    launch_free(&launch);
    ARRAY_FREE(&request.arguments);
    ARRAY_FREE(&request.variables);
    return ok && refusal.kind != ERROR_MEMORY && ARRAY_PUSH(&table->pending, exec);
}

bool exec_table_take(struct exec_table *table, uint32_t pid, struct pending_exec *taken)
{
    for (size_t i = 0; i < table->pending.count; i++) {
        if (table->pending.items[i].pid == pid) {
            *taken = table->pending.items[i];
            ARRAY_REMOVE(&table->pending, i, 1);
            return true;
        }
    }
    return false;
}

void exec_table_expire(struct exec_table *table, uint32_t thread)
{
    for (size_t i = table->pending.count; i-- > 0;) {
        const struct pending_exec *exec = &table->pending.items[i];
        if (exec->program ? exec->is_overdue : exec->thread == thread) {
            table->lost_count++;
            ARRAY_REMOVE(&table->pending, i, 1);
        }
    }
}

bool is_process_gone(uint32_t pid)
{
    return kill((pid_t)pid, 0) != 0 && errno == ESRCH;
}

void exec_table_look(struct exec_table *table)
{
    for (size_t i = 0; i < table->pending.count; i++) {
        struct pending_exec *exec = &table->pending.items[i];
        exec->is_overdue = is_process_gone(exec->pid) ||
                           now_seconds() - exec->start_seconds > START_PATIENCE_SECONDS;
    }
}

void exec_table_free(struct exec_table *table)
{
    interner_free(&table->programs);
    ARRAY_FREE(&table->pending);
}
