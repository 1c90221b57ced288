/* Turning a kernel's bad access into a fault of its block, and leaving all others to the host. */
#ifndef HD_SIMT_SIGNALS_H
#define HD_SIMT_SIGNALS_H

#include "simt/slot.h"

/* Puts Heddle's handlers first, again if the host has installed its own since the last call. */
void hd_signals_claim(void);
/* That takes system calls, so workers make them only if the host has submitted work since the last
 * time. One thread at a time may say so. */
void hd_signals_note_submission(void);

/* Between these, a host thread that writes to protected memory waits, and then tries again. One
 * thread at a time may call them. */
void hd_signals_hold_writes(void);
void hd_signals_release_writes(void);

/* That relies on a handler, but a thread that calls the API may have blocked the signal. So
 * Heddle's own writes to device memory, other than paused work's, go between these, which wait for
 * a hold to end and keep the next from beginning. */
void hd_signals_begin_writing(void);
void hd_signals_end_writing(void);

/* Has the calling thread handle signals there, since its fiber's stack may be what is full. */
void hd_signals_use_stack(const hd_region *stack);

/* The status and message for the slot's block having touched `address`. */
heddle_status hd_signals_explain(const hd_slot *slot, const void *address, char *message,
                                 size_t size);

#endif
