/* The addresses of the driver's memory. Extents are cut from a few large mappings, the arenas, so
 * that no number of allocations can use up the mappings that the system allows a process. This has
 * a lock of its own, since device code's malloc comes here without the core's. */
#ifndef HD_CORE_MEMORY_SPACE_H
#define HD_CORE_MEMORY_SPACE_H

#include "arch/memory.h"
#include "core/memory/reach.h"
#include "util/ranges.h"

/* Readable and writable memory that begins a huge page. On each side is a gap, which is in no zone,
 * so a kernel that runs off either end faults. */
typedef struct hd_extent {
    uint8_t *start;
    size_t size;
    hd_zone zone; /* its grant is the taker's to set */

    hd_range *range; /* with the gaps */
    bool fenced;     /* the gaps stop host code too */
    hd_list link;    /* among the condemned, then in the quarantine */
    uint64_t freed_at;
} hd_extent;

/* Null on failure. The first `huge_bytes` should have huge pages. No kernel may use it yet. */
hd_extent *hd_space_take(size_t size, size_t huge_bytes);

/* Frees the memory, along with whatever has been mapped over it. */
void hd_space_give(hd_extent *extent);

/* The same in two steps, of which only the second is slow. That frees every extent that has been
 * condemned so far, by any thread. So does a request that finds no room, before it gives up. */
void hd_space_condemn(hd_extent *extent);
void hd_space_free_condemned(void);

/* Ends the quarantine of freed addresses, as far as running grids allow. */
void hd_space_trim(void);

/* Inaccessible address space outside the arenas, aligned to a power of two; null on failure. */
uint8_t *hd_reserve_addresses(void *hint, size_t size, size_t alignment);

#endif
