/* Demangles names with libiberty. A short name can make libiberty run or print almost without end,
 * so each name is screened first, and the size of the output is limited. */
#include "symbols/native/demangle.h"

#include "base/array.h"

bool looks_mangled(const char *name)
{
    return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

#ifdef HAVE_LIBIBERTY
#include <libiberty/demangle.h>
#include <setjmp.h>

/* Back references let a short name stand for an enormous one. */
enum { MOST_DEMANGLED_BYTES = 1 << 16, MOST_COMPONENTS = 1 << 18, FEW_REFERENCES = 22 };
/* libiberty's own limit of 1024 refuses real templates. Its use of the stack grows with the
 * name. */
enum { LONGEST_CXX_BYTES = 4096 };
enum {
    RUST_OPTIONS = DMGL_PARAMS | DMGL_ANSI,
    CXX_OPTIONS = RUST_OPTIONS | DMGL_NO_RECURSE_LIMIT,
};

typedef int demangler(const char *name, int options, demangle_callbackref emit, void *context);

struct sink {
    struct text *out;
    size_t start;
    jmp_buf escape; /* the demanglers have no other way to be stopped */
};

static void emit(const char *piece, size_t size, void *context)
{
    struct sink *sink = context;
    text_append(sink->out, (struct span){piece, size});
    if (sink->out->failed || sink->out->size - sink->start > MOST_DEMANGLED_BYTES)
        longjmp(sink->escape, 1);
}

static bool run(demangler *demangle, int options, const char *name, struct sink *sink)
{
    if (setjmp(sink->escape) == 0) {
        if (demangle(name, options, emit, sink))
            return true;
    }
    text_cut(sink->out, sink->start);
    return false;
}

/* "G" and a number bind that many lifetimes, which libiberty counts through even where it prints
 * nothing. A name that still parses with each such "G" replaced has them only inside words. */
static bool is_safe_rust(const char *name, struct sink *sink)
{
    if (name[1] != 'R' || (!strstr(name, "FG") && !strstr(name, "DG")))
        return true;
    char *altered = strdup(name);
    for (char *at = altered; at && (at = strchr(at, 'G')); at++)
        if ((at[-1] == 'F' || at[-1] == 'D') && at[1] && at[1] != '_' && at[2] != '_')
            *at = 'H';
    bool is_safe = altered && run(rust_demangle_callback, RUST_OPTIONS, altered, sink);
    text_cut(sink->out, sink->start);
    sink->out->failed |= !altered;
    free(altered);
    return is_safe;
}

/* The kinds of component through which types can nest. */
static bool has_operands(const struct demangle_component *component)
{
    switch (component->type) {
    case DEMANGLE_COMPONENT_NAME:
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
    case DEMANGLE_COMPONENT_FUNCTION_PARAM:
    case DEMANGLE_COMPONENT_CTOR:
    case DEMANGLE_COMPONENT_DTOR:
    case DEMANGLE_COMPONENT_SUB_STD:
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_FIXED_TYPE:
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
    case DEMANGLE_COMPONENT_CHARACTER:
    case DEMANGLE_COMPONENT_NUMBER:
    case DEMANGLE_COMPONENT_LAMBDA:
    case DEMANGLE_COMPONENT_DEFAULT_ARG:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE:
        return false;
    default:
        return true;
    }
}

static bool has_few_components(const char *name, struct sink *sink)
{
    size_t size = strlen(name);
    void *pool = NULL;
    const struct demangle_component *root = cplus_demangle_v3_components(name, CXX_OPTIONS, &pool);
    ARRAY(const struct demangle_component *) waiting = {0};
    bool ok = !root || ARRAY_PUSH(&waiting, root);
    for (size_t seen = 0; ok && waiting.count > 0 && seen < MOST_COMPONENTS; seen++) {
        const struct demangle_component *next = waiting.items[--waiting.count];
        /* The pool has two components for each byte. Newer kinds of leaf point elsewhere. */
        if ((uintptr_t)next - (uintptr_t)pool < 2 * size * sizeof *next && has_operands(next))
            ok = ARRAY_PUSH(&waiting, next->u.s_binary.left) &&
                 ARRAY_PUSH(&waiting, next->u.s_binary.right);
    }
    bool is_safe = ok && root && waiting.count == 0;
    sink->out->failed |= !ok;
    ARRAY_FREE(&waiting);
    free(pool);
    return is_safe;
}

/* Each of "S_", "S0_" and so on can at most double what the name stands for. */
static bool has_few_references(const char *name)
{
    unsigned count = 0;
    for (const char *at = name; (at = strchr(at, 'S')); at++)
        count += at[1 + strspn(at + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")] == '_';
    return count <= FEW_REFERENCES;
}

/* To expand a parameter pack, libiberty searches a type in full before it prints any of it. */
static bool is_safe_cxx(const char *name, struct sink *sink)
{
    if (strlen(name) > LONGEST_CXX_BYTES)
        return false;
    bool has_pack =
        strstr(name, "Dp") || strstr(name, "sp") || strstr(name, "sZ") || strstr(name, "sP");
    /* libiberty's tree of components is not reliable for a name with an unresolved scope, "sr". */
    return !has_pack || has_few_references(name) ||
           (!strstr(name, "sr") && has_few_components(name, sink));
}

static bool append_demangled(struct text *out, const char *name)
{
    struct sink sink = {.out = out, .start = out->size};
    /* Rust comes first, because its older names are valid C++ names too. */
    return (is_safe_rust(name, &sink) && run(rust_demangle_callback, RUST_OPTIONS, name, &sink)) ||
           (is_safe_cxx(name, &sink) && run(cplus_demangle_v3_callback, CXX_OPTIONS, name, &sink));
}

bool can_demangle(void)
{
    return true;
}
#else
#define append_demangled(out, name) false

bool can_demangle(void)
{
    return false;
}
#endif

/* Appends `name` without the numbers that make a local symbol unique. They differ from one build to
 * the next, so they would make several functions of one. Demanglers put them in brackets. */
static void append_without_unique_suffixes(struct text *out, const char *name)
{
    static const char *const marks[] = {".llvm.", ".__uniq.", ".lto_priv."};
    size_t start = out->size;
    for (const char *dot; (dot = strchr(name, '.'));) {
        size_t size = 0;
        for (size_t i = 0; i < COUNT_OF(marks); i++)
            if (strncmp(dot, marks[i], strlen(marks[i])) == 0 && dot[strlen(marks[i])] >= '0' &&
                dot[strlen(marks[i])] <= '9')
                size = strlen(marks[i]) + strspn(dot + strlen(marks[i]), "0123456789ABCDEF");
        text_append(out, (struct span){name, (size_t)(dot - name) + (size == 0)});
        name = dot + MAX_OF(size, (size_t)1);
        struct span kept = span_after(text_span(out), start);
        const char *opening = *name == ']' ? " [clone " : " (";
        if (size > 0 && (*name == ']' || *name == ')') && span_ends_with(kept, opening)) {
            text_cut(out, out->size - strlen(opening));
            name++;
        }
    }
    text_add(out, name);
}

static bool demangle_symbol(struct text *out, const char *name)
{
    /* Android's linker puts this before all of its own symbols. */
    const char *bare = span_starts_with(span_of(name), "__dl__Z") ? name + strlen("__dl_") : name;
    /* A version or "@plt" is not part of the mangling. */
    const char *suffix = bare + strcspn(bare, "@");
    struct text stem = {0};
    if (looks_mangled(bare))
        text_append(&stem, (struct span){bare, (size_t)(suffix - bare)});
    bool is_demangled = stem.size > 0 && append_demangled(out, text_string(&stem));
    text_add(out, is_demangled ? suffix : name);
    out->failed |= stem.failed;
    text_free(&stem);
    return is_demangled;
}

bool demangle_name(struct text *out, const char *name)
{
    if (!strstr(name, ".l") && !strstr(name, "._"))
        return demangle_symbol(out, name);
    struct text plain = {0};
    append_without_unique_suffixes(&plain, name);
    bool is_shorter = plain.size > 0 && plain.size < strlen(name);
    bool is_demangled = demangle_symbol(out, is_shorter ? text_string(&plain) : name);
    out->failed |= plain.failed;
    text_free(&plain);
    return is_demangled || is_shorter;
}
