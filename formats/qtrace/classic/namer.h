/* Names each execution as the classic programs do: after the Java method that its task is in, if
 * there is one, and else after the native function in which its block starts. */
#ifndef FORMATS_QTRACE_CLASSIC_NAMER_H
#define FORMATS_QTRACE_CLASSIC_NAMER_H

#include "formats/qtrace/classic/landmarks.h"
#include "formats/qtrace/classic/method_stacks.h"
#include "formats/qtrace/java_methods.h"

struct named_function {
    struct span name, path; /* printable, and terminated */
    enum code_group group;
    bool is_selected;
    uint64_t cycles; /* see namer_add_cycles() */
};

struct block_name {
    uint64_t version; /* of the address space that it holds for, or 0 */
    uint32_t function;
    uint32_t offset; /* in bytes, from the start of the native function */
    uint64_t cycles; /* not yet added to the function's */
};

/* Start it with the first three fields, and the rest zero. */
struct namer {
    struct trace *trace;
    const struct selection *selection;
    bool keeps_mangled;

    ARRAY(struct named_function) functions; /* number 0 is none, and never selected */
    /* For the latest run. */
    uint32_t method; /* a function, or 0 */
    uint64_t version;

    struct placements placements;
    struct java_methods java;
    uint64_t unnamed_method_count; /* entries to methods that their archive's list lacks */
    struct error failure;
    struct block_name *by_block;
    ARRAY(method_stack) stacks; /* by task */
    uint32_t lumps[CODE_GROUP_COUNT];
    struct map by_place;
    struct interner strings;
    struct text spelling, printable;
};

/* Close it either way. */
bool namer_open(struct namer *namer, struct symbols *symbols, struct error *error);
void namer_close(struct namer *namer);

/* trace_next(), which the namer follows. It ends early if naming fails. */
enum trace_item namer_next(struct namer *namer);
/* The next run of a selected task, or NULL at the end. */
const struct run *namer_next_run(struct namer *namer);
/* After the end. */
bool namer_check(const struct namer *namer, struct error *error);

/* Reads all runs, and adds their time to the functions. */
void namer_add_cycles(struct namer *namer);

void namer_look_up(struct namer *namer, uint32_t block);

/* For a block of the latest run. This and the next can move namer->functions. */
static inline const struct block_name *namer_native(struct namer *namer, uint32_t block)
{
    const struct block_name *name = &namer->by_block[block];
    if (UNLIKELY(name->version != namer->version))
        namer_look_up(namer, block);
    return name;
}

static inline uint32_t namer_function(struct namer *namer, uint32_t block)
{
    return namer->method ? namer->method : namer_native(namer, block)->function;
}

#endif
