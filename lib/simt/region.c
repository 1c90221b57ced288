#include "simt/region.h"

#include "util/alloc.h"

#include <sys/mman.h>
#include <sys/resource.h>

bool hd_region_map(hd_region *region, size_t size, size_t guard)
{
    hd_region_unmap(region);
    size = hd_round_up(size, HD_REGION_PAGE);
    /* MAP_STACK keeps out huge pages, which would make sparse use expensive. */
    uint8_t *start = hd_mmap(NULL, size + 2 * guard, PROT_NONE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (!start)
        return false;
    if (mprotect(start + guard, size, PROT_READ | PROT_WRITE)) {
        munmap(start, size + 2 * guard);
        return false;
    }
    *region = (hd_region){start + guard, size, guard};
    return true;
}

void hd_region_unmap(hd_region *region)
{
    if (region->base)
        munmap(region->base - region->guard, region->size + 2 * region->guard);
    *region = (hd_region){0};
}

size_t hd_region_wide_guard(void)
{
    struct rlimit limit;
    bool space_is_free = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
    return space_is_free ? (size_t)16 << 20 : (size_t)64 << 10;
}

bool hd_region_guards(const hd_region *region, const void *address)
{
    uintptr_t offset = (uintptr_t)address - (uintptr_t)region->base;
    return offset >= region->size && offset + region->guard < region->size + 2 * region->guard;
}
