/* Ordering the host, or later work, after all of a context's work. */
#ifndef HD_CORE_QUEUE_SYNCHRONIZE_H
#define HD_CORE_QUEUE_SYNCHRONIZE_H

#include "core/base/context.h"

/* Waits for the work queued so far, prints its output and returns the sticky error. Captures go on
 * undisturbed, since they have queued nothing. May unlock. */
CUresult hd_context_synchronize(hd_context *context);

/* Waits for the work queued so far, in one context or in all. These may unlock. */
void hd_context_wait(hd_context *context);
void hd_context_wait_all(void);

/* How many synchronizing calls have returned. Pools shrink at those. */
extern uint64_t hd_synchronizations;

/* What ends every synchronizing call: prints, and returns the sticky error. May unlock. */
CUresult hd_context_synchronized(hd_context *context);

/* The same, where the program may go on to read what kernels wrote; see base/omission.h. */
CUresult hd_context_gives_results(hd_context *context);

/* Makes all later work follow `gate`, which must follow the gate before it. */
void hd_context_set_gate(hd_context *context, struct hd_command *gate);

/* Tells an observer that the context's id, as a timeline, follows those of all its streams. */
void hd_context_report_streams(hd_context *context);

/* Waits for the commands up to the id `last`, however long they take, since they may print or write
 * to the host. Only work that could never end is cancelled. May unlock. */
void hd_context_drain(hd_context *context, uint64_t last);

#endif
