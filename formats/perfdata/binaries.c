#include "formats/perfdata/binaries.h"

#include "base/binary_search.h"
#include "base/text.h"

struct perf_binary *perf_binary_named(struct perf_binaries *binaries, struct span path)
{
    struct perf_binary binary = {.path = profile_string(binaries->profile, path),
                                 .type = BINARY_UNDESCRIBED,
                                 .code_offset = UINT64_MAX};
    uint32_t number = map_get(&binaries->by_path, (uintptr_t)binary.path);
    if (number == 0 && ARRAY_PUSH(&binaries->list, binary) &&
        map_put(&binaries->by_path, (uintptr_t)binary.path, (uint32_t)binaries->list.count))
        number = (uint32_t)binaries->list.count;
    profile_check(binaries->profile, number != 0);
    return number ? &binaries->list.items[number - 1] : NULL;
}

void perf_binaries_free(struct perf_binaries *binaries)
{
    for (size_t i = 0; i < binaries->list.count; i++)
        ARRAY_FREE(&binaries->list.items[i].symbols);
    ARRAY_FREE(&binaries->list);
    map_free(&binaries->by_path);
    interner_free(&binaries->symbol_names);
}

void perf_binary_add_symbol(struct perf_binaries *binaries, struct perf_binary *binary,
                            uint64_t address, uint64_t size, struct span name)
{
    struct perf_symbol symbol = {address, size, interner_add(&binaries->symbol_names, name)};
    if (name.size > 0)
        profile_check(binaries->profile, symbol.name && ARRAY_PUSH(&binary->symbols, symbol));
}

void perf_binary_set_build_id(struct perf_binaries *binaries, struct perf_binary *binary,
                              struct span id)
{
    struct text hex = {0};
    for (size_t i = 0; i < id.size; i++)
        text_printf(&hex, "%02x", (unsigned char)id.data[i]);
    profile_check(binaries->profile, !hex.failed);
    if (strspn(text_string(&hex), "0") < hex.size)
        binary->build_id = profile_string(binaries->profile, text_span(&hex));
    text_free(&hex);
}

/* A line is "ADDRESS TYPE NAME". With no size, a function lasts until the next begins. */
void perf_add_kernel_symbols(struct perf_binaries *binaries, struct span text)
{
    struct perf_binary *kernel = perf_binary_named(binaries, span_of(KERNEL_PATH));
    while (kernel && text.size > 0) {
        struct span line = span_take_field(&text, '\n');
        uint64_t address;
        bool has_address = span_to_hex(span_take_word(&line), &address) && address != 0;
        struct span type = span_take_word(&line);
        if (has_address && type.size == 1 && strchr("TtWw", type.data[0]))
            perf_binary_add_symbol(binaries, kernel, address, UINT64_MAX, span_take_word(&line));
    }
}

static int compare_symbols(const void *left, const void *right)
{
    const struct perf_symbol *a = left, *b = right;
    if (a->address != b->address)
        return COMPARE(a->address, b->address);
    return a->size != b->size ? COMPARE(a->size, b->size) : COMPARE(a->name, b->name);
}

void perf_binaries_sort(struct perf_binaries *binaries)
{
    for (size_t i = 0; i < binaries->list.count; i++)
        ARRAY_SORT(&binaries->list.items[i].symbols, compare_symbols);
}

const struct perf_symbol *perf_symbol_at(const struct perf_binary *binary, uint64_t address)
{
    const struct perf_symbol *symbol = LAST_AT_OR_BEFORE(&binary->symbols, address);
    return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}
