/* SPDX-License-Identifier: MIT
 * Finds the file that code was mapped from. QEMU maps the guest's files into its own memory, so the
 * host's list of mappings tells, whichever loader was at work. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin.h"

enum { KNOWN_PLACES = 256 };

/* The mappings that the recorder was last asked about, by the guest's addresses. */
static struct {
    _Atomic uint64_t start, end;
    struct module_place place;
} known[KNOWN_PLACES];
static size_t asked_count;

static char *after_word(char *text)
{
    text += strspn(text, " ");
    return text + strcspn(text, " ");
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static bool read_mapping(char *line, uintptr_t host_address, struct host_mapping *mapping)
{
    mapping->start = strtoull(line, &line, 16);
    mapping->end = strtoull(line + 1, &line, 16);
    if (host_address < mapping->start || host_address >= mapping->end)
        return false;
    mapping->offset = strtoull(after_word(line), &line, 16);
    mapping->inode = strtoull(after_word(line), &line, 10);
    line += strspn(line, " ");
    snprintf(mapping->path, sizeof mapping->path, "%.*s", (int)strcspn(line, "\n"), line);
    return true;
}

bool find_host_mapping(uintptr_t host_address, struct host_mapping *mapping)
{
    FILE *maps = fopen("/proc/thread-self/maps", "re");
    char *line = NULL;
    size_t capacity = 0;
    bool is_found = false;
    while (maps && !is_found && getline(&line, &capacity, maps) > 0)
        is_found = read_mapping(line, host_address, mapping);
    free(line);
    if (maps)
        fclose(maps);
    return is_found;
}

/* The program waits meanwhile, so that it cannot remove or rewrite the file first. */
static struct module_place ask_recorder(uint64_t guest_address, const struct host_mapping *mapping)
{
    uint64_t offset = mapping->offset + (plugin.guest_base + guest_address - mapping->start);
    const struct message message = {.kind = MESSAGE_MODULE,
                                    .module = {guest_address, offset, mapping->inode}};
    struct module_place place = {0};
    if (mapping->path[0] == '/' && request(message, mapping->path, strlen(mapping->path) + 1)) {
        place = plugin.channel->reply.module;
        end_request();
    }
    return place;
}

struct module_place place_of(uint64_t guest_address)
{
    for (size_t i = 0; i < KNOWN_PLACES && i < asked_count; i++)
        if (known[i].start <= guest_address && guest_address < known[i].end)
            return known[i].place;
    struct host_mapping mapping;
    if (!find_host_mapping(plugin.guest_base + guest_address, &mapping))
        return (struct module_place){0};
    size_t slot = asked_count++ % KNOWN_PLACES;
    known[slot].place = ask_recorder(guest_address, &mapping);
    known[slot].start = mapping.start - plugin.guest_base;
    known[slot].end = mapping.end - plugin.guest_base;
    return known[slot].place;
}

void forget_places(uint64_t guest_address, uint64_t size)
{
    for (size_t i = 0; i < KNOWN_PLACES; i++)
        if (known[i].start < guest_address + size && guest_address < known[i].end)
            known[i].end = 0;
}
