/* Puts the nodes of a wait tree into plain words, such as "main slept for RenderThread". */
#ifndef VIEWS_WAIT_WORDS_H
#define VIEWS_WAIT_WORDS_H

#include "android/wait_chains.h"
#include "base/text.h"

struct wait_words {
    struct profile *profile;
    const struct wait_tree *tree;
    thread_id target; /* of the root that the nodes are under */
    struct text text; /* holds each result until the next */
};

const char *describe_step(struct wait_words *words, const struct wait_step *step);
/* Sums up a target's wait in a slice, together with its other such waits for the same thread or
 * other cause. */
const char *describe_cause(struct wait_words *words, const struct wait_step *wait);

/* Whether the waker may only have been running where an interrupt struck. That is unlikely for a
 * thread of the same process, or for a binder server. */
bool is_waker_doubtful(const struct wait_words *words, const struct wait_step *step);

#endif
