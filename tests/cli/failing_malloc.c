/* Preloaded, this fails the allocation whose number FAIL_ALLOCATION gives, and then creates the
 * file "failed". It counts from main() to exit(), and needs glibc. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *old, size_t size) __asm__("__libc_realloc");

static atomic_long allocations_left;

__attribute__((constructor)) static void begin(void)
{
    const char *number = getenv("FAIL_ALLOCATION");
    allocations_left = number ? strtol(number, NULL, 10) : 0;
}

static void end(void)
{
    allocations_left = 0;
}

static bool is_refused(void)
{
    /* Registered this late, it comes before gcov's writing of counts, which checks no allocation.
     */
    static atomic_bool is_registered;
    if (allocations_left > 0 && !atomic_exchange(&is_registered, true))
        atexit(end);
    if (--allocations_left != 0)
        return false;
    close(creat("failed", 0666));
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */
void *malloc(size_t size)
{
    return is_refused() ? NULL : glibc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return is_refused() ? NULL : glibc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
    return is_refused() ? NULL : glibc_realloc(old, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
