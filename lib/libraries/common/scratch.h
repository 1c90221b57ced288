/* Working memory for one part of a host kernel. Each worker keeps its own between parts. */
#ifndef HD_LIBRARIES_COMMON_SCRATCH_H
#define HD_LIBRARIES_COMMON_SCRATCH_H

#include "core/work/host_kernel.h"

/* Unset memory for `count` things, aligned for any vector. It lasts until the part returns or calls
 * this again. Returns null, having faulted the context, if there is none. A worker keeps only a
 * modest amount, so a large request costs an allocation in each part. */
void *hd_part_scratch(hd_host_run *run, size_t count, size_t size);

#endif
