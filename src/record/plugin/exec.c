/* SPDX-License-Identifier: MIT
 * Follows execve. QEMU would hand the new program to the kernel, which runs it unrecorded or not at
 * all. So the recorder is asked for a command that runs it under a new QEMU. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin.h"

static uint32_t put_strings(FILE *payload, const void *guest_list)
{
    uint32_t count = 0;
    for (const char *string; guest_list && (string = guest_pointer(guest_word(guest_list, count)));
         count++)
        fwrite(string, 1, strlen(string) + 1, payload);
    return count;
}

static void put_path(FILE *payload, int directory, const char *path)
{
    if (directory != AT_FDCWD && *path != '/')
        fprintf(payload, "/proc/self/fd/%d%s", directory, *path ? "/" : "");
    fwrite(path, 1, strlen(path) + 1, payload);
}

/* The arguments and then the variables, each list with NULL after it, in one allocation. */
static char **copy_reply(void)
{
    uint32_t argument_count = plugin.channel->reply.command.argument_count;
    size_t count = (size_t)argument_count + 1 + plugin.channel->reply.command.variable_count + 1;
    char **lists = argument_count ? calloc(1, count * sizeof *lists + PAYLOAD_MAX_BYTES) : NULL;
    if (!lists)
        return NULL;
    const char *from = plugin.channel->reply.command.strings;
    char *to = (char *)(lists + count);
    for (size_t i = 0; i < count - 1; i++) {
        if (i != argument_count) {
            size_t size = strlen(from) + 1;
            lists[i] = memcpy(to, from, size);
            from += size;
            to += size;
        }
    }
    return lists;
}

static void run_reply(struct message message, const char *payload, size_t size)
{
    if (!request(message, payload, size <= PAYLOAD_MAX_BYTES ? size : 0))
        return;
    char **lists = copy_reply();
    uint32_t argument_count = plugin.channel->reply.command.argument_count;
    end_request();
    if (lists)
        execve(lists[0], lists, lists + argument_count + 1);
    free(lists);
}

void follow_exec(int directory, uint64_t path, uint64_t arguments, uint64_t environment)
{
    /* The kernel is the first to read the path, so that a bad pointer is an error and no crash. */
    const char *name = guest_pointer(path);
    if (!name || (faccessat(directory, name, X_OK, 0) != 0 && (errno != ENOENT || *name)))
        return;
    struct message message = {.kind = MESSAGE_EXEC};
    char *payload = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&payload, &size);
    if (stream) {
        put_path(stream, directory, name);
        message.exec.argument_count = put_strings(stream, guest_pointer(arguments));
        put_strings(stream, guest_pointer(environment));
    }
    bool is_whole = stream && fclose(stream) == 0;
    run_reply(message, payload, is_whole ? size : 0);
    free(payload);
}
