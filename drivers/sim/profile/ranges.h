/* Named ranges of the host program, such as NVTX's. On the timeline, one spans the work that was
 * queued while it was open. Call these without sim's lock; they do nothing unless heddle profile is
 * running. */
#ifndef HD_SIM_PROFILE_RANGES_H
#define HD_SIM_PROFILE_RANGES_H

#include <stdint.h>

/* `id` is the caller's, and tells apart the ranges that are open. */
void hd_sim_range_begin(uint64_t id, const char *name);
void hd_sim_range_end(uint64_t id);

#endif
