/* The layout of the vector page, which is the same in every ARM Linux system. */
#include "arch/arm_linux.h"

#include <stddef.h>

#include "base/attributes.h"

struct vector_page_code arm_vector_page_code(uint64_t address)
{
    static const struct vector_page_code page[] = {
        {VECTOR_PAGE_VECTORS, ARM_VECTOR_PAGE, "(exception)"},
        {VECTOR_PAGE_SIGNAL_RETURN, 0xFFFF0500, "(signal)"},
        {VECTOR_PAGE_HELPER, 0xFFFF0F60, "cmpxchg64"},
        {VECTOR_PAGE_HELPER, 0xFFFF0FA0, "memory_barrier"},
        {VECTOR_PAGE_HELPER, 0xFFFF0FC0, "cmpxchg"},
        {VECTOR_PAGE_HELPER, 0xFFFF0FE0, "get_tls"},
        /* From Linux 3.11 on, the vectors lead to entry code in the next page. */
        {VECTOR_PAGE_VECTORS, 0xFFFF1000, "(exception)"},
    };
    size_t i = COUNT_OF(page) - 1;
    while (i > 0 && page[i].start > address)
        i--;
    return page[page[i].use == VECTOR_PAGE_VECTORS ? 0 : i];
}

struct exception_vector arm_exception_vector(uint64_t address)
{
    static const struct exception_vector vectors[] = {
        {"(exception)", false},   {"(undefined instruction)", true},
        {"(system call)", false}, {"(prefetch abort)", false},
        {"(data abort)", true},   {"(exception)", false},
        {"(interrupt)", false},   {"(interrupt)", false},
    };
    uint64_t index = (address - ARM_VECTOR_PAGE) / 4;
    return vectors[index < COUNT_OF(vectors) ? index : 0];
}
