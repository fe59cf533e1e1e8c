/* Follows a thread through signal handlers, in a trace that does not show the kernel.
 *
 * A handler starts with no call: its first block simply comes next, whatever the block before was
 * about to do. So a marker, "(signal)", is pushed to call the handler, and remembers how that block
 * ended. When the handler has returned and the thread has made the sigreturn system call, the
 * marker is popped and the interrupted call, return or jump takes effect. */
#ifndef INFERENCE_SIGNAL_RULES_H
#define INFERENCE_SIGNAL_RULES_H

#include "inference/call_rules.h"

/* Brings the stack up to date for the block `to`. */
void follow_in_user_mode(struct call_tracker *tracker, struct transfer transfer,
                         struct block_info *to);

/* Handles the running thread's sigreturn system call. Returns the interrupted transfer. */
struct transfer follow_sigreturn(struct call_tracker *tracker);

#endif
