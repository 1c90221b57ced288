/* Checking copies and fills. */
#include "core/work/transfer.h"

#include "core/memory/array.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* The bytes from a box's first to its last; false on overflow. */
static bool span_of(size_t row_bytes, size_t rows, size_t slices, const hd_copy_side *side,
                    size_t *span)
{
    size_t down, across;
    return !__builtin_mul_overflow(rows - 1, side->pitch, &down) &&
           !__builtin_mul_overflow(slices - 1, side->slice_pitch, &across) &&
           !__builtin_add_overflow(down, across, span) &&
           !__builtin_add_overflow(*span, row_bytes, span) &&
           *span <= UINTPTR_MAX - (uintptr_t)side->address;
}

/* Catches null, wild and freed pointers for the price of a system call, which the last few answers
 * save for the usual loop that reuses its buffers. */
static bool is_mapped(const uint8_t *address)
{
    static uintptr_t recent[8];
    uintptr_t page = (uintptr_t)address & -HD_PAGE_BYTES;
    uintptr_t *entry = &recent[page / HD_PAGE_BYTES % HD_COUNT(recent)];
    unsigned char resident;
    if (!page || (*entry != page && mincore((void *)page, 1, &resident) != 0 && errno == ENOMEM))
        return false;
    *entry = page;
    return true;
}

static CUresult check_side(const hd_copy *copy, hd_copy_side *side, CUmemorytype type)
{
    size_t span;
    if (!span_of(copy->row_bytes, copy->rows, copy->slices, side, &span))
        return CUDA_ERROR_INVALID_VALUE;
    hd_allocation *found;
    if (hd_memory_find_range(side->address, span, &found) == CUDA_SUCCESS) {
        side->allocation = found;
        return side == &copy->to && !hd_memory_is_writable(found, side->address, span)
                   ? CUDA_ERROR_INVALID_VALUE
                   : CUDA_SUCCESS;
    }
    /* The program's own memory may well go on past the part that it registered. */
    bool pageable = type != CU_MEMORYTYPE_DEVICE && (found ? found->kind == HEDDLE_MEMORY_REGISTERED
                                                           : !hd_is_claimed(side->address));
    return pageable && is_mapped(side->address) && is_mapped(side->address + span - 1)
               ? CUDA_SUCCESS
               : CUDA_ERROR_INVALID_VALUE;
}

CUresult hd_copy_from_linear(hd_copy *copy, void *to, CUmemorytype to_type, const void *from,
                             CUmemorytype from_type, size_t size)
{
    *copy = (hd_copy){{.type = &hd_copy_type},
                      {to, size, size, NULL},
                      {(uint8_t *)from, size, size, NULL},
                      size,
                      1,
                      1};
    if (!size)
        return CUDA_SUCCESS;
    HD_TRY(check_side(copy, &copy->to, to_type));
    return check_side(copy, &copy->from, from_type);
}

/* One side of a CUDA_MEMCPY3D. */
typedef struct operand {
    CUmemorytype type;
    const void *host;
    CUdeviceptr device;
    CUarray array;
    size_t x, y, z, level, pitch, height;
} operand;

static bool fits(size_t offset, size_t count, size_t limit)
{
    return offset <= limit && count <= limit - offset;
}

static CUresult place_in_array(const hd_copy *copy, const operand *given, hd_copy_side *side)
{
    hd_array_memory array;
    HD_TRY(hd_array_layout(given->array, &array));
    if (given->level || given->x % array.element_bytes || copy->row_bytes % array.element_bytes ||
        !fits(given->x, copy->row_bytes, array.row_bytes) ||
        !fits(given->y, copy->rows, array.rows) || !fits(given->z, copy->slices, array.slices))
        return CUDA_ERROR_INVALID_VALUE;
    *side = (hd_copy_side){.pitch = array.row_bytes,
                           .slice_pitch = array.row_bytes * array.rows,
                           .allocation = array.allocation};
    side->address = array.base + given->z * side->slice_pitch + given->y * side->pitch + given->x;
    return CUDA_SUCCESS;
}

static CUresult place(const hd_copy *copy, const operand *given, hd_copy_side *side)
{
    if (given->type == CU_MEMORYTYPE_ARRAY)
        return place_in_array(copy, given, side);
    if (given->type != CU_MEMORYTYPE_HOST && given->type != CU_MEMORYTYPE_DEVICE &&
        given->type != CU_MEMORYTYPE_UNIFIED)
        return CUDA_ERROR_INVALID_VALUE;
    /* A pitch or height of 0 means that rows or slices are packed. */
    size_t height = given->height ? given->height : copy->rows, offset;
    side->pitch = given->pitch ? given->pitch : copy->row_bytes;
    side->address =
        given->type == CU_MEMORYTYPE_HOST ? (uint8_t *)given->host : hd_pointer(given->device);
    bool one_row = copy->rows == 1 && copy->slices == 1;
    if (!side->address || (!one_row && !fits(given->x, copy->row_bytes, side->pitch)) ||
        (copy->slices > 1 && !fits(given->y, copy->rows, height)) ||
        __builtin_mul_overflow(side->pitch, height, &side->slice_pitch) ||
        !span_of(given->x, given->y + 1, given->z + 1, side, &offset))
        return CUDA_ERROR_INVALID_VALUE;
    side->address += offset;
    return check_side(copy, side, given->type);
}

CUresult hd_copy_from_3d(hd_copy *copy, const CUDA_MEMCPY3D *description)
{
    const CUDA_MEMCPY3D *d = description;
    operand to = {d->dstMemoryType, d->dstHost, d->dstDevice, d->dstArray, d->dstXInBytes,
                  d->dstY,          d->dstZ,    d->dstLOD,    d->dstPitch, d->dstHeight};
    operand from = {d->srcMemoryType, d->srcHost, d->srcDevice, d->srcArray, d->srcXInBytes,
                    d->srcY,          d->srcZ,    d->srcLOD,    d->srcPitch, d->srcHeight};
    *copy = (hd_copy){.work.type = &hd_copy_type,
                      .row_bytes = d->WidthInBytes,
                      .rows = d->Height,
                      .slices = d->Depth};
    if (hd_copy_is_empty(copy))
        return CUDA_SUCCESS;
    HD_TRY(place(copy, &to, &copy->to));
    return place(copy, &from, &copy->from);
}

CUresult hd_fill_check(hd_fill *fill)
{
    size_t element = fill->element_bytes, row_bytes, span;
    hd_copy_side side = {.address = fill->address, .pitch = fill->pitch};
    fill->work.type = &hd_fill_type;
    fill->allocation = NULL;
    if (element != 1 && element != 2 && element != 4)
        return CUDA_ERROR_INVALID_VALUE;
    if (!fill->width || !fill->rows)
        return CUDA_SUCCESS;
    if ((uintptr_t)fill->address % element ||
        __builtin_mul_overflow(fill->width, element, &row_bytes) ||
        (fill->rows > 1 && (fill->pitch < row_bytes || fill->pitch % element)) ||
        !span_of(row_bytes, fill->rows, 1, &side, &span))
        return CUDA_ERROR_INVALID_VALUE;
    HD_TRY(hd_memory_find_range(fill->address, span, &fill->allocation));
    return hd_memory_is_writable(fill->allocation, fill->address, span) ? CUDA_SUCCESS
                                                                        : CUDA_ERROR_INVALID_VALUE;
}
