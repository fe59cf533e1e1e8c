#!/usr/bin/env bats
# Code at the end of a page, where QEMU cuts its blocks and reads ahead.

load common

# at_page_end NAME BYTES INSTRUCTION...: a function that starts so many bytes before a page's end.
at_page_end() {
    printf '.balign 4096\n.space 4096 - %s\n.type %s, %%function\n%s:\n' "$2" "$1" "$1"
    printf '%s\n' "${@:3}" ".size $1, . - $1"
}

@test "Thumb-2: instructions around the last halfword of a page count once, and no frame leaks" {
    need qemu-arm arm-linux-gnueabihf-gcc
    {
        printf '%s\n' '.syntax unified' .thumb '.global _start' '.type _start, %function' _start: \
            'bl long_short' 'bl short_short' 'bl long_long' 'bl short_long' 'bl lone' 'blx arm' \
            'movs r0, #0' 'movs r7, #1' 'svc #0' '.size _start, . - _start'
        at_page_end long_short 8 nop.n nop.w 'bx lr'
        at_page_end short_short 6 nop.n nop.n 'bx lr'
        at_page_end long_long 8 nop.n nop.w 'orr.w r0, r0, r1' 'bx lr'
        at_page_end short_long 8 nop.w nop.n 'orr.w r0, r0, r1' 'bx lr'
        at_page_end lone 4 nop.n 'orr.w r0, r0, r1' 'bx lr'
        echo .arm
        at_page_end arm 8 'push {r4, lr}' 'pop {r4, pc}'
    } >program.s
    arm-linux-gnueabihf-gcc -nostdlib -static program.s -o program
    tracemill record -o run.rec -- ./program
    same "$(tracemill convert run.rec --to folded -o - | LC_ALL=C sort)" "_start 9
_start;arm 2
_start;lone 3
_start;long_long 4
_start;long_short 3
_start;short_long 4
_start;short_short 3"
}
