/* With no library, so that its instructions can be counted on paper. `_start` runs 1 and `loop` 2002.
 * Then `finish` runs 3: it exits with 7, or with FAULT it faults in the middle of a block. */
#define FUNCTION(name) .type name, %function; name
        .text
        .globl _start
#if defined __aarch64__
FUNCTION(_start):
        bl      loop
FUNCTION(finish):
        mov     x0, #7
        mov     x8, #93
#ifdef FAULT
        nop
        ldr     x1, [x0]
        nop
#endif
        svc     #0
FUNCTION(loop):
        mov     x1, #1000
1:      subs    x1, x1, #1
        b.ne    1b
        ret
#elif defined __arm__
        .syntax unified
#ifdef __thumb__
        .thumb
#endif
FUNCTION(_start):
        bl      loop
FUNCTION(finish):
        mov     r0, #7
        mov     r7, #1
#ifdef FAULT
        nop
        ldr     r1, [r0]
        nop
#endif
        svc     #0
FUNCTION(loop):
        mov     r1, #1000
1:      subs    r1, r1, #1
        bne     1b
        bx      lr
#else
FUNCTION(_start):
        call    loop
FUNCTION(finish):
        mov     $7, %edi
        mov     $60, %eax
#if FAULT == 2
        div     %ebx            /* by zero */
        nop
#elif defined FAULT
        nop
        mov     (%rdi), %ebx
        nop
#endif
        syscall
        /* The loop's last instruction crosses into the next page. */
        .balign 4096
        .skip   4096 - 8
FUNCTION(loop):
        mov     $1000, %ecx
1:      dec     %ecx
        jnz     1b
        ret
#endif
