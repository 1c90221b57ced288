#include "core/program/variable.h"

#include "core/base/lock.h"

#include <string.h>
#include <sys/mman.h>

void hd_variable_initialize(hd_allocation *storage, const hd_ptx_variable *variable)
{
    hd_assert_unlocked();
    const hd_heap_block *block = &storage->block;
    /* A large array must not cost memory until it is used. */
    if (!block->segment || block->range ||
        madvise(block->segment->extent->start, block->segment->extent->size, MADV_DONTNEED) != 0)
        memset(storage->address, 0, variable->size);
    if (variable->initial_size)
        memcpy(storage->address, variable->initial, HD_MIN(variable->initial_size, variable->size));
}

CUresult hd_variable_place(hd_context *context, const hd_ptx_variable *variable, void *address,
                           hd_allocation **placed)
{
    hd_assert_locked();
    bool managed = variable->storage == HD_PTX_MANAGED;
    size_t slack =
        !address && variable->alignment > HD_ALLOCATION_ALIGNMENT ? variable->alignment : 0;
    hd_allocation shape = {.address = address,
                           .size = HD_MAX(variable->size, 1) + slack,
                           .kind = managed ? HEDDLE_MEMORY_MANAGED_VARIABLE
                                   : variable->storage == HD_PTX_CONSTANT ? HEDDLE_MEMORY_CONSTANT
                                                                          : HEDDLE_MEMORY_GLOBAL,
                           .device = context ? context->device : hd_device_at(0),
                           .flags = managed ? CU_MEM_ATTACH_GLOBAL : 0,
                           .name = variable->name,
                           .grant = &hd_borrowed_grant};
    if (variable->size > shape.device->memory_bytes || slack > shape.device->memory_bytes)
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (address && hd_memory_find_overlap(address, shape.size))
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    if (!address)
        shape.heap = !context  ? hd_memory_shared_heap()
                     : managed ? &context->memory->managed
                               : &context->memory->device;
    HD_TRY(hd_memory_create(context, &shape, placed));
    hd_allocation *storage = *placed;
    if (slack) {
        storage->address = hd_pointer(hd_round_up(hd_address(storage->address), slack));
        storage->size -= slack;
    }
    hd_object_retain(&storage->object);
    hd_memory_list(storage);
    return CUDA_SUCCESS;
}
