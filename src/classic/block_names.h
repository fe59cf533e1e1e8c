/* Names each execution as the classic programs do: after the Java method that its task is in, if
 * there is one, and else after the native function in which its block starts. */
#ifndef CLASSIC_BLOCK_NAMES_H
#define CLASSIC_BLOCK_NAMES_H

#include "classic/nearest_symbol.h"

#include "formats/qtrace/java_methods.h"

struct method_frame {
    uint32_t address;
    uint32_t function; /* 0 for a native method, or one with no name */
    bool is_native;
};

/* The Java and native methods that a task is in, as qtrace.method tells. */
typedef ARRAY(struct method_frame) method_stack;

struct named_function {
    struct span name, path; /* printable, and terminated */
    enum code_group group;
    bool is_selected;
    uint64_t cycles; /* see block_names_add_cycles() */
};

typedef ARRAY(struct named_function) named_function_list;

/* Appends a symbol as the classic programs show it. `path` is that of its file. */
void append_classic_name(struct text *out, const char *symbol, const char *path,
                         bool keeps_mangled);

struct block_name {
    uint64_t version; /* of the address space in which the name is valid, or 0 */
    uint32_t function;
    uint32_t offset; /* in bytes, from the start of the native function */
    uint64_t cycles; /* not yet added to the function's */
};

/* Start it with the first three fields, and the rest zero. */
struct block_names {
    struct qtrace *trace;
    const struct selection *selection;
    bool keeps_mangled;

    named_function_list functions; /* number 0 is none, and never selected */
    /* The next two fields describe the latest run. */
    uint32_t method; /* a function, or 0 */
    uint64_t version;

    struct block_locator locator;
    struct java_methods java;
    uint64_t unnamed_method_count; /* entries to methods that their archive's list lacks */
    struct error failure;
    struct block_name *by_block;
    ARRAY(method_stack) stacks; /* by task */
    uint32_t lumps[CODE_GROUP_COUNT];
    struct map by_place;
    struct interner strings;
    struct text name_text, printable;
};

/* Close `names` even after a failure. */
bool block_names_open(struct block_names *names, struct symbols *symbols, struct error *error);
void block_names_close(struct block_names *names);

/* Like trace_next(), but also follows the Java methods. It ends early if naming fails. */
enum trace_item block_names_next(struct block_names *names);
/* The next run of a selected task, or NULL at the end. */
const struct execution_run *block_names_next_run(struct block_names *names);
/* Call this after the end of the trace. False if naming has failed. */
bool block_names_check(const struct block_names *names, struct error *error);

/* Reads all runs, and adds their time to the functions. */
void block_names_add_cycles(struct block_names *names);

void block_names_look_up(struct block_names *names, uint32_t block);

/* The native name of a block of the latest run. This and block_names_function() can move
 * names->functions in memory. */
static inline const struct block_name *block_names_native(struct block_names *names, uint32_t block)
{
    const struct block_name *name = &names->by_block[block];
    if (UNLIKELY(name->version != names->version))
        block_names_look_up(names, block);
    return name;
}

static inline uint32_t block_names_function(struct block_names *names, uint32_t block)
{
    return names->method ? names->method : block_names_native(names, block)->function;
}

#endif
