/* C++ exceptions: through destructors, through recursion, thrown again, and out of a library. */
#include <stdexcept>
#include <vector>

#include "counting.h"

extern "C" {

FUNCTION void clean_up(int depth)
{
    COUNT();
    if (depth == 2)
        CHECKPOINT("main;catcher;descend;descend;clean_up");
}

struct guard {
    int depth;
    __attribute__((always_inline)) ~guard() { clean_up(depth); }
};

FUNCTION void thrower(int value)
{
    COUNT();
    if (value >= 0)
        throw value;
}

FUNCTION void descend(int depth)
{
    COUNT();
    guard guard{depth};
    if (depth == 5)
        CALL(thrower(depth));
    else
        CALL(descend(depth + 1));
}

FUNCTION void catcher(void)
{
    COUNT();
    try {
        CALL(descend(1));
    } catch (int) {
        CHECKPOINT("main;catcher");
    }
}

FUNCTION void rethrower(void)
{
    COUNT();
    try {
        CALL(thrower(1));
    } catch (...) {
        CHECKPOINT("main;rethrower");
        throw;
    }
}

FUNCTION void from_library(void)
{
    COUNT();
    sink = std::vector<int>(1).at(5);
}

/* Only the second activation catches, and the inner ones have nothing to clean up. */
FUNCTION void nest(int depth)
{
    COUNT();
    if (depth == 5) {
        CALL(thrower(depth));
    } else if (depth != 2) {
        CALL(nest(depth + 1));
    } else {
        try {
            CALL(nest(depth + 1));
        } catch (int) {
            CHECKPOINT("main;nest;nest");
        }
    }
}

/* Each activation passes the exception on to the next. A compiler tends to put the landing pads
 * right after the calls that never return. */
FUNCTION void relay(int depth)
{
    COUNT();
    try {
        if (depth != 4)
            relay(depth + 1);
        else
            thrower(depth);
    } catch (...) {
        if (depth == 3)
            CHECKPOINT("main;relay;relay;relay");
        if (depth == 2)
            CHECKPOINT("main;relay;relay");
        else
            throw;
    }
    sink = 1;
}

/* Here a landing pad follows the call that throws, which is outside of its own activation's try. */
FUNCTION void throw_to_self(int depth)
{
    COUNT();
    if (depth == 4)
        throw depth;
    try {
        CALL(throw_to_self(depth + 1));
    } catch (...) {
        if (depth == 3)
            CHECKPOINT("main;throw_to_self;throw_to_self;throw_to_self");
        if (depth == 2)
            CHECKPOINT("main;throw_to_self;throw_to_self");
        else
            throw;
    }
    sink = 1;
}
}

int main()
{
    COUNT();
    void (*volatile relay_by_pointer)(int) = relay;
    for (int i = 0; i < 10; i++) {
        catcher();
        nest(1);
        relay_by_pointer(1);
        throw_to_self(1);
        try {
            rethrower();
        } catch (int) {
            CHECKPOINT("main");
        }
        try {
            from_library();
        } catch (const std::out_of_range &) {
            CHECKPOINT("main");
        }
    }
    return 0;
}
