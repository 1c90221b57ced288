/* The virtual memory calls. */
#include "cuda/entry.h"

#include "core/memory/virtual.h"

static bool is_whole(uint64_t bytes)
{
    return bytes % HD_VIRTUAL_GRANULE == 0;
}

static CUresult check_properties(const CUmemAllocationProp *properties)
{
    HD_REQUIRE(properties && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED);
    HD_TRY(hd_location_check(&properties->location));
    /* PyTorch asks for this only to learn whether there is a fabric, so it is not logged. */
    if (properties->requestedHandleTypes == CU_MEM_HANDLE_TYPE_FABRIC)
        return CUDA_ERROR_NOT_SUPPORTED;
    if (properties->requestedHandleTypes & ~CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
        return hd_unsupported("sharing memory by any handle but a file descriptor");
    return properties->allocFlags.usage
               ? hd_unsupported("memory for sparse arrays or decompression")
               : CUDA_SUCCESS;
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags option)
{
    HD_ENTER();
    HD_REQUIRE(granularity && (unsigned int)option <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
    HD_TRY(check_properties(properties));
    *granularity = HD_VIRTUAL_GRANULE;
    return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags)
{
    HD_ENTER();
    HD_REQUIRE(address && size && size % HD_PAGE_BYTES == 0 && hint % HD_PAGE_BYTES == 0 &&
               !flags && (!alignment || hd_is_power_of_two(alignment)));
    uint8_t *reserved;
    HD_TRY(hd_virtual_reserve(size, alignment, hd_pointer(hint), &reserved));
    *address = hd_address(reserved);
    return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size)
{
    HD_ENTER();
    return hd_virtual_unreserve(hd_pointer(address), size);
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                     const CUmemAllocationProp *properties, unsigned long long flags)
{
    HD_ENTER();
    HD_REQUIRE(handle && size && is_whole(size) && !flags);
    HD_TRY(check_properties(properties));
    /* Compression is a request that may be declined; reading the properties back tells. */
    CUmemAllocationProp granted = *properties;
    granted.allocFlags.compressionType = CU_MEM_ALLOCATION_COMP_NONE;
    hd_physical *physical;
    HD_TRY(hd_physical_create(size, &granted, &physical));
    *handle = physical->object.handle;
    return CUDA_SUCCESS;
}

#define ENTER_PHYSICAL(name, handle)              \
    HD_ENTER();                                   \
    hd_physical *name = hd_physical_find(handle); \
    HD_REQUIRE(name)

CUresult cuMemRelease(CUmemGenericAllocationHandle handle)
{
    ENTER_PHYSICAL(physical, handle);
    hd_physical_release(physical);
    return CUDA_SUCCESS;
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *properties,
                                                CUmemGenericAllocationHandle handle)
{
    ENTER_PHYSICAL(physical, handle);
    HD_REQUIRE(properties);
    *properties = physical->properties;
    return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags)
{
    ENTER_PHYSICAL(physical, handle);
    HD_REQUIRE(size && is_whole(size) && is_whole(address) && !offset && !flags);
    return hd_virtual_map(hd_pointer(address), size, physical);
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size)
{
    HD_ENTER();
    return hd_virtual_unmap(hd_pointer(address), size);
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *descriptor,
                        size_t count)
{
    HD_ENTER();
    HD_REQUIRE(descriptor && count);
    return hd_virtual_set_access(hd_pointer(address), size, descriptor, count);
}

static const hd_allocation *find_mapping(const void *address)
{
    const hd_allocation *allocation = hd_memory_find(address);
    return allocation && allocation->kind == HEDDLE_MEMORY_MAPPED ? allocation : NULL;
}

CUresult cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location,
                        CUdeviceptr address)
{
    HD_ENTER();
    const hd_allocation *mapping = find_mapping(hd_pointer(address));
    HD_REQUIRE(flags && mapping);
    HD_TRY(hd_location_check(location));
    *flags = *hd_rights_at(hd_mapping_rights(mapping), location);
    return CUDA_SUCCESS;
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *address)
{
    HD_ENTER();
    const hd_allocation *mapping = find_mapping(address);
    HD_REQUIRE(handle && mapping);
    hd_physical *physical = hd_mapping_physical(mapping);
    physical->retains++;
    *handle = physical->object.handle;
    return CUDA_SUCCESS;
}

CUresult cuMemExportToShareableHandle(void *shareable_handle, CUmemGenericAllocationHandle handle,
                                      CUmemAllocationHandleType handle_type,
                                      unsigned long long flags)
{
    ENTER_PHYSICAL(physical, handle);
    HD_REQUIRE(shareable_handle && !flags &&
               handle_type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
    return hd_physical_export(physical, shareable_handle);
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *handle, void *os_handle,
                                        CUmemAllocationHandleType sh_handle_type)
{
    HD_ENTER();
    HD_REQUIRE(handle && sh_handle_type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
    hd_physical *physical;
    HD_TRY(hd_physical_import((int)(intptr_t)os_handle, &physical));
    *handle = physical->object.handle;
    return CUDA_SUCCESS;
}
