/* Where allocations get their addresses. Small ones share a segment; a large one has its own. */
#ifndef HD_CORE_MEMORY_HEAP_H
#define HD_CORE_MEMORY_HEAP_H

#include "core/memory/memory_file.h"
#include "core/memory/space.h"

#define HD_ALLOCATION_ALIGNMENT ((size_t)512)

/* Kernels may use all of a segment while it holds any block, as they may a GPU's large page. */
typedef struct hd_segment {
    hd_extent *extent;
    hd_piece *piece;   /* what is behind it once it is shared with other processes, else null */
    hd_list link;      /* among its heap's large segments: the taken or the spare ones */
    size_t block_size; /* of a large segment that is taken */
    uint32_t colour;   /* how far in that block begins, which staggers it across cache sets */
    hd_deferred unmapping;
} hd_segment;

typedef struct hd_heap_block {
    uint8_t *address;
    hd_segment *segment;
    hd_range *range; /* null if it has the segment to itself */
} hd_heap_block;

typedef struct hd_heap {
    size_t alignment;
    hd_grant grant;
    hd_ranges ranges;
    hd_range *idle; /* one shared segment that is kept though empty */
    hd_list taken;  /* large segments in use, oldest first */
    hd_list spares; /* large segments kept for reuse, oldest first */
    size_t spare_bytes, spare_count;
} hd_heap;

void hd_heap_init(hd_heap *heap, size_t alignment, hd_grant grant);

/* The contents are unspecified. */
bool hd_heap_take(hd_heap *heap, size_t size, hd_heap_block *block);
void hd_heap_give(hd_heap *heap, const hd_heap_block *block);

/* For a block that is freed but not yet given back: kernels lose it, if it shares no segment. */
void hd_heap_revoke(const hd_heap_block *block);
/* Undoes that. */
void hd_heap_grant(const hd_heap *heap, const hd_heap_block *block);

/* Unmaps all that holds no block. */
void hd_heap_trim(hd_heap *heap);

#endif
