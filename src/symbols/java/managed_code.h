/* Tells Java code from the rest, and how it ran, by the module that it lies in. */
#ifndef SYMBOLS_JAVA_MANAGED_CODE_H
#define SYMBOLS_JAVA_MANAGED_CODE_H

#include "model/profile.h"

/* The module of generated code that belongs to no file. */
#define JIT_MODULE_PATH "[JIT cache]"

/* How the methods in a module of that path run. TIER_UNKNOWN if it holds none. */
enum tier tier_of_module(const char *path);

/* Stores `function` as a Java method if `symbol` names one, and else gives 0. */
function_id java_function(struct profile *profile, struct span symbol, struct function function);

/* Gives the frames in such modules the kind, the spelling and the tier of Java methods. */
bool mark_java_frames(struct profile *profile);

#endif
