/* Searches $PATH for QEMU's user mode, and runs it with --version, since the release decides which
 * build of the plugin it can load. */
#include "record/emulator.h"

#include <fcntl.h>
#include <libgen.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "base/path.h"
#include "record/program.h"

/* Where `make install` puts the plugins. */
#ifndef PLUGIN_DIRECTORY
#define PLUGIN_DIRECTORY "/usr/local/lib/tracemill"
#endif

enum { FIRST_RELEASE_OF_INTERFACE_2 = 9 };

static bool find_program(enum guest_architecture architecture, const char *name,
                         char found[PATH_MAX])
{
    /* Debian's name, and conda-forge's. */
    static const char *const prefixes[] = {"qemu-", "qemu-execve-"};
    struct text path = {0};
    bool is_found = name && program_find(name, &path);
    for (size_t i = 0; !name && !is_found && i < COUNT_OF(prefixes); i++) {
        snprintf(found, PATH_MAX, "%s%s", prefixes[i], guest_architecture_name(architecture));
        is_found = program_find(found, &path);
    }
    is_found = is_found && realpath(text_string(&path), found);
    text_free(&path);
    return is_found;
}

/* Gives what `path --version` prints first, which is nothing if it cannot be run. */
static void ask_version(char *path, char *answer, size_t size)
{
    char option[] = "--version";
    int ends[2];
    *answer = '\0';
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child;
    bool is_started = posix_spawn(&child, path, &actions, NULL, (char *[]){path, option, NULL},
                                  (char *[]){NULL}) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    ssize_t count = read(ends[0], answer, size - 1);
    answer[count > 0 ? count : 0] = '\0';
    close(ends[0]);
    if (is_started)
        waitpid(child, NULL, 0);
}

/* The plugin is beside tracemill in a build tree, and an installed tree may have been moved. */
static bool find_plugin(const char *name, char found[PATH_MAX])
{
    char own[PATH_MAX];
    const char *directory = realpath("/proc/self/exe", own) ? dirname(own) : "";
    const char *const places[][2] = {
        {directory, ""}, {directory, "/../lib/tracemill"}, {PLUGIN_DIRECTORY, ""}};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (snprintf(found, PATH_MAX, "%s%s/%s", places[i][0], places[i][1], name) < PATH_MAX &&
            path_is_file(found))
            return true;
    return false;
}

bool emulator_find(enum guest_architecture architecture, const char *name,
                   struct emulator *emulator, struct error *error)
{
    if (!find_program(architecture, name, emulator->path))
        return error_set(error, ERROR_INPUT,
                         "%s%s was not found; install QEMU's user mode, which is the package "
                         "qemu-user in Debian and Ubuntu",
                         name ? "" : "qemu-", name ? name : guest_architecture_name(architecture));
    char answer[256];
    ask_version(emulator->path, answer, sizeof answer);
    struct span rest = span_of(answer);
    span_take_word(&rest);
    struct span release =
        span_take_prefix(&rest, " version ") ? span_take_field(&rest, '\n') : span_of("");
    release = span_take_word(&release);
    snprintf(emulator->version, sizeof emulator->version, "QEMU %.*s", SPAN_ARGS(release));
    uint64_t major;
    if (!span_to_decimal(span_take_field(&release, '.'), &major))
        return error_set(error, ERROR_INPUT,
                         "%s does not answer --version as QEMU does; install the package qemu-user",
                         emulator->path);
    const char *plugin = major < FIRST_RELEASE_OF_INTERFACE_2 ? "tracemill-qemu-plugin-1.so"
                                                              : "tracemill-qemu-plugin-2.so";
    return find_plugin(plugin, emulator->plugin) ||
           error_set(error, ERROR_INPUT,
                     "the plugin %s is neither beside tracemill nor in %s; 'make install' in "
                     "tracemill's sources installs it",
                     plugin, PLUGIN_DIRECTORY);
}
