/* For programs that count their own calls, to check call inference against. They print two kinds
 * of line: "calls FUNCTION N", and "stack main;CALLER;...;checkpoint" for each checkpoint(). */
#include <stdio.h>

struct counter {
    const char *name;
    unsigned long count;
};

/* The optimizer may change the inside of such a function, but every call to it stays one. */
#define FUNCTION __attribute__((noipa))

#define COUNT() \
    do { \
        static struct counter counter __attribute__((section("counters"))) = {__func__, 0}; \
        __atomic_fetch_add(&counter.count, 1, __ATOMIC_RELAXED); \
    } while (0)

extern struct counter __start_counters[] __attribute__((visibility("hidden")));
extern struct counter __stop_counters[] __attribute__((visibility("hidden")));

static volatile int sink;

/* A write after a call keeps it from being a tail call. */
#define CALL(call) ((void)(call), sink = 1)

#define CHECKPOINT(callers) CALL(checkpoint("stack " callers ";checkpoint"))

FUNCTION __attribute__((unused)) static void checkpoint(const char *line) __asm__("checkpoint");
static void checkpoint(const char *line)
{
    CALL(puts(line));
}

/* Files that are linked together share the section, so each count is printed only once. */
__attribute__((destructor)) static void print_counts(void)
{
    for (struct counter *counter = __start_counters; counter < __stop_counters; counter++)
        if (counter->count > 0)
            printf("calls %s %lu\n", counter->name, __atomic_exchange_n(&counter->count, 0, 0));
}
