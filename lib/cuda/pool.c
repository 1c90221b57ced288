/* Stream-ordered allocation and its pools. */
#include "cuda/entry.h"

#include "core/graph/capture.h"
#include "core/graph/memory.h"
#include "core/memory/pool.h"
#include "core/memory/share.h"
#include "util/descriptor.h"

#include <string.h>
#include <unistd.h>

#define POOL_MAGIC UINT64_C(0x314C4F4F5044485F)

/* The contents of an exported pool's file. Each allocation is shared by a handle of its own. */
typedef struct exported_pool {
    uint64_t magic, identity;
    CUmemPoolProps properties;
} exported_pool;

/* An exported pointer is a memory handle whose last bytes say which pool it belongs to. */
enum { IDENTITY_OFFSET = sizeof(CUmemPoolPtrExportData) - sizeof(uint64_t) };
_Static_assert(IDENTITY_OFFSET >= sizeof(hd_memory_ticket), "the handle leaves room");

static CUmemLocation on_device(CUdevice device)
{
    return (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, device};
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *pool_props)
{
    HD_ENTER();
    HD_REQUIRE(pool && pool_props);
    hd_memory_pool *created;
    HD_TRY(hd_memory_pool_create(pool_props, &created));
    *pool = HD_HANDLE(CUmemoryPool, created);
    return CUDA_SUCCESS;
}

/* A stale pool is an invalid value: these calls do not document the invalid-handle code. */
#define ENTER_POOL(name, handle)                                 \
    HD_ENTER();                                                  \
    hd_memory_pool *name = HD_FIND(handle, hd_memory_pool_type); \
    HD_REQUIRE(name)

CUresult cuMemPoolDestroy(CUmemoryPool pool)
{
    ENTER_POOL(found, pool);
    HD_REQUIRE(!found->is_default);
    hd_object_close(&found->object);
    return CUDA_SUCCESS;
}

CUresult cuMemGetDefaultMemPool(CUmemoryPool *pool, CUmemLocation *location,
                                CUmemAllocationType type)
{
    HD_ENTER();
    HD_REQUIRE(pool);
    hd_memory_pool *found;
    HD_TRY(hd_memory_pool_default(location, type, &found));
    *pool = HD_HANDLE(CUmemoryPool, found);
    return CUDA_SUCCESS;
}

CUresult cuMemGetMemPool(CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type)
{
    HD_ENTER();
    HD_REQUIRE(pool);
    hd_memory_pool *found;
    HD_TRY(hd_memory_pool_current(location, type, &found));
    *pool = HD_HANDLE(CUmemoryPool, found);
    return CUDA_SUCCESS;
}

CUresult cuMemSetMemPool(CUmemLocation *location, CUmemAllocationType type, CUmemoryPool pool)
{
    ENTER_POOL(found, pool);
    return hd_memory_pool_choose(location, type, found);
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device)
{
    CUmemLocation location = on_device(device);
    return cuMemGetDefaultMemPool(pool, &location, CU_MEM_ALLOCATION_TYPE_PINNED);
}

CUresult cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device)
{
    CUmemLocation location = on_device(device);
    return cuMemGetMemPool(pool, &location, CU_MEM_ALLOCATION_TYPE_PINNED);
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool)
{
    CUmemLocation location = on_device(device);
    return cuMemSetMemPool(&location, CU_MEM_ALLOCATION_TYPE_PINNED, pool);
}

static CUresult allocate(hd_memory_pool *pool, hd_stream *stream, size_t size, CUdeviceptr *address)
{
    HD_TRY(hd_stream_check(stream));
    HD_REQUIRE_OR(!pool->imported, CUDA_ERROR_NOT_PERMITTED);
    if (!size) {
        *address = 0;
        return CUDA_SUCCESS;
    }
    return stream->capture ? hd_capture_allocate(stream, pool, size, address)
                           : hd_memory_pool_allocate(pool, stream, size, address);
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(address);
    CUmemLocation location = on_device((CUdevice)found->object.context->device->info.ordinal);
    hd_memory_pool *pool;
    HD_TRY(hd_memory_pool_current(&location, CU_MEM_ALLOCATION_TYPE_PINNED, &pool));
    return allocate(pool, found, size, address);
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool pool,
                                 CUstream stream)
{
    HD_ENTER_STREAM(found, stream);
    hd_memory_pool *source = HD_FIND(pool, hd_memory_pool_type);
    HD_REQUIRE(address && source);
    return allocate(source, found, size, address);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream)
{
    HD_ENTER_STREAM(found, stream);
    HD_TRY(hd_stream_check(found));
    if (!address)
        return CUDA_SUCCESS;
    if (found->capture)
        return hd_capture_free(found, address);
    hd_allocation *allocation = hd_memory_find_freeable(address);
    HD_REQUIRE(allocation);
    hd_graph_memory *from_graph = hd_graph_memory_of(allocation);
    return from_graph ? hd_graph_memory_free(from_graph, found) : hd_stream_free(found, allocation);
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t keep)
{
    ENTER_POOL(found, pool);
    hd_memory_pool_trim(found, keep);
    return CUDA_SUCCESS;
}

