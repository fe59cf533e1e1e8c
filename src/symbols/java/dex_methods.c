/* Sorts the methods of a dex file by the offset of their bytecode, and finds the method at an
 * offset by binary search. */
#include "symbols/java/dex_methods.h"

#include <string.h>

#include "base/attributes.h"
#include "base/binary_search.h"

static int compare_methods(const void *left, const void *right)
{
    const struct dex_method *a = left, *b = right;
    if (a->offset != b->offset)
        return COMPARE(a->offset, b->offset);
    int order = strcmp(b->name, a->name);
    return order ? order : strcmp(b->signature, a->signature);
}

void dex_methods_sort(struct dex_methods *methods)
{
    for (size_t i = 1; i < methods->count; i++) {
        if (compare_methods(&methods->items[i - 1], &methods->items[i]) > 0) {
            ARRAY_SORT(methods, compare_methods);
            return;
        }
    }
}

const struct dex_method *dex_method_at(const struct dex_methods *methods, uint32_t offset)
{
    size_t count = COUNT_AT_OR_BEFORE(methods, offset, offset);
    const struct dex_method *method = count > 0 ? &methods->items[count - 1] : NULL;
    return method && offset - method->offset < method->size ? method : NULL;
}
