/* An AArch64 program with no library, which makes every kind of record. It calls `work`, handles a
 * signal, names itself and forks. The child runs the program again, calls `work` and crashes. */
#define FUNCTION(name) .type name, %function; name
#define SYSTEM_CALL(number) mov x8, number; svc #0
        .text
        .globl _start
FUNCTION(_start):
        bl      work
        ldr     x0, [sp]
        cmp     x0, #1
        b.eq    1f
        bl      crash
1:      mov     x0, #10                 /* SIGUSR1 */
        adr     x1, action
        mov     x2, #0
        mov     x3, #8
        SYSTEM_CALL(134)                /* rt_sigaction */
        SYSTEM_CALL(172)                /* getpid */
        mov     x1, #10
        SYSTEM_CALL(129)                /* kill */
        mov     x0, #15
        adr     x1, name
        SYSTEM_CALL(167)                /* prctl */
        mov     x0, #17
        mov     x1, #0
        SYSTEM_CALL(220)                /* clone */
        cbnz    x0, 2f
        ldr     x0, [sp, #8]
        stp     x0, x0, [sp]
        mov     x1, sp
        SYSTEM_CALL(221)                /* execve */
2:      mov     x3, #0
        SYSTEM_CALL(260)                /* wait4 */
        mov     x0, #0
        SYSTEM_CALL(93)                 /* exit */

FUNCTION(work):                         /* 202 instructions */
        .cfi_startproc
        mov     x1, #100
1:      subs    x1, x1, #1
        b.ne    1b
        ret
        .cfi_endproc

FUNCTION(handler):                      /* 2 */
        nop
        ret

FUNCTION(crash):                        /* 2, before the load */
        nop
        mov     x0, #0
        ldr     x0, [x0]
        ret

        .data
action: .quad   handler, 0, 0, 0
name:   .asciz  "parent"
