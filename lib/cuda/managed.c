/* Advice, prefetching and attachment for managed memory. */
#include "cuda/entry.h"

#include "core/base/backend.h"
#include "core/memory/advice.h"
#include "core/memory/virtual.h"
#include "core/queue/chore.h"
#include "util/alloc.h"
#include "util/mappings.h"

typedef struct prefetch {
    hd_object object;
    CUdeviceptr address;
    size_t size;
    uint64_t target; /* as in HEDDLE_EVENT_PREFETCH */
} prefetch;

static CUresult find_managed(CUdeviceptr address, size_t size, hd_allocation **allocation)
{
    HD_TRY(hd_memory_find_range(hd_pointer(address), size, allocation));
    return size && hd_memory_is_managed(*allocation) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static bool some_device_is_pageable(void)
{
    for (uint32_t i = 0; i < hd_device_count(); i++)
        if (hd_device_at((CUdevice)i)->pageable)
            return true;
    return false;
}

/* Where kernels may use any host memory, that may be advised and prefetched too. Nothing is
 * remembered about it, and `allocation` is then null. */
static CUresult find_movable(CUdeviceptr address, size_t size, hd_allocation **allocation)
{
    const void *start = hd_pointer(address);
    if (!size || !some_device_is_pageable() || hd_is_claimed(start) || hd_memory_find(start))
        return find_managed(address, size, allocation);
    *allocation = NULL;
    return hd_page_rights_of(start, size) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* A device that cannot reach the host's own memory cannot be named in advice about it. */
static CUresult check_place(const hd_allocation *allocation, const CUmemLocation *location)
{
    HD_TRY(hd_location_check(location));
    return allocation || location->type != CU_MEM_LOCATION_TYPE_DEVICE ||
                   hd_location_device(location)->pageable
               ? CUDA_SUCCESS
               : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemAdvise(CUdeviceptr address, size_t count, CUmem_advise advice, CUmemLocation location)
{
    HD_ENTER();
    hd_allocation *allocation;
    HD_TRY(find_movable(address, count, &allocation));
    HD_REQUIRE(advice >= CU_MEM_ADVISE_SET_READ_MOSTLY &&
               advice <= CU_MEM_ADVISE_UNSET_ACCESSED_BY);
    bool about_access = advice >= CU_MEM_ADVISE_SET_ACCESSED_BY;
    if (about_access || advice == CU_MEM_ADVISE_SET_PREFERRED_LOCATION)
        HD_TRY(check_place(allocation, &location));
    HD_REQUIRE(!about_access || location.type <= CU_MEM_LOCATION_TYPE_HOST);
    return allocation ? hd_advice_give(allocation, hd_pointer(address), count, advice, location)
                      : CUDA_SUCCESS;
}

static void destroy_prefetch(hd_object *object)
{
    free(object);
}

static void report_prefetch(hd_command *command, hd_object *object)
{
    const prefetch *range = (const prefetch *)object;
    HD_REPORT(command->context, .kind = HEDDLE_EVENT_PREFETCH,
              .stream = hd_command_stream_id(command), .command = command->id,
              .address = range->address, .bytes = range->size, .other = range->target);
}

/* No bytes move, so only an observer needs to know where in the stream it happens. */
static CUresult queue_prefetch(hd_stream *stream, CUdeviceptr address, size_t size,
                               CUmemLocation location)
{
    static const hd_object_type prefetch_type = {.destroy = destroy_prefetch};
    if (!hd_observed() || stream->capture)
        return hd_stream_submit_nothing(stream);
    prefetch *range = hd_malloc(sizeof *range);
    HD_REQUIRE_OR(range, CUDA_ERROR_OUT_OF_MEMORY);
    *range = (prefetch){.address = address, .size = size};
    hd_object_init(&range->object, &prefetch_type, NULL);
    range->target =
        location.type == CU_MEM_LOCATION_TYPE_DEVICE ? (uint64_t)location.id : UINT64_MAX;
    CUresult status = hd_stream_submit(stream, HD_CHORE(report_prefetch, &range->object));
    hd_object_release(&range->object);
    return status;
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t count, CUmemLocation location,
                            unsigned int flags, CUstream stream)
{
    HD_ENTER_STREAM(found, stream);
    HD_TRY(hd_stream_check(found));
    HD_REQUIRE(!flags);
    hd_allocation *allocation;
    HD_TRY(find_movable(address, count, &allocation));
    HD_TRY(check_place(allocation, &location));
    if (!allocation)
        return CUDA_SUCCESS;
    HD_TRY(hd_advice_give(allocation, hd_pointer(address), count, HD_ADVISE_PREFETCHED, location));
    return queue_prefetch(found, address, count, location);
}

static CUresult check_batch(const CUdeviceptr *addresses, const size_t *sizes, size_t count,
                            unsigned long long flags, CUstream stream)
{
    HD_ENTER_STREAM(found, stream);
    HD_TRY(hd_stream_check(found));
    HD_REQUIRE(addresses && sizes && count && !flags && !found->legacy);
    hd_allocation *allocation;
    for (size_t i = 0; i < count; i++)
        HD_TRY(find_movable(addresses[i], sizes[i], &allocation));
    return CUDA_SUCCESS;
}

/* Discarding leaves contents undefined, and keeping them is one way of doing that. */
CUresult cuMemDiscardBatchAsync(CUdeviceptr *addresses, size_t *sizes, size_t count,
                                unsigned long long flags, CUstream stream)
{
    HD_ENTER_STREAM(found, stream);
    HD_TRY(check_batch(addresses, sizes, count, flags, stream));
    return hd_stream_submit_nothing(found);
}

CUresult cuMemPrefetchBatchAsync(CUdeviceptr *addresses, size_t *sizes, size_t count,
                                 CUmemLocation *prefetch_locs, size_t *first_indices,
                                 size_t prefetch_loc_count, unsigned long long flags,
                                 CUstream stream)
{
    HD_ENTER();
    HD_TRY(check_batch(addresses, sizes, count, flags, stream));
    HD_REQUIRE(prefetch_locs && hd_divides_batch(first_indices, prefetch_loc_count, count));
    for (size_t run = 0; run < prefetch_loc_count; run++)
        HD_TRY(hd_location_check(&prefetch_locs[run]));
    for (size_t i = 0, run = 0; i < count; i++) {
        run += run + 1 < prefetch_loc_count && first_indices[run + 1] == i;
        HD_TRY(cuMemPrefetchAsync(addresses[i], sizes[i], prefetch_locs[run], 0, stream));
    }
    return CUDA_SUCCESS;
}

CUresult cuMemDiscardAndPrefetchBatchAsync(CUdeviceptr *addresses, size_t *sizes, size_t count,
                                           CUmemLocation *prefetch_locs, size_t *first_indices,
                                           size_t prefetch_loc_count, unsigned long long flags,
                                           CUstream stream)
{
    return cuMemPrefetchBatchAsync(addresses, sizes, count, prefetch_locs, first_indices,
                                   prefetch_loc_count, flags, stream);
}

/* Host and devices may always use managed memory at once, so attachment restricts nothing. */
CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t length,
                                unsigned int flags)
{
    HD_ENTER_STREAM(found, stream);
    HD_TRY(hd_stream_check(found));
    hd_allocation *allocation;
    HD_TRY(find_movable(address, HD_MAX(length, 1), &allocation));
    HD_REQUIRE(allocation ? allocation->address == hd_pointer(address) &&
                                (!length || length == allocation->size)
                          : length && found->object.context->device->pageable);
    HD_REQUIRE(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST ||
               (flags == CU_MEM_ATTACH_SINGLE && !found->legacy));
    return found->capture ? hd_capture_refuse_stream(found) : hd_stream_submit_nothing(found);
}

static int32_t as_device(CUmemLocation location)
{
    return location.type == CU_MEM_LOCATION_TYPE_INVALID  ? CU_DEVICE_INVALID
           : location.type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id
                                                          : CU_DEVICE_CPU;
}

static void list_accessors(const hd_page_advice *advice, int32_t *list, size_t room)
{
    size_t count = 0;
    for (int32_t device = 0; device < HD_MAX_DEVICES && count < room; device++)
        if (advice->accessed_by >> device & 1)
            list[count++] = device;
    if (advice->accessed_by_host && count < room)
        list[count++] = CU_DEVICE_CPU;
    while (count < room)
        list[count++] = CU_DEVICE_INVALID;
}

CUresult cuMemRangeGetAttribute(void *data, size_t data_size, CUmem_range_attribute attribute,
                                CUdeviceptr address, size_t count)
{
    HD_ENTER();
    int32_t *value = data;
    hd_allocation *allocation;
    HD_TRY(find_managed(address, count, &allocation));
    HD_REQUIRE(data && data_size && data_size % sizeof *value == 0 &&
               (data_size == sizeof *value || attribute == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY));
    hd_page_advice advice = hd_advice_common(allocation, hd_pointer(address), count);
    switch (attribute) {
    case CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY: *value = advice.read_mostly; break;
    case CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY:
        list_accessors(&advice, value, data_size / sizeof *value);
        break;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION: *value = as_device(advice.preferred); break;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE:
        *value = (int32_t)advice.preferred.type;
        break;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID: *value = advice.preferred.id; break;
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION:
        *value = as_device(advice.prefetched_to);
        break;
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE:
        *value = (int32_t)advice.prefetched_to.type;
        break;
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID: *value = advice.prefetched_to.id; break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUresult cuMemRangeGetAttributes(void **data, size_t *data_sizes, CUmem_range_attribute *attributes,
                                 size_t attribute_count, CUdeviceptr address, size_t count)
{
    HD_ENTER();
    HD_REQUIRE(data && data_sizes && attributes && attribute_count);
    for (size_t i = 0; i < attribute_count; i++)
        HD_TRY(cuMemRangeGetAttribute(data[i], data_sizes[i], attributes[i], address, count));
    return CUDA_SUCCESS;
}
