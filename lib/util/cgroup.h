/* The limits that Linux's control groups, of version 1 or 2, put on this process. */
#ifndef HD_UTIL_CGROUP_H
#define HD_UTIL_CGROUP_H

#include "util/base.h"

/* The tightest among the process's groups and their ancestors; UINT64_MAX where there is none. */
typedef struct hd_cgroup_limits {
    uint64_t cores; /* the CPU quota, rounded up */
    uint64_t memory_bytes;
} hd_cgroup_limits;

/* Reads the files under the folder `root`, which is "" except in tests. */
hd_cgroup_limits hd_cgroup_read_limits(const char *root);

#endif
