/* Keeps the table of mapped files, with their build ids and recorded symbols. A file can be
 * replaced during a recording, so one path has an entry for each identity that it was mapped
 * with. */
#include "formats/perfdata/binaries.h"

#include "base/binary_search.h"
#include "base/text.h"

/* Returns the new binary's index plus one, or 0 when memory runs out. */
static uint32_t add_binary(struct perf_binaries *binaries, const char *path, struct map *index,
                           uint64_t key)
{
    struct perf_binary binary = {
        .path = path, .type = BINARY_UNDESCRIBED, .code_offset = UINT64_MAX};
    bool ok =
        ARRAY_PUSH(&binaries->list, binary) && map_put(index, key, (uint32_t)binaries->list.count);
    return profile_check(binaries->profile, ok) ? (uint32_t)binaries->list.count : 0;
}

struct perf_binary *perf_binary_named(struct perf_binaries *binaries, struct span path)
{
    const char *kept = profile_string(binaries->profile, path);
    uint32_t number = map_get(&binaries->by_path, (uintptr_t)kept);
    number = number ? number : add_binary(binaries, kept, &binaries->by_path, (uintptr_t)kept);
    return number ? &binaries->list.items[number - 1] : NULL;
}

struct perf_binary *perf_binary_identified(struct perf_binaries *binaries, struct span path,
                                           struct span identity)
{
    struct perf_binary *first = perf_binary_named(binaries, path);
    uint32_t identity_number = interner_add(&binaries->identities, identity);
    if (!first || !profile_check(binaries->profile, identity_number != 0))
        return NULL;
    uint32_t first_number = (uint32_t)(first - binaries->list.items) + 1;
    uint64_t key = map_pair(first_number, identity_number);
    uint32_t number = map_get(&binaries->by_identity, key);
    if (number)
        return &binaries->list.items[number - 1];
    if (first->mapping.bytes == 0) {
        profile_check(binaries->profile, map_put(&binaries->by_identity, key, first_number));
        return first;
    }
    first->has_namesake = true;
    first->latest_namesake = (uint32_t)binaries->list.count + 1;
    if (!add_binary(binaries, first->path, &binaries->by_identity, key)) {
        first->latest_namesake = 0;
        return NULL;
    }
    ARRAY_LAST(&binaries->list).has_namesake = true;
    return &ARRAY_LAST(&binaries->list);
}

void perf_binaries_free(struct perf_binaries *binaries)
{
    for (size_t i = 0; i < binaries->list.count; i++)
        ARRAY_FREE(&binaries->list.items[i].symbols);
    ARRAY_FREE(&binaries->list);
    map_free(&binaries->by_path);
    map_free(&binaries->by_identity);
    interner_free(&binaries->identities);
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

/* perf reads the id from the file that has the path at the end, which is the latest to be mapped.
 */
void perf_binaries_list_build_id(struct perf_binaries *binaries, struct span path, struct span id)
{
    struct perf_binary *binary = perf_binary_named(binaries, path);
    if (!binary)
        return;
    if (binary->latest_namesake)
        binary = &binaries->list.items[binary->latest_namesake - 1];
    const char *earlier = binary->build_id;
    perf_binary_set_build_id(binaries, binary, id);
    binary->has_unclear_build |= binary->has_namesake && earlier && earlier != binary->build_id;
    if (binary->has_unclear_build)
        binary->build_id = NULL;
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
