/* Reached through the PLT or the GOT, or linked in. */
#include "counting.h"

FUNCTION int library_leaf(int n)
{
    COUNT();
    return n + 1;
}

FUNCTION int library_tail(int n)
{
    COUNT();
    return library_leaf(n);
}

FUNCTION void library_callback(void (*callback)(void))
{
    COUNT();
    CALL(callback());
}
