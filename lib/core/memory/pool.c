#include "core/memory/pool.h"

#include "core/base/backend.h"
#include "core/queue/chore.h"
#include "util/alloc.h"

#include <unistd.h>

enum { HOST_PLACE = HD_MAX_DEVICES, NO_PLACE, PLACES, REUSE_SEARCH_LIMIT = 16 };

typedef struct pool_choice {
    hd_memory_pool *initial;
    uint64_t chosen; /* a handle, so that destroying that pool restores the first */
} pool_choice;

typedef struct pending_free {
    hd_object object;
    hd_allocation *allocation; /* null once it has been reused */
    hd_list link;
} pending_free;

static pool_choice choices[PLACES][2]; /* pinned, then managed */

static void destroy(hd_object *object)
{
    hd_heap_trim(&((hd_memory_pool *)object)->heap);
    free(object);
}

const hd_object_type hd_memory_pool_type = {.destroy = destroy};

static CUresult find_choice(const CUmemLocation *location, CUmemAllocationType type,
                            pool_choice **choice)
{
    bool managed = type == CU_MEM_ALLOCATION_TYPE_MANAGED;
    if (!location || (!managed && type != CU_MEM_ALLOCATION_TYPE_PINNED))
        return CUDA_ERROR_INVALID_VALUE;
    int place = NO_PLACE;
    if (!managed || location->type != CU_MEM_LOCATION_TYPE_NONE) {
        HD_TRY(hd_location_check(location));
        place = location->type == CU_MEM_LOCATION_TYPE_DEVICE ? location->id : HOST_PLACE;
    }
    *choice = &choices[place][managed];
    return CUDA_SUCCESS;
}

CUresult hd_memory_pool_create(const CUmemPoolProps *properties, hd_memory_pool **created)
{
    static uint32_t count;
    pool_choice *unused;
    HD_TRY(find_choice(&properties->location, properties->allocType, &unused));
    if ((properties->handleTypes & ~CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR) || properties->usage)
        return CUDA_ERROR_NOT_SUPPORTED;
    hd_memory_pool *pool = hd_malloc(sizeof *pool);
    if (!pool)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *pool = (hd_memory_pool){.properties = *properties,
                             .identity = (uint64_t)getpid() << 32 | ++count,
                             .device = hd_location_device(&properties->location),
                             .reuse_policies = {1, 1, 1}};
    *hd_rights_at(&pool->access, &properties->location) = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    bool managed = properties->allocType == CU_MEM_ALLOCATION_TYPE_MANAGED;
    hd_heap_init(&pool->heap, HD_ALLOCATION_ALIGNMENT,
                 (hd_grant){.access = managed ? NULL : &pool->access});
    hd_object_init(&pool->object, &hd_memory_pool_type, NULL);
    HD_TRY(hd_object_open(&pool->object));
    *created = pool;
    return CUDA_SUCCESS;
}

CUresult hd_memory_pool_default(const CUmemLocation *location, CUmemAllocationType type,
                                hd_memory_pool **pool)
{
    pool_choice *choice;
    HD_TRY(find_choice(location, type, &choice));
    if (!choice->initial) {
        HD_TRY(hd_memory_pool_create(&(CUmemPoolProps){.allocType = type, .location = *location},
                                     &choice->initial));
        choice->initial->is_default = true;
    }
    *pool = choice->initial;
    return CUDA_SUCCESS;
}

CUresult hd_memory_pool_current(const CUmemLocation *location, CUmemAllocationType type,
                                hd_memory_pool **pool)
{
    pool_choice *choice;
    HD_TRY(find_choice(location, type, &choice));
    *pool = hd_object_find(choice->chosen, &hd_memory_pool_type);
    return *pool ? CUDA_SUCCESS : hd_memory_pool_default(location, type, pool);
}

CUresult hd_memory_pool_choose(const CUmemLocation *location, CUmemAllocationType type,
                               hd_memory_pool *pool)
{
    pool_choice *choice, *home;
    HD_TRY(find_choice(location, type, &choice));
    HD_TRY(find_choice(&pool->properties.location, pool->properties.allocType, &home));
    if (choice != home || pool->imported)
        return CUDA_ERROR_INVALID_VALUE;
    choice->chosen = pool->object.handle;
    return CUDA_SUCCESS;
}

hd_memory_pool *hd_memory_pool_of(const hd_allocation *allocation)
{
    hd_object *owner = allocation->owner;
    return owner && owner->type == &hd_memory_pool_type ? (hd_memory_pool *)owner : NULL;
}

void hd_memory_pool_trim(hd_memory_pool *pool, uint64_t keep)
{
    uint64_t needed =
        hd_round_up(HD_MAX(pool->used, HD_MIN(keep, pool->reserved)), HD_VIRTUAL_GRANULE);
    if (needed < pool->reserved) {
        pool->reserved = needed;
        hd_heap_trim(&pool->heap);
    }
}

/* The heap keeps its few spare segments: giving them back at every synchronization would make
 * the usual loop of allocate, launch, free and synchronize fault all its pages in again. */
void hd_memory_pool_settle(hd_memory_pool *pool)
{
    if (pool->settled_at != hd_synchronizations && pool->reserved > pool->release_threshold)
        pool->reserved =
            hd_round_up(HD_MAX(pool->used, pool->release_threshold), HD_VIRTUAL_GRANULE);
    pool->settled_at = hd_synchronizations;
}

