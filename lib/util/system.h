/* Facts about the host and about this installation. */
#ifndef HD_UTIL_SYSTEM_H
#define HD_UTIL_SYSTEM_H

#include "util/base.h"

/* The cores that the process's affinity and the cgroup's quota allow; at least 1. */
uint32_t hd_usable_cores(void);

/* Lets the calling thread run on all of the process's cores, whichever thread started it. */
void hd_adopt_process_affinity(void);

/* The RAM that the host has and the cgroup allows. */
uint64_t hd_usable_memory_bytes(void);

/* The host's RAM and swap. */
uint64_t hd_host_memory_bytes(void);

/* A monotonic clock. */
uint64_t hd_now_ns(void);

void hd_sleep_ns(uint64_t duration);

/* Sleeps while `*word` is `expected`, until a time of hd_now_ns or UINT64_MAX. It may wake early.
 */
void hd_futex_wait(_Atomic uint32_t *word, uint32_t expected, uint64_t deadline_ns);
void hd_futex_wake(_Atomic uint32_t *word);

/* The absolute path of the folder that holds bin, include/heddle and lib/heddle. */
const char *hd_install_prefix(void);

#endif
