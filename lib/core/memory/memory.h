/* Allocations of every kind, found by address. A device address is the host's address. */
#ifndef HD_CORE_MEMORY_MEMORY_H
#define HD_CORE_MEMORY_MEMORY_H

#include "core/base/context.h"
#include "core/memory/device_malloc.h"
#include "core/memory/heap.h"

/* A context's heaps. They outlast its destruction while any of their blocks is still held. */
typedef struct hd_context_memory {
    hd_heap device, pinned, managed;
    hd_malloc_heap malloc_heap;
} hd_context_memory;

typedef struct hd_allocation {
    hd_object object; /* open from its creation until it is freed; copies in flight refer to it */
    hd_tree_node node;
    uint8_t *address;
    size_t size;
    heddle_memory_kind kind;
    hd_device *device; /* where it is said to live */
    uint32_t flags;    /* of the call that made it */
    uint64_t id;
    const char *name; /* a variable's, or null */
    bool listed;      /* found by hd_memory_find */
    bool charged;     /* counts against the device's memory */
    bool sync_memops;
    bool freeing;                 /* a free is queued or waiting */
    bool inaccessible, read_only; /* as mapped by cuMemSetAccess */
    hd_heap *heap;                /* null where the storage belongs to something else */
    hd_heap_block block;
    /* Who may use it. It has a zone to itself, unless it lies in an extent, as a heap's blocks do.
     */
    const hd_grant *grant;
    hd_zone *zone;
    struct hd_advice *advice; /* for managed memory */
    /* May be null. Called as it is freed, for what `owner` keeps about it. */
    void (*freed)(struct hd_allocation *allocation);
    hd_object *owner; /* a pool, say; kept alive as long as the allocation */
} hd_allocation;

extern const hd_object_type hd_allocation_type;

/* The grants for memory that the program itself provides. */
extern const hd_grant hd_borrowed_grant, hd_borrowed_read_only_grant;

static inline uint8_t *hd_pointer(CUdeviceptr address)
{
    return (uint8_t *)(uintptr_t)address;
}

static inline CUdeviceptr hd_address(const void *pointer)
{
    return (CUdeviceptr)(uintptr_t)pointer;
}

/* Takes `size` bytes, at least 1, from the context's heap for that kind, and lists them. The
 * context frees what is left when it is destroyed. */
CUresult hd_memory_allocate(hd_context *context, heddle_memory_kind kind, size_t size,
                            hd_allocation **allocation);

/* The same in steps. `shape` gives size, kind and device, and either a heap, or an address
 * and a grant; it may give flags, name, charged, freed and owner. `context` may be null. It is not
 * listed yet. */
CUresult hd_memory_create(hd_context *context, const hd_allocation *shape, hd_allocation **created);

/* Whether the program can see it. Graphs hide an allocation between its free and its next run. */
void hd_memory_list(hd_allocation *allocation);
void hd_memory_unlist(hd_allocation *allocation);

/* Frees it at once: wait first for kernels that may use it. */
void hd_memory_free(hd_allocation *allocation);

/* The listed allocation that holds `address`, or null. */
hd_allocation *hd_memory_find(const void *address);

/* The lowest listed allocation that overlaps the range, or null. */
hd_allocation *hd_memory_find_overlap(const void *address, size_t size);

/* The allocation at `address`, provided that the whole range is device-visible memory. */
CUresult hd_memory_find_range(const void *address, size_t size, hd_allocation **allocation);

/* For a range that hd_memory_find_range has accepted. */
bool hd_memory_is_writable(const hd_allocation *first, const void *address, size_t size);

/* For managed memory that belongs to no context. */
hd_heap *hd_memory_shared_heap(void);

bool hd_memory_is_host(const hd_allocation *allocation);
bool hd_memory_is_managed(const hd_allocation *allocation);

#endif
