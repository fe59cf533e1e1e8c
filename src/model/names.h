/* The names of what ran: modules, the functions in them, and frames, which are places in functions.
 *
 * Each is stored once and known by a number from 1. Number 0 means "none", is what you get when
 * memory runs out, and can always be looked up. Stored strings are never NULL and live as long as
 * the profile; equal strings are one pointer. In a struct that you pass in, NULL is "". */
#ifndef MODEL_NAMES_H
#define MODEL_NAMES_H

#include "base/interner.h"

struct profile;

typedef uint32_t string_id;
typedef uint32_t module_id;
typedef uint32_t function_id;
typedef uint32_t frame_id;
typedef ARRAY(frame_id) frame_list;

struct module {
    const char *path;     /* on the device */
    const char *build_id; /* in lower-case hex */
    /* The remaining fields are not part of a module's identity. */
    const char *symbol_file; /* on the host: where its names came from */
    const char *diagnosis;   /* why it lacks names, a line for each reason */
    /* Address less file offset, as the device's unwinder believed it. Android 10's can be wrong. */
    uint64_t load_bias;
    bool has_load_bias;
};

enum function_kind {
    FUNCTION_NATIVE,
    FUNCTION_JAVA,
    FUNCTION_KERNEL,
    FUNCTION_SLICE,
    FUNCTION_MARKER, /* not code, but a remark in the stack, such as "(interrupt)" */
};

/* Whether the frames of a function are copies that were inlined into its callers. */
enum inlining { INLINED_NEVER, INLINED_SOMETIMES, INLINED_ALWAYS };

static inline enum inlining inlining_of_both(enum inlining a, enum inlining b)
{
    return a == b ? a : INLINED_SOMETIMES;
}

struct function {
    const char *name;      /* package.Class.method for Java, else the symbol */
    const char *signature; /* a Java descriptor */
    module_id module;
    enum function_kind kind;
    uint64_t address; /* of its start in the module, or 0; separates functions of one name */
    bool is_unnamed;  /* the name is made of the module and the address */
    /* The remaining fields are not part of a function's identity. */
    const char *file; /* where it is defined */
    uint32_t line;
    enum inlining inlining; /* the loader sets it */
    /* Of a slice that never ends: the longest that it was seen open, less its callees. No total has
     * this. */
    uint64_t open_ns;
};

enum tier { TIER_UNKNOWN, TIER_INTERPRETED, TIER_JIT, TIER_AHEAD_OF_TIME };

/* All but `function` is detail, which the loader removes unless the command needs it. */
struct frame {
    function_id function;
    uint32_t line;
    const char *file;
    uint64_t address; /* a virtual address of the module's file; in a caller, within the call */
    enum tier tier;
    bool is_inlined;  /* into its caller */
    const char *peer; /* for a binder slice, the process that answered */
};

struct names {
    struct interner strings, module_keys, function_keys, frame_keys;
    ARRAY(struct module) modules;
    ARRAY(struct function) functions;
    ARRAY(struct frame) frames;
};

const char *profile_string(struct profile *profile, struct span bytes);
/* Stores a string and returns its id, which is smaller than a pointer. See string_at(). */
string_id profile_string_id(struct profile *profile, struct span bytes);
const char *profile_copy(struct profile *profile, const char *string);
const char *string_at(const struct profile *profile, string_id id);
module_id profile_module(struct profile *profile, const char *path, const char *build_id);
function_id profile_function(struct profile *profile, struct function function);
/* The function "libfoo.so+0x1a2c". */
function_id profile_unnamed_function(struct profile *profile, module_id module, uint64_t address,
                                     enum function_kind kind);
frame_id profile_frame(struct profile *profile, struct frame frame);
/* A frame with no detail. */
frame_id profile_plain_frame(struct profile *profile, function_id function);

/* Ends the name of a slice that never ends. Such a slice has no known length, so only its callees
 * have weight, and a timeline resumes it for each of them. */
#define UNFINISHED_SUFFIX " (unfinished)"

static inline bool function_never_ends(const struct function *function)
{
    return span_ends_with(span_of(function->name), UNFINISHED_SUFFIX);
}

/* The class of a Java function. For any other function, the base name of its module. */
struct span function_class(const struct profile *profile, const struct function *function);

bool names_init(struct profile *profile);
void names_free(struct names *names);

#endif
