/* What a pointer is. */
#include "cuda/entry.h"

#include "core/memory/pool.h"

#include <string.h>

typedef struct answer {
    uint64_t value;
    size_t size;
} answer;

static answer word(uint64_t value)
{
    return (answer){value, sizeof(uint32_t)};
}

static answer wide(uint64_t value)
{
    return (answer){value, sizeof(uint64_t)};
}

static bool is_on_host(const hd_allocation *allocation)
{
    return hd_memory_is_host(allocation) ||
           (allocation->kind == HEDDLE_MEMORY_MAPPED &&
            hd_mapping_physical(allocation)->properties.location.type !=
                CU_MEM_LOCATION_TYPE_DEVICE);
}

static unsigned int access_from_current_context(const hd_allocation *allocation)
{
    hd_context *current;
    if (hd_context_current(&current) == CUDA_SUCCESS)
        return hd_grant_rights(allocation->grant, current);
    return allocation->read_only ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ
                                 : CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE;
}

static unsigned int handle_types(const hd_allocation *allocation)
{
    const hd_memory_pool *pool = hd_memory_pool_of(allocation);
    if (allocation->kind == HEDDLE_MEMORY_MAPPED)
        return hd_mapping_physical(allocation)->properties.requestedHandleTypes;
    return pool ? pool->properties.handleTypes : CU_MEM_HANDLE_TYPE_NONE;
}

/* Its size is 0 for an attribute that is not known. */
static answer look_up(const hd_allocation *allocation, CUpointer_attribute attribute,
                      CUdeviceptr address)
{
    const hd_context *owner = allocation->object.context;
    const hd_memory_pool *pool = hd_memory_pool_of(allocation);
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: return wide(owner ? (uintptr_t)owner->handle : 0);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return word(is_on_host(allocation) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return wide(address);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        return wide(is_on_host(allocation) || hd_memory_is_managed(allocation) ? address : 0);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: return word(allocation->sync_memops);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID: return wide(allocation->id);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return word(hd_memory_is_managed(allocation));
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return word(allocation->device->info.ordinal);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
        return word(allocation->kind == HEDDLE_MEMORY_DEVICE);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR: return wide(hd_address(allocation->address));
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE: return wide(allocation->size);
    case CU_POINTER_ATTRIBUTE_MAPPED: return word(true);
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES: return word(handle_types(allocation));
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS: return word(access_from_current_context(allocation));
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return wide(pool ? pool->object.handle : 0);
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE: return word(false);
    default: return (answer){0};
    }
}

static void deliver(void *data, answer found)
{
    uint32_t narrow = (uint32_t)found.value;
    memcpy(data, found.size == sizeof narrow ? (void *)&narrow : &found.value, found.size);
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr address)
{
    HD_ENTER();
    const hd_allocation *allocation = hd_memory_find(hd_pointer(address));
    HD_REQUIRE(data && allocation);
    if (attribute == CU_POINTER_ATTRIBUTE_P2P_TOKENS)
        return hd_unsupported("CU_POINTER_ATTRIBUTE_P2P_TOKENS");
    answer found = look_up(allocation, attribute, address);
    HD_REQUIRE(found.size && (found.value || attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER));
    deliver(data, found);
    return CUDA_SUCCESS;
}

/* Unlike the call above, this one gives blank answers for the program's own memory. */
CUresult cuPointerGetAttributes(unsigned int attribute_count, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr address)
{
    HD_ENTER();
    HD_REQUIRE(attribute_count && attributes && data);
    const hd_allocation *allocation = hd_memory_find(hd_pointer(address));
    const hd_allocation blank = {.device = hd_device_at(0)};
    for (unsigned int i = 0; i < attribute_count; i++) {
        answer found = look_up(allocation ? allocation : &blank, attributes[i], address);
        HD_REQUIRE(data[i] && found.size);
        if (!allocation)
            found.value = attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
                              ? (uint32_t)CU_DEVICE_INVALID
                              : 0;
        deliver(data[i], found);
    }
    return CUDA_SUCCESS;
}

CUresult cuPointerSetAttribute(const void *value, CUpointer_attribute attribute,
                               CUdeviceptr address)
{
    HD_ENTER();
    hd_allocation *allocation = hd_memory_find(hd_pointer(address));
    HD_REQUIRE(value && allocation && attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS);
    /* Callers pass a bool or an int; the first byte serves for both. */
    allocation->sync_memops = *(const unsigned char *)value != 0;
    return CUDA_SUCCESS;
}
