/* What the program has said about the pages of managed memory. All devices and the host share one
 * copy, so this changes nothing but the answers to cuMemRangeGetAttribute. */
#ifndef HD_CORE_MEMORY_ADVICE_H
#define HD_CORE_MEMORY_ADVICE_H

#include "core/memory/memory.h"

typedef struct hd_page_advice {
    bool read_mostly;
    bool accessed_by_host;
    uint64_t accessed_by;                   /* a bit for each device */
    CUmemLocation preferred, prefetched_to; /* of the type INVALID if there is none */
} hd_page_advice;

/* Not a CUmem_advise: notes where the range was last prefetched to. */
#define HD_ADVISE_PREFETCHED ((CUmem_advise)0)

/* Both take a range within the allocation, and widen it to whole pages. */
CUresult hd_advice_give(hd_allocation *allocation, const uint8_t *address, size_t size,
                        CUmem_advise advice, CUmemLocation location);

/* What holds for every page of the range. */
hd_page_advice hd_advice_common(const hd_allocation *allocation, const uint8_t *address,
                                size_t size);

#endif
