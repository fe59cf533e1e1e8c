/* The methods of one dex file, by where their bytecode lies. */
#ifndef SYMBOLS_JAVA_DEX_METHODS_H
#define SYMBOLS_JAVA_DEX_METHODS_H

#include <stdint.h>

#include "base/array.h"

typedef ARRAY(uint64_t) offset_list;

struct dex_method {
    uint32_t offset, size; /* of its bytecode in the dex file */
    const char *name;      /* package.Class.method */
    const char *signature;
    const char *file;    /* "" when unknown */
    uint32_t line;       /* the first line, or 0 */
    uint32_t debug_info; /* where its line table lies in the dex file, or 0 */
};

/* In order of offset. */
struct dex_methods {
    struct dex_method *items;
    size_t count, capacity;
};

/* Sorts by offset. Of methods that share their bytecode, lookups find the first by name. */
void dex_methods_sort(struct dex_methods *methods);

/* The method whose bytecode holds `offset`, or NULL. */
const struct dex_method *dex_method_at(const struct dex_methods *methods, uint32_t offset);

#endif
