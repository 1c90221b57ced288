#include "core/memory/space.h"

#include "util/alloc.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define GAP_BYTES HD_HUGE_PAGE_BYTES
#define LARGEST_EXTENT ((size_t)1 << 46)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

/* Protecting an extent's gaps and asking for its huge pages split the arena into four mappings, so
 * only so many extents get either. Large ones gain most, and keep a share to themselves. */
#define LARGE_EXTENT_BYTES ((size_t)32 << 20)
enum { MOST_FENCED = 1024, MOST_FENCED_IF_SMALL = 768 };

/* Freed addresses stay unused for this long, so that a stale pointer is known for what it is. */
#define QUARANTINE_BYTES ((size_t)16 << 30)
enum { QUARANTINE_COUNT = 256 };

/* A new arena is at least this fraction of all that is in use, so their number grows slowly. */
enum { ARENA_FRACTION = 8 };

static struct {
    pthread_mutex_t lock; /* guards the rest */
    hd_ranges ranges;     /* whose owners are the arenas' claims */
    size_t used_bytes, fenced_count;
    hd_list condemned;
    hd_list quarantine; /* oldest first */
    size_t quarantine_bytes, quarantine_count;
} space = {.lock = PTHREAD_MUTEX_INITIALIZER,
           .condemned = {&space.condemned, &space.condemned},
           .quarantine = {&space.quarantine, &space.quarantine}};

static uint8_t *map_aligned(size_t size, size_t alignment, int protection)
{
    uint8_t *start = size <= SIZE_MAX - alignment
                         ? hd_mmap(NULL, size + alignment, protection, ANONYMOUS, -1, 0)
                         : NULL;
    if (!start)
        return NULL;
    size_t before = hd_round_up((uintptr_t)start, alignment) - (uintptr_t)start;
    if (before)
        munmap(start, before);
    munmap(start + before + size, alignment - before);
    return start + before;
}

static uint8_t *start_of(const hd_range *range)
{
    return (uint8_t *)(uintptr_t)range->start;
}

static bool add_arena(size_t size)
{
    hd_claim *arena = hd_malloc(sizeof *arena);
    uint8_t *start = arena ? map_aligned(size, HD_HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE) : NULL;
    if (start && hd_ranges_add(&space.ranges, (uintptr_t)start, size, arena)) {
        hd_claim_add(arena, start, size,
                     "it is outside every allocation: the index is out of range, or the memory "
                     "was freed");
        return true;
    }
    if (start)
        munmap(start, size);
    free(arena);
    return false;
}

/* Takes a free range. */
static void drop_arena_if_empty(hd_range *range)
{
    if (range->below || range->above)
        return;
    hd_claim_remove(range->owner);
    munmap(start_of(range), range->size);
    free(range->owner);
    hd_ranges_forget(&space.ranges, range);
}

/* Free parts of an arena are writable like the rest, so that they all stay one mapping. */
static bool release(hd_extent *extent)
{
    hd_range *range = extent->range;
    bool is_alone = !range->below && !range->above;
    if (!is_alone && mprotect(start_of(range), range->size, PROT_READ | PROT_WRITE) != 0)
        return false;
    hd_list_remove(&extent->link);
    space.quarantine_bytes -= extent->size;
    space.quarantine_count--;
    hd_zone_remove(&extent->zone);
    drop_arena_if_empty(hd_ranges_give(&space.ranges, range));
    free(extent);
    return true;
}

static void shrink_quarantine(size_t most_bytes, size_t most_count)
{
    while (space.quarantine_count > most_count ||
           (space.quarantine_count > 1 && space.quarantine_bytes > most_bytes)) {
        hd_extent *oldest = HD_CONTAINER(space.quarantine.next, hd_extent, link);
        if (!hd_reach_has_passed(oldest->freed_at) || !release(oldest))
            return;
    }
}

/* Where addresses are rationed, those that the quarantine held would be missed by the program. */
static void review_quarantine(void)
{
    struct rlimit limit;
    bool rationed = getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
    shrink_quarantine(QUARANTINE_BYTES, rationed ? 0 : QUARANTINE_COUNT);
}

static bool has_room(size_t size)
{
    return hd_tree_at_or_above(&space.ranges.free, size) != NULL;
}

static hd_range *take_range(size_t size)
{
    size_t ample = hd_round_up(HD_MAX(size, space.used_bytes / ARENA_FRACTION), HD_HUGE_PAGE_BYTES);
    review_quarantine();
    if (!has_room(size) && !add_arena(ample)) {
        shrink_quarantine(0, 0);
        if (!has_room(size) && !add_arena(size))
            return NULL;
    }
    hd_range *range = hd_ranges_take(&space.ranges, size);
    if (!range)
        drop_arena_if_empty(
            HD_CONTAINER(hd_tree_at_or_above(&space.ranges.free, size), hd_range, node));
    return range;
}

