/* A kernel's machine code takes about five mappings, of the 65,530 that Linux allows a process by
 * default. So only a process's first variants keep theirs for good. Each later one is evictable:
 * once many others have been launched since, its code is unloaded, and its next launch starts
 * afresh. Only these have their launches counted. */
#ifndef HD_CPU_EVICTION_H
#define HD_CPU_EVICTION_H

#include "drivers/cpu/tiering.h"

/* For a new variant; sets `evictable`. */
void hd_eviction_add(hd_variant *variant);
void hd_eviction_remove(hd_variant *variant);

/* Around each launch of an evictable variant, whose `code` is null if it has been evicted. */
void hd_eviction_hold(hd_variant *variant);
void hd_eviction_release(hd_variant *variant);

#endif
