/* SPDX-License-Identifier: MIT
 * The plugin's entry point, and what it does when QEMU translates a block. */
#include "plugin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>

/* QEMU loads version 1 before its release 9.0, and version 2 from then on. */
const int qemu_plugin_version = PLUGIN_INTERFACE;

struct plugin_state plugin;

/* QEMU's blocks have at most 512 instructions, and x86 ones at most 15 bytes. */
enum { MAX_INSTRUCTIONS = 512, MAX_INSTRUCTION_BYTES = 15, X86_PAGE_BYTES = 4096 };

struct instruction {
    struct qemu_instruction *handle;
    uint64_t address;
    const uint8_t *bytes;
    size_t size; /* 0 where QEMU plays the kernel's part, as in ARM's page of helpers */
};

/* QEMU before 9.1 looks ahead at a Thumb instruction in the last halfword of a page, and adds that
 * halfword to the instruction before. The recorder settles the one case that sizes cannot tell. */
static size_t size_of(const struct qemu_block *block, size_t index)
{
    struct qemu_instruction *handle = qemu_plugin_tb_get_insn(block, index);
    size_t size = qemu_plugin_insn_size(handle);
    if (plugin.architecture != GUEST_ARM)
        return size;
    if (index + 1 == qemu_plugin_tb_n_insns(block))
        return size < 4 ? size : 4;
    return qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(block, index + 1)) -
           qemu_plugin_insn_vaddr(handle);
}

static struct instruction instruction_at(const struct qemu_block *block, size_t index)
{
    struct qemu_instruction *handle = qemu_plugin_tb_get_insn(block, index);
    const uint8_t *bytes = qemu_plugin_insn_haddr(handle);
    size_t size = size_of(block, index);
    return (struct instruction){handle, qemu_plugin_insn_vaddr(handle), bytes,
                                bytes && size <= MAX_INSTRUCTION_BYTES ? size : 0};
}

static bool is_x86_division(struct instruction instruction)
{
    static const char prefixes[] = "\x64\x65\x66\x67";
    size_t at = 0;
    while (at < instruction.size && ((instruction.bytes[at] & 0xF0) == 0x40 ||
                                     memchr(prefixes, instruction.bytes[at], sizeof prefixes - 1)))
        at++;
    return at + 1 < instruction.size && (instruction.bytes[at] & 0xFE) == 0xF6 &&
           (instruction.bytes[at + 1] & 0x30) == 0x30;
}

/* QEMU gives up on an x86 instruction that crosses into the next page, but still lists the bytes
 * that it has read. It stops before an operand that does not fit, and only a "mov" has one of 8. */
static bool may_be_abandoned(struct instruction instruction)
{
    uint64_t bytes_left = -(instruction.address + instruction.size) % X86_PAGE_BYTES;
    uint8_t last = instruction.size ? instruction.bytes[instruction.size - 1] : 0;
    return bytes_left < 4 || (bytes_left < 8 && ((last & 0xF8) == 0xB8 || (last & 0xFC) == 0xA0));
}

/* An instruction that may not be reached starts a block of its own, which counts only if it runs.
 */
static bool starts_part(const struct qemu_block *block, size_t index, size_t count)
{
    return plugin.architecture == GUEST_X86_64 &&
           (is_x86_division(instruction_at(block, index - 1)) ||
            (index == count - 1 && may_be_abandoned(instruction_at(block, index))));
}

static void report_part(struct qemu_block *block, size_t first, size_t end)
{
    uint8_t payload[MAX_INSTRUCTIONS * (1 + MAX_INSTRUCTION_BYTES)];
    size_t size = end - first;
    for (size_t i = first; i < end; i++) {
        struct instruction instruction = instruction_at(block, i);
        payload[i - first] = (uint8_t)instruction.size;
        if (instruction.size > 0)
            memcpy(payload + size, instruction.bytes, instruction.size);
        size += instruction.size;
    }
    struct instruction start = instruction_at(block, first);
    uint32_t translation = ++plugin.channel->translation_count;
    post((struct message){.kind = MESSAGE_BLOCK,
                          .block = {.address = start.address,
                                    .place = place_of(start.address),
                                    .architecture = plugin.architecture,
                                    .translation = translation,
                                    .first_index = (uint32_t)first,
                                    .instruction_count = (uint32_t)(end - first)}},
         payload, size);
    void *context = (void *)(uintptr_t)translation; /* NOLINT(performance-no-int-to-ptr) */
    if (first == 0)
        qemu_plugin_register_vcpu_tb_exec_cb(block, ring_append, QEMU_USES_NO_REGISTERS, context);
    else
        qemu_plugin_register_vcpu_insn_exec_cb(start.handle, ring_append, QEMU_USES_NO_REGISTERS,
                                               context);
}

static void on_translation(uint64_t id, struct qemu_block *block)
{
    (void)id;
    size_t count = qemu_plugin_tb_n_insns(block);
    if (count == 0 || count > MAX_INSTRUCTIONS)
        return;
    struct instruction start = instruction_at(block, 0);
    if (start.size > 0)
        plugin.guest_base = (uintptr_t)start.bytes - start.address;
    size_t first = 0;
    for (size_t i = 1; i <= count; i++) {
        if (i == count || starts_part(block, i, count)) {
            report_part(block, first, i);
            first = i;
        }
    }
}

static bool attach(const char *argument)
{
    static const char key[] = "channel=";
    if (strncmp(argument, key, strlen(key)) != 0)
        return false;
    struct channel *channel = shmat((int)strtol(argument + strlen(key), NULL, 10), NULL, 0);
    if ((intptr_t)channel == -1 || channel->version != CHANNEL_VERSION)
        return false;
    madvise(channel, sizeof *channel, MADV_DONTDUMP);
    plugin.channel = channel;
    return true;
}

int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv)
{
    plugin.interface_version = info->version;
    while (plugin.architecture < GUEST_COUNT &&
           strcmp(info->architecture, guest_architecture_name(plugin.architecture)) != 0)
        plugin.architecture++;
    if (plugin.architecture == GUEST_COUNT || argc != 1 || !attach(argv[0])) {
        fputs("tracemill's plugin cannot reach a 'tracemill record' of its own release\n", stderr);
        return -1;
    }
    rings_follow_forks();
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_vcpu_syscall_cb(id, before_system_call);
    qemu_plugin_register_vcpu_syscall_ret_cb(id, after_system_call);
    return 0;
}
