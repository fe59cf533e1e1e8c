/* Hides the frames through which ART passes from one Java method to the next. */
#ifndef SYMBOLS_JAVA_ART_FRAMES_H
#define SYMBOLS_JAVA_ART_FRAMES_H

#include "model/profile.h"

/* As in simpleperf's reports, a run of ART's frames is hidden where it calls, or is called by, an
 * interpreted or JIT-compiled method, except for the native method that a JNI trampoline calls.
 * Where a method goes on in its own JIT-compiled code, only that frame is kept. */
bool hide_art_frames(struct profile *profile);

#endif
