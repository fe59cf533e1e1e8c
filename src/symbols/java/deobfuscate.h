/* Applies R8 and ProGuard mappings to a profile. */
#ifndef SYMBOLS_JAVA_DEOBFUSCATE_H
#define SYMBOLS_JAVA_DEOBFUSCATE_H

#include "model/profile.h"
#include "symbols/java/mapping.h"

/* Gives Java frames their real names, lines and inlined calls, and restores the names of classes
 * and methods within those of slices and of frames that are only text. */
bool deobfuscate(struct profile *profile, mapping_list *mappings);

#endif
