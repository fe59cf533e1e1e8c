/* The page that Linux on 32-bit ARM maps at the top of every address space. It holds the exception
 * vectors, the code that ends a signal handler, and helpers that programs call. */
#ifndef ARCH_ARM_LINUX_H
#define ARCH_ARM_LINUX_H

#include <stdbool.h>
#include <stdint.h>

#define ARM_VECTOR_PAGE 0xFFFF0000U

enum vector_page_use { VECTOR_PAGE_VECTORS, VECTOR_PAGE_SIGNAL_RETURN, VECTOR_PAGE_HELPER };

struct vector_page_code {
    enum vector_page_use use;
    uint32_t start;
    const char *name;
};

/* The code at `address`, which is ARM_VECTOR_PAGE or higher. */
struct vector_page_code arm_vector_page_code(uint64_t address);

struct exception_vector {
    const char *name; /* "(system call)" */
    /* The exception strikes within a block, whose last instruction has then not taken effect. */
    bool cuts_block;
};

/* The exception that the processor takes by going to `address`. */
struct exception_vector arm_exception_vector(uint64_t address);

#endif