static void count_use(hd_memory_pool *pool, size_t size)
{
    hd_memory_pool_settle(pool);
    pool->used += size;
    pool->used_high = HD_MAX(pool->used_high, pool->used);
    pool->reserved = HD_MAX(pool->reserved, hd_round_up(pool->used, HD_VIRTUAL_GRANULE));
    pool->reserved_high = HD_MAX(pool->reserved_high, pool->reserved);
}

/* The program's use ends when it asks for the free, not when the stream gets there. */
static void end_use(hd_allocation *allocation)
{
    hd_memory_pool *pool = hd_memory_pool_of(allocation);
    if (pool && !allocation->freeing) {
        hd_memory_pool_settle(pool);
        pool->used -= allocation->size;
    }
    allocation->freeing = true;
}

static hd_allocation *reuse(hd_memory_pool *pool, hd_stream *stream, size_t size)
{
    hd_list *link = stream->pending_frees.previous;
    for (int i = 0; i < REUSE_SEARCH_LIMIT && link != &stream->pending_frees;
         i++, link = link->previous) {
        pending_free *pending = HD_CONTAINER(link, pending_free, link);
        hd_allocation *allocation = pending->allocation;
        if (hd_memory_pool_of(allocation) != pool || allocation->size != size)
            continue;
        hd_list_remove(link);
        pending->allocation = NULL;
        allocation->freeing = false;
        hd_object_release(&allocation->object);
        return allocation;
    }
    return NULL;
}

static CUresult take(hd_memory_pool *pool, size_t size, hd_allocation **allocation)
{
    const CUmemPoolProps *properties = &pool->properties;
    bool managed = properties->allocType == CU_MEM_ALLOCATION_TYPE_MANAGED;
    bool on_device = !managed && properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE;
    hd_allocation shape = {.size = size,
                           .kind = on_device ? HEDDLE_MEMORY_POOL
                                   : managed ? HEDDLE_MEMORY_MANAGED
                                             : HEDDLE_MEMORY_PINNED,
                           .device = pool->device,
                           .charged = on_device,
                           .heap = &pool->heap,
                           .freed = end_use,
                           .owner = &pool->object};
    HD_TRY(hd_memory_create(NULL, &shape, allocation));
    hd_memory_list(*allocation);
    return CUDA_SUCCESS;
}

static bool exceeds_limit(const hd_memory_pool *pool, size_t size)
{
    uint64_t limit =
        hd_round_up(HD_MIN(pool->properties.maxSize, UINT64_MAX / 2), HD_VIRTUAL_GRANULE);
    return limit && size > limit - pool->used;
}

CUresult hd_memory_pool_allocate(hd_memory_pool *pool, hd_stream *stream, size_t size,
                                 CUdeviceptr *address)
{
    if (exceeds_limit(pool, size))
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_allocation *allocation = hd_observed() ? NULL : reuse(pool, stream, size);
    CUresult status = allocation ? CUDA_SUCCESS : take(pool, size, &allocation);
    hd_object_retain(&pool->object);
    if (status && size <= pool->device->memory_bytes && !hd_list_empty(&stream->pending_frees)) {
        hd_command_wait(hd_stream_tail(stream));
        status = take(pool, size, &allocation);
    }
    if (!status) {
        count_use(pool, size);
        *address = hd_address(allocation->address);
    }
    hd_object_release(&pool->object);
    return status;
}

hd_allocation *hd_memory_find_freeable(CUdeviceptr address)
{
    hd_allocation *allocation = hd_memory_find(hd_pointer(address));
    if (!allocation || allocation->address != hd_pointer(address) || allocation->freeing)
        return NULL;
    heddle_memory_kind kind = allocation->kind;
    /* An import from another process's pool belongs to no context. */
    bool freeable = kind == HEDDLE_MEMORY_DEVICE || kind == HEDDLE_MEMORY_MANAGED ||
                    kind == HEDDLE_MEMORY_POOL || hd_memory_pool_of(allocation) ||
                    (kind == HEDDLE_MEMORY_IMPORTED && !allocation->object.context);
    return freeable ? allocation : NULL;
}

static void destroy_pending(hd_object *object)
{
    pending_free *pending = (pending_free *)object;
    hd_list_remove(&pending->link);
    hd_object_release((hd_object *)pending->allocation);
    free(pending);
}

static void reach_free(hd_command *command, hd_object *object)
{
    (void)command;
    pending_free *pending = (pending_free *)object;
    hd_allocation *allocation = pending->allocation;
    hd_list_remove(&pending->link);
    if (allocation) {
        allocation->freeing = hd_memory_pool_of(allocation) != NULL;
        hd_memory_free(allocation);
        /* Now, so that it is unmapped before a thread that waits for the stream is woken. */
        pending->allocation = NULL;
        hd_object_release(&allocation->object);
    }
}

CUresult hd_stream_free(hd_stream *stream, hd_allocation *allocation)
{
    static const hd_object_type pending_type = {.destroy = destroy_pending};
    pending_free *pending = hd_calloc(1, sizeof *pending);
    if (!pending)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_object_init(&pending->object, &pending_type, NULL);
    hd_list_init(&pending->link);
    hd_command *command;
    CUresult status = hd_stream_append(stream, HD_CHORE(reach_free, &pending->object), &command);
    if (!status) {
        end_use(allocation);
        hd_object_retain(&allocation->object);
        pending->allocation = allocation;
        hd_list_append(&stream->pending_frees, &pending->link);
        hd_command_go(command);
    }
    hd_object_release(&pending->object);
    if (!status)
        hd_stream_throttle(stream);
    return status;
}