static int *policy_of(hd_memory_pool *pool, CUmemPool_attribute attribute)
{
    size_t index = (size_t)attribute - CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES;
    return index < HD_COUNT(pool->reuse_policies) ? &pool->reuse_policies[index] : NULL;
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
{
    ENTER_POOL(found, pool);
    HD_REQUIRE(value);
    hd_memory_pool_settle(found);
    cuuint64_t *bytes = value;
    switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: *bytes = found->release_threshold; break;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT: *bytes = found->reserved; break;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH: *bytes = found->reserved_high; break;
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT: *bytes = found->used; break;
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH: *bytes = found->used_high; break;
    default: HD_REQUIRE(policy_of(found, attribute)); *(int *)value = *policy_of(found, attribute);
    }
    return CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
{
    ENTER_POOL(found, pool);
    HD_REQUIRE(value);
    hd_memory_pool_settle(found);
    const cuuint64_t *bytes = value;
    switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: found->release_threshold = *bytes; break;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:
        HD_REQUIRE(*bytes == 0);
        found->reserved_high = found->reserved;
        break;
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH:
        HD_REQUIRE(*bytes == 0);
        found->used_high = found->used;
        break;
    default:
        HD_REQUIRE(policy_of(found, attribute));
        *policy_of(found, attribute) = *(const int *)value != 0;
    }
    return CUDA_SUCCESS;
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc *map, size_t count)
{
    ENTER_POOL(found, pool);
    HD_REQUIRE(map || !count);
    hd_rights access = found->access;
    HD_TRY(hd_rights_apply(&access, map, count));
    HD_REQUIRE_OR(*hd_rights_at(&access, &found->properties.location) ==
                      CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
                  CUDA_ERROR_INVALID_DEVICE);
    hd_object_retain(&found->object);
    hd_rights_wait_if_narrowed(&found->access, map, count);
    access = found->access; /* another thread may have changed it meanwhile */
    hd_rights_apply(&access, map, count);
    hd_rights_replace(&found->access, &access);
    hd_object_release(&found->object);
    return CUDA_SUCCESS;
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags *flags, CUmemoryPool pool, CUmemLocation *location)
{
    ENTER_POOL(found, pool);
    HD_REQUIRE(flags);
    HD_TRY(hd_location_check(location));
    *flags = (CUmemAccess_flags)*hd_rights_at(&found->access, location);
    return CUDA_SUCCESS;
}

CUresult cuMemPoolExportToShareableHandle(void *handle, CUmemoryPool pool,
                                          CUmemAllocationHandleType handle_type,
                                          unsigned long long flags)
{
    ENTER_POOL(found, pool);
    HD_REQUIRE(handle && !flags && handle_type && handle_type == found->properties.handleTypes);
    exported_pool contents = {POOL_MAGIC, found->identity, found->properties};
    int fd = hd_open_memory_file("heddle-pool");
    HD_REQUIRE_OR(fd >= 0, CUDA_ERROR_OPERATING_SYSTEM);
    if (!hd_write_all(fd, &contents, sizeof contents)) {
        close(fd);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *(int *)handle = fd;
    return CUDA_SUCCESS;
}

CUresult cuMemPoolImportFromShareableHandle(CUmemoryPool *pool, void *handle,
                                            CUmemAllocationHandleType handle_type,
                                            unsigned long long flags)
{
    HD_ENTER();
    exported_pool contents;
    HD_REQUIRE(pool && !flags && handle_type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
    HD_REQUIRE(pread((int)(intptr_t)handle, &contents, sizeof contents, 0) == sizeof contents &&
               contents.magic == POOL_MAGIC);
    hd_memory_pool *created;
    HD_TRY(hd_memory_pool_create(&contents.properties, &created));
    created->imported = true;
    created->identity = contents.identity;
    *pool = HD_HANDLE(CUmemoryPool, created);
    return CUDA_SUCCESS;
}

CUresult cuMemPoolExportPointer(CUmemPoolPtrExportData *share_data, CUdeviceptr address)
{
    HD_ENTER();
    hd_allocation *allocation = hd_memory_find_freeable(address);
    const hd_memory_pool *pool = allocation ? hd_memory_pool_of(allocation) : NULL;
    HD_REQUIRE(share_data && pool && pool->properties.handleTypes);
    uint64_t identity = pool->identity;
    HD_TRY(hd_memory_export(allocation, share_data->reserved));
    memcpy(share_data->reserved + IDENTITY_OFFSET, &identity, sizeof identity);
    return CUDA_SUCCESS;
}

CUresult cuMemPoolImportPointer(CUdeviceptr *address, CUmemoryPool pool,
                                CUmemPoolPtrExportData *share_data)
{
    ENTER_POOL(found, pool);
    HD_REQUIRE(address && share_data && found->imported);
    HD_REQUIRE(!memcmp(share_data->reserved + IDENTITY_OFFSET, &found->identity, sizeof(uint64_t)));
    hd_allocation *allocation;
    HD_TRY(hd_memory_import(NULL, found, share_data->reserved, &allocation));
    *address = hd_address(allocation->address);
    return CUDA_SUCCESS;
}
