#include "core/memory/heap.h"

#include "core/base/backend.h"
#include "util/alloc.h"

#define SHARED_SEGMENT_BYTES ((size_t)8 << 20)
#define LARGEST_SHARED_BLOCK ((size_t)1 << 20)
#define LARGEST_BLOCK ((size_t)1 << 46)
#define SPARE_BYTES_LIMIT ((size_t)256 << 20)
#define SPARE_COUNT_LIMIT 16
#define COLOURS 15
#define PEERS_SEARCHED 32

/* A GPU maps memory in large pages, so programs that read a little past either end of an
 * allocation work there. Every block has this much accessible memory around it. */
#define SLACK_BYTES HD_PAGE_BYTES

static void unmap_now(hd_deferred *call)
{
    hd_segment *segment = HD_CONTAINER(call, hd_segment, unmapping);
    hd_space_free_condemned();
    if (segment->piece) {
        hd_lock();
        hd_piece_release(segment->piece);
        hd_unlock();
    }
    free(segment);
}

/* Freeing a gigabyte of pages takes milliseconds, so it waits until the lock is dropped. */
static void unmap_segment(hd_segment *segment)
{
    hd_space_condemn(segment->extent);
    hd_after_unlock(&segment->unmapping, unmap_now);
}

static hd_segment *map_segment(size_t size, size_t huge_bytes)
{
    hd_segment *segment = hd_calloc(1, sizeof *segment);
    if (segment && (segment->extent = hd_space_take(size, huge_bytes)))
        return segment;
    free(segment);
    return NULL;
}

void hd_heap_init(hd_heap *heap, size_t alignment, hd_grant grant)
{
    /* An observer protects and tracks memory by the page. */
    *heap = (hd_heap){.alignment = hd_observed() ? HD_PAGE_BYTES : alignment, .grant = grant};
    hd_list_init(&heap->taken);
    hd_list_init(&heap->spares);
}

static bool add_shared_segment(hd_heap *heap)
{
    hd_segment *segment = map_segment(SHARED_SEGMENT_BYTES, 0);
    if (!segment)
        return false;
    if (hd_ranges_add(&heap->ranges, (uintptr_t)segment->extent->start + SLACK_BYTES,
                      segment->extent->size - 2 * SLACK_BYTES, segment))
        return true;
    unmap_segment(segment);
    return false;
}

static bool take_shared(hd_heap *heap, size_t size, hd_heap_block *block)
{
    /* With an odd number of units each, equal blocks in a row begin in different cache sets. */
    size_t units = hd_round_up(size, heap->alignment) / heap->alignment + hd_observed();
    size_t span = (units | 1) * heap->alignment;
    if (!hd_tree_at_or_above(&heap->ranges.free, span) && !add_shared_segment(heap))
        return false;
    hd_range *range = hd_ranges_take(&heap->ranges, span);
    if (!range)
        return false;
    if (range == heap->idle)
        heap->idle = NULL;
    *block = (hd_heap_block){(uint8_t *)(uintptr_t)range->start, range->owner, range};
    return true;
}

static hd_segment *remove_spare(hd_heap *heap, hd_list *link)
{
    hd_segment *segment = HD_CONTAINER(link, hd_segment, link);
    hd_list_remove(link);
    heap->spare_bytes -= segment->extent->size;
    heap->spare_count--;
    return segment;
}

/* Reuse saves faulting in and clearing the pages of a temporary buffer on every iteration. */
static hd_segment *take_spare(hd_heap *heap, size_t size)
{
    for (hd_list *link = heap->spares.previous; link != &heap->spares; link = link->previous) {
        size_t spare_size = HD_CONTAINER(link, hd_segment, link)->extent->size;
        if (spare_size >= size && spare_size <= size + size / 4)
            return remove_spare(heap, link);
    }
    return NULL;
}

/* Blocks of about one size are likely to be walked in step, so each takes the colour after the last
 * one's. The first begins a page, as on a GPU: allocators that carve up one block rely on that. */