/* Kernels are confined without this, so a failure costs only speed and the host's own warning. */
static void fence(hd_extent *extent, size_t huge_bytes)
{
    if (space.fenced_count >=
        (extent->size < LARGE_EXTENT_BYTES ? MOST_FENCED_IF_SMALL : MOST_FENCED))
        return;
    extent->fenced = true;
    space.fenced_count++;
    mprotect(extent->start - GAP_BYTES, GAP_BYTES, PROT_NONE);
    mprotect(extent->start + extent->size, extent->range->size - GAP_BYTES - extent->size,
             PROT_NONE);
    if (huge_bytes)
        madvise(extent->start, huge_bytes, MADV_HUGEPAGE);
}

hd_extent *hd_space_take(size_t size, size_t huge_bytes)
{
    hd_extent *extent = size <= LARGEST_EXTENT ? hd_malloc(sizeof *extent) : NULL;
    if (!extent)
        return NULL;
    const size_t with_gaps = hd_round_up(size, HD_HUGE_PAGE_BYTES) + 2 * GAP_BYTES;
    pthread_mutex_lock(&space.lock);
    hd_range *range = take_range(with_gaps);
    if (!range) {
        pthread_mutex_unlock(&space.lock);
        hd_space_free_condemned();
        pthread_mutex_lock(&space.lock);
        range = take_range(with_gaps);
    }
    if (range) {
        *extent = (hd_extent){.start = start_of(range) + GAP_BYTES,
                              .size = hd_round_up(size, HD_PAGE_BYTES),
                              .range = range};
        space.used_bytes += range->size;
        fence(extent, huge_bytes);
        hd_zone_add(&extent->zone, extent->start, extent->size, NULL);
    }
    pthread_mutex_unlock(&space.lock);
    if (range)
        return extent;
    free(extent);
    return NULL;
}

void hd_space_give(hd_extent *extent)
{
    const hd_range *range = extent->range;
    hd_zone_set_grant(&extent->zone, NULL);
    extent->freed_at = hd_reach_generation();
    /* A new mapping drops the pages, their tables and any file. Freeing must go
     * on while tests fail every request, so this is not hd_mmap. */
    bool dropped =
        mmap(start_of(range), range->size, PROT_NONE, ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
    pthread_mutex_lock(&space.lock);
    space.used_bytes -= range->size;
    space.fenced_count -= extent->fenced;
    /* Otherwise another process's file may still be there, so the addresses are never reused. */
    if (dropped) {
        hd_list_append(&space.quarantine, &extent->link);
        space.quarantine_bytes += extent->size;
        space.quarantine_count++;
    } else {
        madvise(extent->start, extent->size, MADV_DONTNEED);
    }
    review_quarantine();
    pthread_mutex_unlock(&space.lock);
}

void hd_space_condemn(hd_extent *extent)
{
    hd_zone_set_grant(&extent->zone, NULL);
    pthread_mutex_lock(&space.lock);
    hd_list_append(&space.condemned, &extent->link);
    pthread_mutex_unlock(&space.lock);
}

static hd_extent *next_condemned(void)
{
    pthread_mutex_lock(&space.lock);
    hd_list *link = hd_list_pop(&space.condemned);
    pthread_mutex_unlock(&space.lock);
    return link ? HD_CONTAINER(link, hd_extent, link) : NULL;
}

void hd_space_free_condemned(void)
{
    /* So that this also waits for an extent that another thread has begun to free. */
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&turn);
    for (hd_extent *extent; (extent = next_condemned());)
        hd_space_give(extent);
    pthread_mutex_unlock(&turn);
}

void hd_space_trim(void)
{
    hd_space_free_condemned();
    pthread_mutex_lock(&space.lock);
    shrink_quarantine(0, 0);
    pthread_mutex_unlock(&space.lock);
}

uint8_t *hd_reserve_addresses(void *hint, size_t size, size_t alignment)
{
    uint8_t *start = hint ? hd_mmap(hint, size, PROT_NONE, ANONYMOUS, -1, 0) : NULL;
    if (start && (uintptr_t)start % alignment == 0)
        return start;
    if (start)
        munmap(start, size);
    if ((start = map_aligned(size, alignment, PROT_NONE)))
        return start;
    hd_space_trim();
    return map_aligned(size, alignment, PROT_NONE);
}
