/* Proving that queued work can never end, so that a context's destruction need not wait for it. */
#ifndef HD_CORE_QUEUE_STALL_H
#define HD_CORE_QUEUE_STALL_H

#include "core/base/context.h"

/* Whether the context waits for a word of memory that nothing can write while this thread waits:
 * no command in any context can run, the program has no other thread, and no awaited word is shared
 * with another process. A running kernel may always end, so it never counts as stalled. */
bool hd_context_is_stalled(const hd_context *context);

#endif