static uint32_t choose_colour(const hd_heap *heap, size_t size)
{
    const hd_list *link = heap->taken.previous;
    for (uint32_t i = 0; i < PEERS_SEARCHED && link != &heap->taken; i++, link = link->previous) {
        const hd_segment *other = HD_CONTAINER(link, hd_segment, link);
        if (HD_MAX(size, other->block_size) - HD_MIN(size, other->block_size) <= size / 16)
            return other->colour % COLOURS + 1;
    }
    return HD_CACHE_WAY_BYTES / HD_ALLOCATION_ALIGNMENT;
}

static bool take_large(hd_heap *heap, size_t size, hd_heap_block *block)
{
    /* A way and a bit, which moves the block to other sets in both the first and the second cache.
     */
    size_t step = hd_round_up(HD_CACHE_WAY_BYTES + HD_ALLOCATION_ALIGNMENT, heap->alignment);
    size_t needed = hd_round_up(COLOURS * step + size + SLACK_BYTES, HD_HUGE_PAGE_BYTES);
    hd_segment *segment = take_spare(heap, needed);
    /* A last page that is mostly slack stays small, so as to cost little memory. */
    size_t huge_bytes = (size + HD_HUGE_PAGE_BYTES / 2) / HD_HUGE_PAGE_BYTES * HD_HUGE_PAGE_BYTES;
    if (!segment && !(segment = map_segment(needed, huge_bytes)))
        return false;
    segment->colour = choose_colour(heap, size);
    segment->block_size = size;
    hd_list_append(&heap->taken, &segment->link);
    *block = (hd_heap_block){segment->extent->start + segment->colour * step, segment, NULL};
    return true;
}

bool hd_heap_take(hd_heap *heap, size_t size, hd_heap_block *block)
{
    hd_assert_locked();
    bool taken = size <= LARGEST_SHARED_BLOCK
                     ? take_shared(heap, size, block)
                     : size <= LARGEST_BLOCK && take_large(heap, size, block);
    if (taken)
        hd_heap_grant(heap, block);
    return taken;
}

void hd_heap_grant(const hd_heap *heap, const hd_heap_block *block)
{
    hd_zone_set_grant(&block->segment->extent->zone, &heap->grant);
}

void hd_heap_revoke(const hd_heap_block *block)
{
    if (!block->range)
        hd_zone_set_grant(&block->segment->extent->zone, NULL);
}

static void drop_shared_segment(hd_heap *heap, hd_range *whole)
{
    unmap_segment(whole->owner);
    hd_ranges_forget(&heap->ranges, whole);
}

void hd_heap_give(hd_heap *heap, const hd_heap_block *block)
{
    hd_assert_locked();
    hd_segment *segment = block->segment;
    hd_range *merged = block->range ? hd_ranges_give(&heap->ranges, block->range) : NULL;
    if (merged && (merged->below || merged->above))
        return;
    hd_zone_set_grant(&segment->extent->zone, NULL);
    if (!merged)
        hd_list_remove(&segment->link);
    if (merged) {
        if (heap->idle || segment->piece)
            drop_shared_segment(heap, merged);
        else
            heap->idle = merged;
    } else if (segment->extent->size > SPARE_BYTES_LIMIT || segment->piece) {
        unmap_segment(segment);
    } else {
        hd_list_append(&heap->spares, &segment->link);
        heap->spare_bytes += segment->extent->size;
        heap->spare_count++;
        while (heap->spare_bytes > SPARE_BYTES_LIMIT || heap->spare_count > SPARE_COUNT_LIMIT)
            unmap_segment(remove_spare(heap, heap->spares.next));
    }
}

void hd_heap_trim(hd_heap *heap)
{
    while (heap->spare_count)
        unmap_segment(remove_spare(heap, heap->spares.next));
    /* A segment is also left empty when taking its first block fails. */
    for (hd_tree_node *node;
         (node = hd_tree_at_or_above(&heap->ranges.free, SHARED_SEGMENT_BYTES - 2 * SLACK_BYTES));)
        drop_shared_segment(heap, HD_CONTAINER(node, hd_range, node));
    heap->idle = NULL;
}
