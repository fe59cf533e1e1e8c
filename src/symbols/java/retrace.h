/* Finds the class, method and line that an obfuscated method had in the source. */
#ifndef SYMBOLS_JAVA_RETRACE_H
#define SYMBOLS_JAVA_RETRACE_H

#include "base/text.h"
#include "model/profile.h"
#include "symbols/java/mapping.h"

/* A place in a method. Only the name is always known. */
struct method_place {
    const char *name, *signature, *file;
    uint32_t line;
};

/* One range of a method's code, with the calls that were inlined there. */
struct mapped_range {
    const struct mapped_method *innermost, *outermost;
};

/* Start it as {.profile = profile, .mappings = mappings}. Its strings are the profile's. */
struct retracer {
    struct profile *profile;
    mapping_list *mappings;

    /* The latest result. */
    ARRAY(struct method_place) places; /* the outermost first */
    bool is_listed;                    /* the mapping has the method, and not only its class */
    bool is_ambiguous;                 /* the name is "a.B.load|store" */

    struct r8_mapping *mapping;
    struct mapped_class *owner;
    ARRAY(struct mapped_range) ranges;
    struct text key, text, signature;
};

/* False if no mapping has the class. A signature may lack its result. */
bool retrace_method(struct retracer *retracer, struct method_place obfuscated);

/* Whether a range of the method holds that line. */
bool retrace_has_line(struct retracer *retracer, struct span name, uint32_t line);

/* Whether the place can only be in code that R8 has outlined. */
bool retrace_is_outline(struct retracer *retracer, struct method_place obfuscated);
/* The line that `caller` would have if the outline that it calls had been left in it, or 0. */
uint32_t retrace_outline_call(struct retracer *retracer, struct method_place caller,
                              uint32_t outline_line);

/* Appends the real name, with dots or slashes as it was. False if no mapping has the class. */
bool retrace_class(struct retracer *retracer, struct span name, struct text *out);

/* Appends the descriptor with the real names of its classes. */
void retrace_descriptor(struct retracer *retracer, struct span descriptor, struct text *out);

/* Frees the retracer, and sets profile->failure if memory ran out. */
void retracer_finish(struct retracer *retracer);

#endif
