/* Facts about the host and about this installation. */
#ifndef HD_UTIL_SYSTEM_H
#define HD_UTIL_SYSTEM_H

#include "util/base.h"

/* The cores that affinity and the cgroup's quota allow; at least 1. */
uint32_t hd_usable_cores(void);

/* A monotonic clock. */
uint64_t hd_now_ns(void);

/* The absolute path of the folder that holds bin, include/heddle and lib/heddle. */
const char *hd_install_prefix(void);

#endif
