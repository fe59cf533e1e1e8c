/* Every way that C has of entering and leaving a function. Link it with library.c. */
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "counting.h"

int library_tail(int n);
void library_callback(void (*callback)(void));

FUNCTION static int leaf(int n)
{
    COUNT();
    return n + 1;
}

static int (*volatile leaf_pointer)(int) = leaf;

/* Tail calls and recursion. */

FUNCTION static int is_odd(int n);

FUNCTION static int is_even(int n)
{
    COUNT();
    return n == 0 ? 1 : is_odd(n - 1);
}

static int is_odd(int n)
{
    COUNT();
    return n == 0 ? 0 : is_even(n - 1);
}

FUNCTION static int count_down(int n);
static int (*volatile count_down_pointer)(int) = count_down;

static int count_down(int n)
{
    COUNT();
    return n == 0 ? leaf_pointer(n) : count_down_pointer(n - 1);
}

FUNCTION static int fib(int n)
{
    COUNT();
    int sum = n < 2 ? n : fib(n - 1) + fib(n - 2);
    sink = sum;
    return sum;
}

FUNCTION static int by_switch(int n)
{
    COUNT();
    switch (n % 8) {
    case 0: return leaf(n);
    case 1: return sink + 3;
    case 2: return is_odd(3);
    case 3: return sink * 7;
    case 4: return fib(2) + 1;
    case 5: return sink ^ n;
    case 6: return library_tail(n);
    default: return 0;
    }
}

FUNCTION __attribute__((cold)) static void seldom(void)
{
    COUNT();
    CHECKPOINT("main;plain_calls;with_cold_part;seldom");
}

FUNCTION static void with_cold_part(int n)
{
    COUNT();
    if (n == 7)
        CALL(seldom());
    CALL(leaf(n));
}

FUNCTION static void plain_calls(void)
{
    CALL(is_even(10001));
    CALL(count_down(500));
    CALL(fib(12));
    for (int i = 0; i < 40; i++) {
        CALL(by_switch(i));
        CALL(with_cold_part(i));
    }
    CHECKPOINT("main;plain_calls");
}

/* Libraries and ifuncs. */

FUNCTION static void called_back(void)
{
    COUNT();
    CHECKPOINT("main;library_calls;library_callback;called_back");
}

FUNCTION static int compare(const void *a, const void *b)
{
    COUNT();
    return *(const int *)a - *(const int *)b;
}

FUNCTION static void implementation(void)
{
    COUNT();
    CHECKPOINT("main;library_calls;implementation");
}

static void (*choose(void))(void)
{
    return implementation;
}

void chosen(void) __attribute__((ifunc("choose")));

FUNCTION static void library_calls(void)
{
    int numbers[50];
    for (int i = 0; i < 50; i++)
        numbers[i] = library_tail(i * 37 % 50);
    qsort(numbers, 50, sizeof *numbers, compare);
    for (int i = 0; i < 3; i++) {
        CALL(library_callback(called_back));
        CALL(chosen());
    }
    CHECKPOINT("main;library_calls");
}

/* longjmp, out of recursion and into the middle of it. */

static jmp_buf landing;

FUNCTION static void dive(int depth)
{
    COUNT();
    if (depth == 5) {
        if (setjmp(landing)) {
            CHECKPOINT("main;long_jumps;dive;dive");
            return;
        }
    }
    if (depth == 0)
        longjmp(landing, 1);
    if (depth > 0)
        CALL(dive(depth - 1));
}

FUNCTION static void long_jumps(void)
{
    for (volatile int i = 0; i < 20; i++) {
        if (!setjmp(landing))
            CALL(dive(3));
        CHECKPOINT("main;long_jumps");
        CALL(dive(6));
    }
}

/* Signals. */

static sigjmp_buf escape;
static volatile char *page;
static volatile int tick_count;

FUNCTION static void on_raise(int number)
{
    COUNT();
    CALL(leaf(number));
}

FUNCTION static void on_tick(int number)
{
    COUNT();
    tick_count = leaf(tick_count) + 0 * number;
}

FUNCTION static void on_fault(int number)
{
    COUNT();
    if (sink == -1)
        siglongjmp(escape, number);
    CHECKPOINT("main;signals;touch;(signal);on_fault");
    mprotect((void *)page, 4096, PROT_READ | PROT_WRITE);
}

FUNCTION static void touch(int mode)
{
    COUNT();
    sink = mode;
    *page = 1;
    CALL(leaf_pointer(mode));
}

FUNCTION static void signals(void)
{
    static char alternate[1 << 17];
    void (*volatile handler_pointer)(int) = on_raise;
    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_raise, .sa_flags = SA_ONSTACK}, NULL);
    signal(SIGSEGV, on_fault);
    page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (volatile int i = 0; i < 10; i++) {
        raise(SIGUSR1);
        CALL(on_raise(0));
        CALL(handler_pointer(0));
        mprotect((void *)page, 4096, PROT_NONE);
        if (!sigsetjmp(escape, 1))
            CALL(touch(-1));
        CALL(touch(0));
        CHECKPOINT("main;signals");
    }
}

/* The timer strikes between any two blocks: at calls, returns, jumps and in the PLT. */
FUNCTION static void timer_signals(void)
{
    signal(SIGALRM, on_tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (int i = 0; tick_count < 200; i++) {
        CALL(count_down_pointer(2));
        CALL(by_switch(i));
    }
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    CHECKPOINT("main;timer_signals");
}

/* Other stacks: threads, a forked process and a coroutine. */

FUNCTION static void *worker(void *unused)
{
    COUNT();
    CALL(fib(14));
    return unused;
}

FUNCTION static void threads_and_forks(void)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, worker, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    fflush(stdout);
    if (fork() == 0) {
        for (struct counter *counter = __start_counters; counter < __stop_counters; counter++)
            counter->count = 0;
        CALL(fib(6));
        CHECKPOINT("main;threads_and_forks");
        print_counts();
        fflush(stdout);
        _exit(0);
    }
    wait(NULL);
    CHECKPOINT("main;threads_and_forks");
}

static ucontext_t outside, inside;

FUNCTION static void yield(void)
{
    COUNT();
    CALL(swapcontext(&inside, &outside));
}

FUNCTION static void coroutine(void)
{
    COUNT();
    for (int i = 0; i < 30; i++) {
        CALL(leaf(i));
        CALL(yield());
    }
}

FUNCTION static void coroutines(void)
{
    static char stack[1 << 16];
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inside.uc_link = &outside;
    makecontext(&inside, coroutine, 0);
    for (int i = 0; i <= 30; i++)
        swapcontext(&outside, &inside);
    CHECKPOINT("main;coroutines");
}

int main(void)
{
    COUNT();
    plain_calls();
    library_calls();
    long_jumps();
    signals();
    timer_signals();
    threads_and_forks();
    coroutines();
    CHECKPOINT("main");
    return 0;
}
