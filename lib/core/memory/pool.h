/* Stream-ordered allocation. Memory is handed out at once, and taken back when its stream reaches
 * the free; until then that stream's later allocations may reuse it. */
#ifndef HD_CORE_MEMORY_POOL_H
#define HD_CORE_MEMORY_POOL_H

#include "core/memory/virtual.h"
#include "core/queue/stream.h"

typedef struct hd_memory_pool {
    hd_object object;
    CUmemPoolProps properties;
    uint64_t identity; /* differs between pools of any processes; an import has its original's */
    hd_device *device;
    hd_heap heap;
    hd_rights access;
    bool is_default, imported;
    int reuse_policies[3]; /* kept to be read back: reuse within a stream is always safe */
    uint64_t release_threshold;
    uint64_t used, used_high, reserved, reserved_high;
    uint64_t settled_at; /* the value of hd_synchronizations that `reserved` reflects */
} hd_memory_pool;

extern const hd_object_type hd_memory_pool_type;

CUresult hd_memory_pool_create(const CUmemPoolProps *properties, hd_memory_pool **created);

/* The pool that a location starts with, and the one that is now chosen for it. */
CUresult hd_memory_pool_default(const CUmemLocation *location, CUmemAllocationType type,
                                hd_memory_pool **pool);
CUresult hd_memory_pool_current(const CUmemLocation *location, CUmemAllocationType type,
                                hd_memory_pool **pool);
CUresult hd_memory_pool_choose(const CUmemLocation *location, CUmemAllocationType type,
                               hd_memory_pool *pool);

/* Null unless it came from a pool. */
hd_memory_pool *hd_memory_pool_of(const hd_allocation *allocation);

/* Brings `reserved` up to date with the synchronizations since it was last used. */
void hd_memory_pool_settle(hd_memory_pool *pool);
void hd_memory_pool_trim(hd_memory_pool *pool, uint64_t keep);

/* These two take a stream that has been checked and is not capturing. They may unlock. */
CUresult hd_memory_pool_allocate(hd_memory_pool *pool, hd_stream *stream, size_t size,
                                 CUdeviceptr *address);
CUresult hd_stream_free(hd_stream *stream, hd_allocation *allocation);

/* What cuMemFree accepts at exactly that address, or null. */
hd_allocation *hd_memory_find_freeable(CUdeviceptr address);

#endif
