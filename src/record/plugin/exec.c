/* SPDX-License-Identifier: MIT
 * Follows execve. QEMU would hand the new program to the kernel, which runs it unrecorded or not at
 * all. So the recorder is asked for a command that runs it under a new QEMU. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

#include "plugin.h"

/* The kernel reads first, so that a bad pointer is the guest's error and not QEMU's crash. */
static bool is_readable(void *address)
{
    char byte;
    const struct iovec to = {&byte, 1}, from = {address, 1};
    return process_vm_readv((pid_t)syscall(SYS_gettid), &to, 1, &from, 1, 0) == 1 ||
           errno != EFAULT;
}

/* False if a pointer is bad. */
static bool put_strings(FILE *payload, void *guest_list, uint32_t *count)
{
    if (guest_list && !is_readable(guest_list))
        return false;
    char *string;
    for (*count = 0; guest_list && (string = guest_pointer(guest_word(guest_list, *count)));
         ++*count) {
        if (!is_readable(string))
            return false;
        fwrite(string, 1, strlen(string) + 1, payload);
    }
    return true;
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
    if (lists && lists[0])
        execve(lists[0], lists, lists + argument_count + 1);
    free(lists);
}

void follow_exec(int directory, uint64_t path, uint64_t arguments, uint64_t environment)
{
    const char *name = guest_pointer(path);
    if (!name || (faccessat(directory, name, X_OK, 0) != 0 && (errno != ENOENT || *name)))
        return;
    struct message message = {.kind = MESSAGE_EXEC};
    char *payload = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&payload, &size);
    uint32_t variable_count;
    if (stream)
        put_path(stream, directory, name);
    bool is_whole = stream &&
                    put_strings(stream, guest_pointer(arguments), &message.exec.argument_count) &&
                    put_strings(stream, guest_pointer(environment), &variable_count);
    is_whole &= stream && fclose(stream) == 0;
    run_reply(message, payload, is_whole ? size : 0);
    free(payload);
}
