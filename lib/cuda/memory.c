/* Allocating, registering, sharing and freeing memory. */
#include "cuda/entry.h"

#include "core/graph/memory.h"
#include "core/memory/pool.h"
#include "core/memory/share.h"
#include "util/mappings.h"

static CUresult allocate(heddle_memory_kind kind, size_t size, unsigned int flags,
                         CUdeviceptr *address)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(address && (size || kind == HEDDLE_MEMORY_PINNED));
    HD_TRY(hd_capture_check_unsafe_call());
    hd_allocation *allocation = NULL;
    if (size) {
        HD_TRY(hd_memory_allocate(context, kind, size, &allocation));
        allocation->flags = flags;
        allocation->sync_memops = context->flags & CU_CTX_SYNC_MEMOPS;
    }
    *address = allocation ? hd_address(allocation->address) : 0;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    return allocate(HEDDLE_MEMORY_DEVICE, size, 0, address);
}

CUresult cuMemAllocPitch(CUdeviceptr *address, size_t *pitch, size_t row_bytes, size_t height,
                         unsigned int element_size)
{
    HD_REQUIRE(pitch && row_bytes <= INT32_MAX &&
               (element_size == 4 || element_size == 8 || element_size == 16));
    size_t padded = hd_round_up(row_bytes, HD_ALLOCATION_ALIGNMENT), size;
    HD_REQUIRE_OR(!__builtin_mul_overflow(padded, height, &size), CUDA_ERROR_OUT_OF_MEMORY);
    HD_TRY(cuMemAlloc(address, size));
    *pitch = padded;
    return CUDA_SUCCESS;
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned int flags)
{
    HD_REQUIRE(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST);
    return allocate(HEDDLE_MEMORY_MANAGED, size, flags, address);
}

CUresult cuMemHostAlloc(void **memory, size_t size, unsigned int flags)
{
    HD_REQUIRE(memory && flags <= (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP |
                                   CU_MEMHOSTALLOC_WRITECOMBINED));
    CUdeviceptr address;
    HD_TRY(allocate(HEDDLE_MEMORY_PINNED, size, flags | CU_MEMHOSTALLOC_DEVICEMAP, &address));
    *memory = hd_pointer(address);
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost(void **memory, size_t size)
{
    return cuMemHostAlloc(memory, size, 0);
}

/* Kernels do not say which memory they use, so this waits for every context that could. */
static CUresult wait_for_users(const hd_allocation *allocation)
{
    hd_context *owner = allocation->object.context;
    if (!owner) /* stream-ordered memory, where that is the program's duty */
        return CUDA_SUCCESS;
    bool is_private = allocation->kind == HEDDLE_MEMORY_DEVICE;
    HD_FOR_LIST (link, hd_contexts())
        is_private &= !hd_context_has_peer(HD_CONTAINER(link, hd_context, link), owner);
    if (is_private)
        hd_context_wait(owner);
    else
        hd_context_wait_all();
    return hd_context_synchronized(owner);
}

/* After a fault the memory is freed all the same, and the fault is reported. */
static CUresult free_when_unused(hd_allocation *allocation,
                                 void (*release)(hd_allocation *allocation))
{
    HD_TRY(hd_capture_check_unsafe_call());
    hd_object_retain(&allocation->object);
    CUresult status = wait_for_users(allocation);
    if (allocation->object.handle)
        release(allocation);
    else if (!status) /* another thread got there first */
        status = CUDA_ERROR_INVALID_VALUE;
    hd_object_release(&allocation->object);
    return status;
}

/* What to return for an address that names nothing. */
static CUresult refuse_address(CUdeviceptr address)
{
    HD_ENTER_CONTEXT(context);
    return address ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address)
{
    HD_ENTER();
    hd_allocation *allocation = hd_memory_find_freeable(address);
    hd_graph_memory *from_graph = allocation ? hd_graph_memory_of(allocation) : NULL;
    if (from_graph) {
        HD_TRY(hd_capture_check_unsafe_call());
        return hd_graph_memory_free(from_graph, NULL);
    }
    return allocation ? free_when_unused(allocation, hd_memory_free) : refuse_address(address);
}

static hd_allocation *find_exactly(const void *address, heddle_memory_kind kind)
{
    hd_allocation *allocation = hd_memory_find(address);
    return allocation && allocation->address == address && allocation->kind == kind &&
                   !allocation->freeing
               ? allocation
               : NULL;
}

CUresult cuMemFreeHost(void *memory)
{
    HD_ENTER();
    hd_allocation *allocation = find_exactly(memory, HEDDLE_MEMORY_PINNED);
    return allocation ? free_when_unused(allocation, hd_memory_free)
                      : refuse_address(hd_address(memory));
}

CUresult cuMemHostRegister(void *memory, size_t size, unsigned int flags)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(memory && size && flags < 2 * CU_MEMHOSTREGISTER_READ_ONLY);
    HD_TRY(hd_capture_check_unsafe_call());
    hd_allocation *allocation = hd_memory_find_overlap(memory, size);
    if (allocation)
        return allocation->kind == HEDDLE_MEMORY_REGISTERED
                   ? CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
                   : CUDA_ERROR_INVALID_VALUE;
    HD_REQUIRE(!hd_is_claimed(memory) && !hd_is_claimed((char *)memory + size - 1));
    bool read_only = flags & CU_MEMHOSTREGISTER_READ_ONLY;
    hd_page_rights rights = hd_page_rights_of(memory, size);
    /* A device that walks the host's page tables needs no flag to see that pages are read-only. */
    read_only |= context->device->pageable && rights == HD_PAGES_READ_ONLY;
    HD_REQUIRE(rights >= (read_only ? HD_PAGES_READ_ONLY : HD_PAGES_WRITABLE));
    hd_allocation shape = {.address = memory,
                           .size = size,
                           .kind = HEDDLE_MEMORY_REGISTERED,
                           .device = context->device,
                           .flags =
                               (flags & CU_MEMHOSTREGISTER_PORTABLE) | CU_MEMHOSTREGISTER_DEVICEMAP,
                           .read_only = read_only,
                           .grant = read_only ? &hd_borrowed_read_only_grant : &hd_borrowed_grant};
    HD_TRY(hd_memory_create(context, &shape, &allocation));
    hd_memory_list(allocation);
    return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *memory)
{
    HD_ENTER();
    HD_REQUIRE(memory);
    hd_allocation *allocation = find_exactly(memory, HEDDLE_MEMORY_REGISTERED);
    if (!allocation)
        return hd_memory_find(memory) ? CUDA_ERROR_INVALID_VALUE
                                      : CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
    return free_when_unused(allocation, hd_memory_free);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *device_address, void *memory, unsigned int flags)
{
    HD_ENTER_CONTEXT(context);
    const hd_allocation *allocation = hd_memory_find(memory);
    HD_REQUIRE(device_address && !flags && allocation &&
               (hd_memory_is_host(allocation) || hd_memory_is_managed(allocation)));
    *device_address = hd_address(memory);
    return CUDA_SUCCESS;
}

