/* SPDX-License-Identifier: MIT
 * The guest's system calls that bear on a recording. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "plugin.h"

enum call {
    CALL_OTHER,
    CALL_READ,
    CALL_GETRANDOM,
    CALL_MMAP,
    CALL_UNMAP, /* munmap and mremap */
    CALL_SIGACTION,
    CALL_SIGRETURN,
    CALL_PRCTL,
    CALL_EXECVE,
    CALL_EXECVEAT,
    CALL_EXIT,
};

enum { CALL_NUMBERS = 400, THREAD_NAME_BYTES = 16 };

/* The result of a call that QEMU will make again, after it has delivered a signal. */
enum { QEMU_RESTART = -512 };

/* clang-format off */
static const uint8_t calls[GUEST_COUNT][CALL_NUMBERS] = {
    [GUEST_AARCH64] = {
        [63] = CALL_READ, [93] = CALL_EXIT, [94] = CALL_EXIT, [134] = CALL_SIGACTION,
        [139] = CALL_SIGRETURN, [167] = CALL_PRCTL, [215] = CALL_UNMAP, [216] = CALL_UNMAP,
        [221] = CALL_EXECVE, [222] = CALL_MMAP, [278] = CALL_GETRANDOM, [281] = CALL_EXECVEAT},
    [GUEST_ARM] = {
        [1] = CALL_EXIT, [3] = CALL_READ, [11] = CALL_EXECVE, [67] = CALL_SIGACTION,
        [91] = CALL_UNMAP, [119] = CALL_SIGRETURN, [163] = CALL_UNMAP, [172] = CALL_PRCTL,
        [173] = CALL_SIGRETURN, [174] = CALL_SIGACTION, [192] = CALL_MMAP, [248] = CALL_EXIT,
        [384] = CALL_GETRANDOM, [387] = CALL_EXECVEAT},
    [GUEST_X86_64] = {
        [0] = CALL_READ, [9] = CALL_MMAP, [11] = CALL_UNMAP, [13] = CALL_SIGACTION,
        [15] = CALL_SIGRETURN, [25] = CALL_UNMAP, [59] = CALL_EXECVE, [60] = CALL_EXIT,
        [157] = CALL_PRCTL, [231] = CALL_EXIT, [318] = CALL_GETRANDOM, [322] = CALL_EXECVEAT},
};
/* clang-format on */

/* QEMU does not repeat the arguments when a call returns. */
static _Thread_local uint64_t first_argument, second_argument;

static enum call call_of(int64_t number)
{
    return number >= 0 && number < CALL_NUMBERS ? calls[plugin.architecture][number] : CALL_OTHER;
}

void before_system_call(uint64_t id, unsigned cpu, int64_t number, uint64_t a1, uint64_t a2,
                        uint64_t a3, uint64_t a4, uint64_t a5, uint64_t a6, uint64_t a7,
                        uint64_t a8)
{
    (void)id, (void)cpu, (void)a5, (void)a6, (void)a7, (void)a8;
    uint64_t word_mask = plugin.architecture == GUEST_ARM ? UINT32_MAX : UINT64_MAX;
    first_argument = a1 & word_mask;
    second_argument = a2 & word_mask;
    enum call call = call_of(number);
    if (call == CALL_UNMAP || (call == CALL_MMAP && (a4 & MAP_FIXED)))
        forget_places(first_argument, second_argument);
    else if (call == CALL_EXECVE)
        follow_exec(AT_FDCWD, a1, a2, a3);
    else if (call == CALL_EXECVEAT)
        follow_exec((int)a1, a2, a3, a4);
    else if (call == CALL_EXIT)
        post((struct message){.kind = MESSAGE_EXIT}, NULL, 0);
}

/* Hash tables that are seeded at random would make counts vary. The generator is SplitMix64. */
static void replace_random_bytes(char *bytes, size_t size)
{
    const uint64_t step = UINT64_C(0x9E3779B97F4A7C15);
    for (size_t at = 0; !plugin.channel->has_real_random && at < size; at += sizeof(uint64_t)) {
        uint64_t word = step + atomic_fetch_add(&plugin.channel->random_state, step);
        word = (word ^ word >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
        word = (word ^ word >> 27) * UINT64_C(0x94D049BB133111EB);
        word ^= word >> 31;
        memcpy(bytes + at, &word, size - at < sizeof word ? size - at : sizeof word);
    }
}

/* Whether it is /dev/random or /dev/urandom. */
static bool is_random_device(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISCHR(status.st_mode) &&
           (status.st_rdev == makedev(1, 8) || status.st_rdev == makedev(1, 9));
}

/* The handler is the first word of the action. The values 0 and 1 stand for none. */
static void report_handler(const void *action)
{
    uint64_t handler = action ? guest_word(action, 0) : 0;
    uint64_t thumb_bit = plugin.architecture == GUEST_ARM ? handler & 1 : 0;
    if (handler > 1)
        post((struct message){.kind = MESSAGE_SIGNAL_HANDLER, .value = handler - thumb_bit}, NULL,
             0);
}

static void report_name(const char *name)
{
    char kept[THREAD_NAME_BYTES] = {0};
    memcpy(kept, name, strnlen(name, sizeof kept - 1));
    post((struct message){.kind = MESSAGE_NAME}, kept, sizeof kept);
}

void after_system_call(uint64_t id, unsigned cpu, int64_t number, int64_t result)
{
    (void)id, (void)cpu;
    enum call call = call_of(number);
    rings_await_child(result);
    if (call == CALL_READ && result > 0 && is_random_device((int)first_argument))
        replace_random_bytes(guest_pointer(second_argument), (size_t)result);
    else if (call == CALL_GETRANDOM && result > 0)
        replace_random_bytes(guest_pointer(first_argument), (size_t)result);
    else if (call == CALL_SIGACTION && result == 0)
        report_handler(guest_pointer(second_argument));
    else if (call == CALL_SIGRETURN && result != QEMU_RESTART)
        post((struct message){.kind = MESSAGE_SIGRETURN}, NULL, 0);
    else if (call == CALL_PRCTL && result == 0 && first_argument == PR_SET_NAME)
        report_name(guest_pointer(second_argument));
    else if (call == CALL_EXECVE || call == CALL_EXECVEAT)
        post((struct message){.kind = MESSAGE_EXEC_FAILED}, NULL, 0);
}
