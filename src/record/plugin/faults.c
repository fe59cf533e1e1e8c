/* SPDX-License-Identifier: MIT
 * Finds the instruction at which a bad access to memory ended a block.
 *
 * The plugin interface does not tell, and a callback for every instruction would be several times
 * as slow. But the guest's fault is a fault of the host, in translated code, and QEMU keeps what it
 * needs itself to trace that back: the address and size of each translation just before it, and a
 * table of its instructions just after. This reads both, from a signal handler that runs before
 * QEMU's. Where they do not look as expected, the whole block counts. */
#include <signal.h>
#include <ucontext.h>

#include "plugin.h"

enum {
    TRANSLATION_MAX_BYTES = 128 << 10,
    HEADER_MAX_BYTES = 512,
    TABLE_MAX_BYTES = 32 << 10,
    MAX_INSTRUCTIONS = 512,
    MAX_INSTRUCTION_BYTES = 15,
    /* From this version of the interface on, the table is alike for all architectures. */
    UNIFORM_TABLE_VERSION = 5,
};

static uintptr_t code_start, code_end; /* of QEMU's buffer of translations */
static struct sigaction segv_action, bus_action;

static uintptr_t interrupted_at(const ucontext_t *context)
{
#if defined __x86_64__
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined __aarch64__
    return context->uc_mcontext.pc;
#else
    (void)context;
    return 0;
#endif
}

/* LEB128. The numbers that matter here are positive. */
static uint64_t take_number(const uint8_t **at)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

/* A row has the step in the guest's address, other state, and the size of the host's code.
 * Gives 1 + the index of the instruction whose code holds `offset`, or 0. */
static uint32_t search_table(const uint8_t *table, uint64_t offset)
{
    bool is_narrow =
        plugin.architecture == GUEST_X86_64 && plugin.interface_version < UNIFORM_TABLE_VERSION;
    uint64_t host_bytes = 0;
    for (uint32_t index = 0; index < MAX_INSTRUCTIONS; index++) {
        uint64_t step = take_number(&table);
        if (index > 0 && (step == 0 || step > MAX_INSTRUCTION_BYTES))
            return 0;
        for (int other = is_narrow ? 1 : 2; other > 0; other--)
            take_number(&table);
        host_bytes += take_number(&table);
        if (offset < host_bytes)
            return index + 1;
    }
    return 0;
}

/* NOLINTBEGIN(performance-no-int-to-ptr) */
static uint32_t locate_fault(uintptr_t pc)
{
    if (pc < code_start || pc >= code_end - TABLE_MAX_BYTES - TRANSLATION_MAX_BYTES)
        return 0;
    for (uintptr_t at = pc - pc % sizeof(uintptr_t);
         at >= code_start && pc - at < TRANSLATION_MAX_BYTES; at -= sizeof(uintptr_t)) {
        uintptr_t start = ((const uintptr_t *)at)[0];
        uintptr_t size = ((const uintptr_t *)at)[1];
        if (start > at && start - at <= HEADER_MAX_BYTES && start <= pc && pc - start < size &&
            size < TRANSLATION_MAX_BYTES)
            return search_table((const uint8_t *)(start + size), pc - start);
    }
    return 0;
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* QEMU's handler returns only if the block can go on, as after a write to a page of code. */
static void on_fault(int signal, siginfo_t *info, void *context)
{
    uint32_t fault = info->si_code > 0 ? locate_fault(interrupted_at(context)) : 0;
    if (fault)
        ring_set_fault(fault);
    (signal == SIGSEGV ? segv_action : bus_action).sa_sigaction(signal, info, context);
    if (fault)
        ring_set_fault(0);
}

static void wrap_handler(int signal, struct sigaction *original)
{
    if (sigaction(signal, NULL, original) != 0 || !(original->sa_flags & SA_SIGINFO))
        return;
    struct sigaction wrapper = *original;
    wrapper.sa_sigaction = on_fault;
    sigaction(signal, &wrapper, NULL);
}

void faults_watch(uintptr_t host_code)
{
    struct host_mapping buffer;
    if (!find_host_mapping(host_code, &buffer))
        return;
    code_start = buffer.start;
    code_end = buffer.end;
    wrap_handler(SIGSEGV, &segv_action);
    wrap_handler(SIGBUS, &bus_action);
}
