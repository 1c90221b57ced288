#include "core/memory/advice.h"

#include "util/alloc.h"

typedef struct run {
    uint64_t end; /* an address; it begins where the one before ends */
    hd_page_advice advice;
} run;

/* The runs cover all addresses, and neighbours differ. */
typedef struct hd_advice {
    size_t count;
    run runs[];
} hd_advice;

static const run unadvised = {.end = UINT64_MAX};

static bool same_location(CUmemLocation a, CUmemLocation b)
{
    return a.type == b.type && a.id == b.id;
}

static void append(hd_advice *list, uint64_t end, const hd_page_advice *advice)
{
    const hd_page_advice *last = list->count ? &list->runs[list->count - 1].advice : NULL;
    if (!last || last->read_mostly != advice->read_mostly ||
        last->accessed_by_host != advice->accessed_by_host ||
        last->accessed_by != advice->accessed_by ||
        !same_location(last->preferred, advice->preferred) ||
        !same_location(last->prefetched_to, advice->prefetched_to))
        list->count++;
    list->runs[list->count - 1] = (run){end, *advice};
}

static hd_page_advice changed(hd_page_advice page, CUmem_advise advice, CUmemLocation location)
{
    bool on_device = location.type == CU_MEM_LOCATION_TYPE_DEVICE;
    if (location.type == CU_MEM_LOCATION_TYPE_HOST)
        location.id = 0;
    if (location.type == CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT)
        location = (CUmemLocation){CU_MEM_LOCATION_TYPE_HOST_NUMA, 0};
    switch (advice) {
    case CU_MEM_ADVISE_SET_READ_MOSTLY: page.read_mostly = true; break;
    case CU_MEM_ADVISE_UNSET_READ_MOSTLY: page.read_mostly = false; break;
    case CU_MEM_ADVISE_SET_PREFERRED_LOCATION: page.preferred = location; break;
    case CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION: page.preferred = (CUmemLocation){0}; break;
    case CU_MEM_ADVISE_SET_ACCESSED_BY:
        page.accessed_by_host |= !on_device;
        page.accessed_by |= on_device ? UINT64_C(1) << location.id : 0;
        break;
    case CU_MEM_ADVISE_UNSET_ACCESSED_BY:
        page.accessed_by_host &= on_device;
        page.accessed_by &= ~(on_device ? UINT64_C(1) << location.id : 0);
        break;
    default: page.prefetched_to = location; break;
    }
    return page;
}

CUresult hd_advice_give(hd_allocation *allocation, const uint8_t *address, size_t size,
                        CUmem_advise advice, CUmemLocation location)
{
    uint64_t first = hd_address(address) / HD_PAGE_BYTES * HD_PAGE_BYTES;
    uint64_t last = hd_round_up(hd_address(address) + size, HD_PAGE_BYTES);
    const run *runs = allocation->advice ? allocation->advice->runs : &unadvised;
    size_t count = allocation->advice ? allocation->advice->count : 1;
    hd_advice *list = hd_malloc(sizeof *list + (count + 2) * sizeof(run));
    if (!list)
        return CUDA_ERROR_OUT_OF_MEMORY;
    list->count = 0;
    for (uint64_t i = 0, begin = 0; i < count; begin = runs[i++].end) {
        hd_page_advice inside = changed(runs[i].advice, advice, location);
        if (begin < first)
            append(list, HD_MIN(runs[i].end, first), &runs[i].advice);
        if (begin < last && runs[i].end > first)
            append(list, HD_MIN(runs[i].end, last), &inside);
        if (runs[i].end > last)
            append(list, runs[i].end, &runs[i].advice);
    }
    free(allocation->advice);
    allocation->advice = list;
    return CUDA_SUCCESS;
}

hd_page_advice hd_advice_common(const hd_allocation *allocation, const uint8_t *address,
                                size_t size)
{
    const run *next = allocation->advice ? allocation->advice->runs : &unadvised;
    while (next->end <= hd_address(address))
        next++;
    hd_page_advice common = next->advice;
    while (next->end < hd_address(address) + size) {
        const hd_page_advice *page = &(++next)->advice;
        common.read_mostly &= page->read_mostly;
        common.accessed_by_host &= page->accessed_by_host;
        common.accessed_by &= page->accessed_by;
        if (!same_location(common.preferred, page->preferred))
            common.preferred = (CUmemLocation){0};
        if (!same_location(common.prefetched_to, page->prefetched_to))
            common.prefetched_to = (CUmemLocation){0};
    }
    return common;
}