CUresult cuMemHostGetFlags(unsigned int *flags, void *memory)
{
    HD_ENTER_CONTEXT(context);
    const hd_allocation *allocation = hd_memory_find(memory);
    HD_REQUIRE(flags && allocation && hd_memory_is_host(allocation));
    *flags = allocation->flags;
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    HD_ENTER_CONTEXT(context);
    if (free)
        *free = context->device->memory_bytes - context->device->memory_used;
    if (total)
        *total = context->device->memory_bytes;
    return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr *base, size_t *size, CUdeviceptr address)
{
    HD_ENTER_CONTEXT(context);
    const hd_allocation *allocation = hd_memory_find(hd_pointer(address));
    HD_REQUIRE_OR(allocation, CUDA_ERROR_NOT_FOUND);
    if (base)
        *base = hd_address(allocation->address);
    if (size)
        *size = allocation->size;
    return CUDA_SUCCESS;
}

CUresult cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr address)
{
    HD_ENTER_CONTEXT(context);
    hd_allocation *allocation = hd_memory_find(hd_pointer(address));
    HD_REQUIRE(handle && allocation && allocation->kind == HEDDLE_MEMORY_DEVICE);
    return hd_memory_export(allocation, handle->reserved);
}

CUresult cuIpcOpenMemHandle(CUdeviceptr *device_address, CUipcMemHandle handle, unsigned int flags)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(device_address && flags <= CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    hd_allocation *allocation;
    HD_TRY(hd_memory_import(context, NULL, handle.reserved, &allocation));
    *device_address = hd_address(allocation->address);
    return CUDA_SUCCESS;
}

CUresult cuIpcCloseMemHandle(CUdeviceptr address)
{
    HD_ENTER();
    hd_allocation *allocation = find_exactly(hd_pointer(address), HEDDLE_MEMORY_IMPORTED);
    HD_REQUIRE(allocation);
    return free_when_unused(allocation, hd_memory_close_import);
}
