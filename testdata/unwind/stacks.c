/* Samples itself, and writes a perf.data with raw stacks to its standard output. Each function has
 * one caller, so the stack of every sample is known from its leaf. It needs no C library. */
#include <stdint.h>

#define SEPARATE __attribute__((noinline, noclone, used))

enum { SAMPLES = 400 };

extern char __executable_start[], etext[], without_rules_end[];
static volatile long sink, taken;
static char *stack_end;

#ifdef __x86_64__
enum { WRITE = 1, SIGACTION = 13, SETITIMER = 38, EXIT = 60, SP = 7, PC = 8, REGISTERS = 17 };
/* Where a ucontext_t has each of perf's registers, in words. */
static const char places[REGISTERS] = {18, 16, 19, 17, 14, 13, 15, 20, 21, 5, 6, 7, 8, 9, 10, 11, 12};
#define PLACE(n) places[n]
#define REGISTER_SET 0xFF01FF
#define PROCESSOR "x86_64\0"
__asm__(".text; .globl _start; .type _start, @function; _start: .cfi_startproc; .cfi_undefined rip\n"
        "mov %rsp, %rdi; call run; .cfi_endproc; .size _start, . - _start\n"
        "without_rules: push %rbp; mov %rsp, %rbp; sub $32, %rsp; call past_pointer; leave; ret\n"
        "without_rules_end: sigreturn: mov $15, %eax; syscall\n"
        "kernel: mov %rdi, %rax; mov %rsi, %rdi; mov %rdx, %rsi; mov %rcx, %rdx; mov %r8, %r10\n"
        "syscall; ret");
#else
enum { WRITE = 64, SIGACTION = 134, SETITIMER = 103, EXIT = 93, SP = 31, PC = 32, REGISTERS = 33 };
#define PLACE(n) (23 + (n))
#define REGISTER_SET 0x1FFFFFFFF
#define PROCESSOR "aarch64"
__asm__(".text; .globl _start; .type _start, @function; _start: .cfi_startproc; .cfi_undefined x30\n"
        "mov x0, sp; bl run; .cfi_endproc; .size _start, . - _start\n"
        "without_rules: stp x29, x30, [sp, -48]!; mov x29, sp; bl past_pointer\n"
        "ldp x29, x30, [sp], 48; ret\n"
        "without_rules_end: sigreturn: mov x8, 139; svc 0\n"
        "kernel: mov x8, x0; mov x0, x1; mov x1, x2; mov x2, x3; mov x3, x4; svc 0; ret");
#endif

void without_rules(void), sigreturn(void);
long kernel(long number, long first, const void *second, long third, long fourth);

#define PUT(...) \
    kernel(WRITE, 1, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}), 0)
#define HEADER(type, flags, bytes) ((type) | (uint64_t)(flags) << 32 | (uint64_t)(bytes) << 48)
#define TASK (7 | 7ULL << 32)

static void put_sample(int signal, void *information, uint64_t *context)
{
    uint64_t pc = context[PLACE(PC)], sp = context[PLACE(SP)], bytes = (uint64_t)stack_end - sp;
    if (taken == SAMPLES || pc <= (uint64_t)without_rules_end)
        return;
    PUT(HEADER(9, 2, 8 * (7 + REGISTERS) + bytes), pc, TASK, 1000000 * ++taken, 2);
    for (int n = 0; n < REGISTERS; n++)
        PUT(context[PLACE(n)]);
    PUT(bytes);
    kernel(WRITE, 1, (void *)sp, bytes, 0);
    PUT(bytes);
}

static inline __attribute__((always_inline)) void inlined(void)
{
    for (int i = 0; i < 3; i++)
        sink++;
}

SEPARATE void frameless(void) { inlined(); }

SEPARATE void saves_registers(void)
{
    long a = sink, b = sink, c = sink;
    frameless();
    sink = a * b + c;
}

SEPARATE void realigns(int size)
{
    _Alignas(64) volatile char aligned[8];
    volatile char sized[size];
    sized[0] = aligned[0] = 1;
    saves_registers();
    sink = sized[0];
}

SEPARATE void past_pointer(void)
{
    for (int i = 0; i < 3; i++)
        sink++;
}

SEPARATE void run(char *stack)
{
    enum { ALARM = 14, WITH_CONTEXT_AND_RESTORER = 0x4000004, MMAP = 1, ATTRIBUTES = 64, FEATURE = 80 };
    uint64_t start = (uint64_t)__executable_start, end = ((uint64_t)etext + 4095) & -4096ULL;
    stack_end = stack;
    PUT(*(uint64_t *)"PERFILE2", 16);
    /* cpu-clock, with the address, the task, the time, the registers and the stack. */
    PUT(HEADER(ATTRIBUTES, 0, 104), 1 | 96ULL << 32, 0, 1000000, 0x3007, 0, 0, 0, 0, 0, 0, REGISTER_SET, 8192);
    PUT(HEADER(FEATURE, 0, 32), 6, 12 | *(uint64_t *)PROCESSOR << 32, *(uint64_t *)PROCESSOR >> 32);
    PUT(HEADER(MMAP, 2, 48), TASK, start, end - start, 0, *(uint64_t *)"/stacks");
    uint64_t action[] = {(uint64_t)put_sample, WITH_CONTEXT_AND_RESTORER, (uint64_t)sigreturn, 0};
    kernel(SIGACTION, ALARM, action, 0, 8);
    kernel(SETITIMER, 0, (uint64_t[]){0, 1000, 0, 1000}, 0, 0);
    while (taken < SAMPLES) {
        realigns(8 + (sink & 31));
        without_rules();
    }
    kernel(EXIT, 0, 0, 0, 0);
}
