/* Applies R8 and ProGuard mappings to a profile. */
#ifndef SYMBOLS_JAVA_DEOBFUSCATE_H
#define SYMBOLS_JAVA_DEOBFUSCATE_H

#include "model/profile.h"
#include "symbols/java/retrace.h"

/* Gives Java frames their real names, lines and inlined calls, and restores the names of classes
 * and methods within those of slices and of frames that are only text. */
bool deobfuscate(struct profile *profile, mapping_list *mappings);

/* Appends the real frames of a Java frame, outermost first. False if no mapping has its class. */
bool deobfuscate_method(struct retracer *retracer, struct frame frame, frame_list *out);

/* Notes the names that stand for several methods, if there are any. */
void note_ambiguity(struct profile *profile, const struct interner *names, const char *advice);

#endif
