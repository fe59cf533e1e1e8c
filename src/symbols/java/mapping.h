/* An R8 or ProGuard mapping file. Its classes are listed at once, but a class's methods are read
 * only when they are asked for, since a profile meets few of them. */
#ifndef SYMBOLS_JAVA_MAPPING_H
#define SYMBOLS_JAVA_MAPPING_H

#include "base/input.h"
#include "base/interner.h"

struct line_range {
    uint32_t first, last;
    bool is_given;
};

/* "3:5:void a.B.run(int):40:42 -> c" */
struct mapped_method {
    struct span new_name;
    struct span class_name; /* empty for a method of the class that lists it */
    struct span name, parameters, result;
    struct span new_signature; /* empty unless R8 tells it */
    struct line_range new_lines, lines;
    bool is_inlined;     /* into the next method of the list */
    bool is_synthesized; /* by the compiler */
    bool is_outline;     /* it holds code that R8 took out of several methods */
    /* If the range calls an outline, this maps each of the outline's lines to an obfuscated line of
     * the calling method. */
    struct span outline_positions;
};

struct mapped_class {
    struct span name;
    struct span body; /* its lines, trimmed */
    struct span file; /* known once it is read, and may be empty */
    bool is_read;
    ARRAY(struct mapped_method) methods; /* by new name, then as they are in the file */
};

struct r8_mapping {
    const char *path; /* borrowed */
    struct interner new_names, names, bodies;
    ARRAY(struct mapped_class) classes; /* by number of new name, less one */
    ARRAY(uint32_t) by_name;            /* the index of a class, by number of its real name */
    uint64_t bad_line_count, first_bad_line;
    struct error damage; /* why the file ended early, if it did */
    bool is_used;        /* by the current input */
};

typedef ARRAY(struct r8_mapping) mapping_list;

/* Free the mapping whether or not this succeeds. */
bool mapping_read(struct r8_mapping *mapping, struct input *input, struct error *error);
void mapping_free(struct r8_mapping *mapping);

/* Both lookups take dotted names, and give NULL if there is no such class. */
struct mapped_class *mapping_find_renamed(const struct r8_mapping *mapping, struct span new_name);
struct mapped_class *mapping_find_original(const struct r8_mapping *mapping, struct span name);

/* The obfuscated line of `call`'s method that stands for `outline_line` of its outline, or 0. */
uint32_t mapped_outline_line(const struct mapped_method *call, uint32_t outline_line);

/* Reads the class's methods, once. False when memory runs out. */
bool mapped_class_read(struct mapped_class *owner);
/* The index at which the methods with that new name begin, if it has any. */
size_t mapped_class_find(const struct mapped_class *owner, struct span new_name);

#endif
