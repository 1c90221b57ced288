/* The sizes of pages and cache lines. An architecture defines these constants, all powers of two:
 *
 *   HD_LEAST_PAGE_BYTES  the smallest page that any of its hosts has
 *   HD_CACHE_LINE_BYTES  data that different threads write should be this far apart
 *   HD_CACHE_WAY_BYTES   addresses this far apart compete for one set of the first-level cache
 */
#ifndef HD_ARCH_MEMORY_H
#define HD_ARCH_MEMORY_H

#include <stddef.h>

/* These are not constants: on some architectures, one binary meets pages of 4, 16 and 64 KiB. */
#define HD_PAGE_BYTES hd_page_bytes()
#define HD_HUGE_PAGE_BYTES hd_huge_page_bytes()

static inline size_t hd_page_bytes(void);
/* Large allocations are aligned and rounded to this, so that the system can give them huge pages.
 */
static inline size_t hd_huge_page_bytes(void);

#include "arch/host/memory.h"

#endif
