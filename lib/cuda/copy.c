/* Copies: linear, pitched, to and from arrays, between peers, and in batches. */
#include "cuda/entry.h"

#include "core/memory/array.h"
#include "core/work/transfer.h"

typedef enum timing { WAIT, QUEUE } timing;

static CUresult copy_linear(void *to, CUmemorytype to_type, const void *from,
                            CUmemorytype from_type, size_t size, CUstream handle, timing when)
{
    HD_ENTER_STREAM(stream, handle);
    HD_TRY(hd_context_error(stream->object.context));
    hd_copy copy;
    HD_TRY(hd_copy_from_linear(&copy, to, to_type, from, from_type, size));
    return hd_stream_copy(stream, &copy, &(hd_copy_call){.asynchronous = when == QUEUE});
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size)
{
    return copy_linear(hd_pointer(to), CU_MEMORYTYPE_UNIFIED, hd_pointer(from),
                       CU_MEMORYTYPE_UNIFIED, size, NULL, WAIT);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    return copy_linear(hd_pointer(to), CU_MEMORYTYPE_UNIFIED, hd_pointer(from),
                       CU_MEMORYTYPE_UNIFIED, size, stream, QUEUE);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size)
{
    return copy_linear(hd_pointer(to), CU_MEMORYTYPE_DEVICE, from, CU_MEMORYTYPE_HOST, size, NULL,
                       WAIT);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    return copy_linear(hd_pointer(to), CU_MEMORYTYPE_DEVICE, from, CU_MEMORYTYPE_HOST, size, stream,
                       QUEUE);
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size)
{
    return copy_linear(to, CU_MEMORYTYPE_HOST, hd_pointer(from), CU_MEMORYTYPE_DEVICE, size, NULL,
                       WAIT);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    return copy_linear(to, CU_MEMORYTYPE_HOST, hd_pointer(from), CU_MEMORYTYPE_DEVICE, size, stream,
                       QUEUE);
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t size)
{
    return copy_linear(hd_pointer(to), CU_MEMORYTYPE_DEVICE, hd_pointer(from), CU_MEMORYTYPE_DEVICE,
                       size, NULL, WAIT);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    return copy_linear(hd_pointer(to), CU_MEMORYTYPE_DEVICE, hd_pointer(from), CU_MEMORYTYPE_DEVICE,
                       size, stream, QUEUE);
}

static CUresult copy_box_for(const hd_copy_call *call, const CUDA_MEMCPY3D *description,
                             CUstream handle)
{
    HD_ENTER_STREAM(stream, handle);
    HD_TRY(hd_context_error(stream->object.context));
    HD_REQUIRE(description);
    hd_copy copy;
    HD_TRY(hd_copy_from_3d(&copy, description));
    return hd_stream_copy(stream, &copy, call);
}

static CUresult copy_box(const CUDA_MEMCPY3D *description, CUstream stream, timing when)
{
    return copy_box_for(&(hd_copy_call){.asynchronous = when == QUEUE}, description, stream);
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D *copy)
{
    return copy_box(copy, NULL, WAIT);
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *copy, CUstream stream)
{
    return copy_box(copy, stream, QUEUE);
}

/* The fields that the 2D and peer descriptions have in common with the 3D one. */
#define PLANE_FIELDS(copy)                                                                      \
    .srcXInBytes = (copy)->srcXInBytes, .srcY = (copy)->srcY,                                   \
    .srcMemoryType = (copy)->srcMemoryType, .srcHost = (copy)->srcHost,                         \
    .srcDevice = (copy)->srcDevice, .srcArray = (copy)->srcArray, .srcPitch = (copy)->srcPitch, \
    .dstXInBytes = (copy)->dstXInBytes, .dstY = (copy)->dstY,                                   \
    .dstMemoryType = (copy)->dstMemoryType, .dstHost = (copy)->dstHost,                         \
    .dstDevice = (copy)->dstDevice, .dstArray = (copy)->dstArray, .dstPitch = (copy)->dstPitch, \
    .WidthInBytes = (copy)->WidthInBytes, .Height = (copy)->Height

static CUresult copy_plane(const CUDA_MEMCPY2D *copy, CUstream stream, timing when)
{
    return copy_box(copy ? &(CUDA_MEMCPY3D){PLANE_FIELDS(copy), .Depth = 1} : NULL, stream, when);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D *copy)
{
    return copy_plane(copy, NULL, WAIT);
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream)
{
    return copy_plane(copy, stream, QUEUE);
}

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *copy)
{
    return copy_plane(copy, NULL, WAIT);
}

static CUresult copy_between(const CUDA_MEMCPY3D *description, CUcontext to, CUcontext from,
                             CUstream stream, timing when)
{
    HD_ENTER();
    hd_copy_call call = {.asynchronous = when == QUEUE, .between_peers = true};
    HD_TRY(hd_context_find_or_current(to, &call.to_context));
    HD_TRY(hd_context_find_or_current(from, &call.from_context));
    return copy_box_for(&call, description, stream);
}

static CUDA_MEMCPY3D describe_row(CUdeviceptr to, CUdeviceptr from, size_t size, CUmemorytype type)
{
    return (CUDA_MEMCPY3D){.srcMemoryType = type,
                           .srcDevice = from,
                           .dstMemoryType = type,
                           .dstDevice = to,
                           .WidthInBytes = size,
                           .Height = 1,
                           .Depth = 1};
}

static CUresult copy_peer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                          CUcontext from_context, size_t size, CUstream stream, timing when)
{
    CUDA_MEMCPY3D row = describe_row(to, from, size, CU_MEMORYTYPE_DEVICE);
    return copy_between(&row, to_context, from_context, stream, when);
}

static CUresult copy_peer_box(const CUDA_MEMCPY3D_PEER *copy, CUstream stream, timing when)
{
    HD_REQUIRE(copy);
    CUDA_MEMCPY3D box = {PLANE_FIELDS(copy),           .srcZ = copy->srcZ,  .srcLOD = copy->srcLOD,
                         .srcHeight = copy->srcHeight, .dstZ = copy->dstZ,  .dstLOD = copy->dstLOD,
                         .dstHeight = copy->dstHeight, .Depth = copy->Depth};
    return copy_between(&box, copy->dstContext, copy->srcContext, stream, when);
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                      CUcontext from_context, size_t size)
{
    return copy_peer(to, to_context, from, from_context, size, NULL, WAIT);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t size, CUstream stream)
{
    return copy_peer(to, to_context, from, from_context, size, stream, QUEUE);
}

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER *copy)
{
    return copy_peer_box(copy, NULL, WAIT);
}

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *copy, CUstream stream)
{
    return copy_peer_box(copy, stream, QUEUE);
}

/* A run of bytes in a 1D array. */
static CUresult copy_row(CUDA_MEMCPY3D row, size_t size, CUstream stream, timing when)
{
    row.WidthInBytes = size;
    row.Height = row.Depth = 1;
    return copy_box(&row, stream, when);
}

#define FROM_ARRAY \
    .srcMemoryType = CU_MEMORYTYPE_ARRAY, .srcArray = from_array, .srcXInBytes = from_offset
#define TO_ARRAY \
    .dstMemoryType = CU_MEMORYTYPE_ARRAY, .dstArray = to_array, .dstXInBytes = to_offset

CUresult cuMemcpyHtoA(CUarray to_array, size_t to_offset, const void *from, size_t size)
{
    return copy_row((CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_HOST, .srcHost = from, TO_ARRAY},
                    size, NULL, WAIT);
}

CUresult cuMemcpyHtoAAsync(CUarray to_array, size_t to_offset, const void *from, size_t size,
                           CUstream stream)
{
    return copy_row((CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_HOST, .srcHost = from, TO_ARRAY},
                    size, stream, QUEUE);
}

CUresult cuMemcpyAtoH(void *to, CUarray from_array, size_t from_offset, size_t size)
{
    return copy_row((CUDA_MEMCPY3D){FROM_ARRAY, .dstMemoryType = CU_MEMORYTYPE_HOST, .dstHost = to},
                    size, NULL, WAIT);
}

CUresult cuMemcpyAtoHAsync(void *to, CUarray from_array, size_t from_offset, size_t size,
                           CUstream stream)
{
    return copy_row((CUDA_MEMCPY3D){FROM_ARRAY, .dstMemoryType = CU_MEMORYTYPE_HOST, .dstHost = to},
                    size, stream, QUEUE);
}

CUresult cuMemcpyDtoA(CUarray to_array, size_t to_offset, CUdeviceptr from, size_t size)
{
    return copy_row(
        (CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_DEVICE, .srcDevice = from, TO_ARRAY}, size,
        NULL, WAIT);
}

CUresult cuMemcpyAtoD(CUdeviceptr to, CUarray from_array, size_t from_offset, size_t size)
{
    return copy_row(
        (CUDA_MEMCPY3D){FROM_ARRAY, .dstMemoryType = CU_MEMORYTYPE_DEVICE, .dstDevice = to}, size,
        NULL, WAIT);
}

CUresult cuMemcpyAtoA(CUarray to_array, size_t to_offset, CUarray from_array, size_t from_offset,
                      size_t size)
{
    return copy_row((CUDA_MEMCPY3D){FROM_ARRAY, TO_ARRAY}, size, NULL, WAIT);
}

static bool is_access_order(CUmemcpySrcAccessOrder order)
{
    return order >= CU_MEMCPY_SRC_ACCESS_ORDER_STREAM && order <= CU_MEMCPY_SRC_ACCESS_ORDER_ANY;
}

static CUresult copy_batched(const CUDA_MEMCPY3D *box, CUmemcpySrcAccessOrder order,
                             CUstream stream)
{
    return copy_box_for(&(hd_copy_call){.asynchronous = true, .source_order = order}, box, stream);
}

CUresult cuMemcpyBatchAsync(CUdeviceptr *targets, CUdeviceptr *sources, size_t *sizes, size_t count,
                            CUmemcpyAttributes *attrs, size_t *first_indices, size_t attr_count,
                            CUstream stream)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(targets && sources && sizes && attrs && !found->legacy &&
               hd_divides_batch(first_indices, attr_count, count));
    for (size_t i = 0, run = 0; i < count; i++) {
        run += run + 1 < attr_count && first_indices[run + 1] == i;
        hd_copy copy;
        HD_REQUIRE(is_access_order(attrs[run].srcAccessOrder));
        HD_TRY(hd_copy_from_linear(&copy, hd_pointer(targets[i]), CU_MEMORYTYPE_UNIFIED,
                                   hd_pointer(sources[i]), CU_MEMORYTYPE_UNIFIED, sizes[i]));
    }
    for (size_t i = 0, run = 0; i < count; i++) {
        run += run + 1 < attr_count && first_indices[run + 1] == i;
        CUDA_MEMCPY3D row = describe_row(targets[i], sources[i], sizes[i], CU_MEMORYTYPE_UNIFIED);
        HD_TRY(copy_batched(&row, attrs[run].srcAccessOrder, stream));
    }
    return CUDA_SUCCESS;
}

/* Its widths count an array's elements where one takes part, and bytes otherwise. */
static CUresult describe_batched(const CUDA_MEMCPY3D_BATCH_OP *op, CUDA_MEMCPY3D *box)
{
    const CUmemcpy3DOperand *sides[] = {&op->src, &op->dst};
    size_t element = 0;
    for (size_t i = 0; i < HD_COUNT(sides); i++) {
        if (sides[i]->type == CU_MEMCPY_OPERAND_TYPE_POINTER)
            continue;
        hd_array_memory array;
        HD_REQUIRE(sides[i]->type == CU_MEMCPY_OPERAND_TYPE_ARRAY);
        HD_TRY(hd_array_layout(sides[i]->op.array.array, &array));
        HD_REQUIRE(!element || element == array.element_bytes);
        element = array.element_bytes;
    }
    element = HD_MAX(element, 1);
    HD_REQUIRE(op->extent.width && op->extent.height && op->extent.depth &&
               is_access_order(op->srcAccessOrder));
    *box = (CUDA_MEMCPY3D){.WidthInBytes = op->extent.width * element,
                           .Height = op->extent.height,
                           .Depth = op->extent.depth};
    if (op->src.type == CU_MEMCPY_OPERAND_TYPE_ARRAY) {
        box->srcMemoryType = CU_MEMORYTYPE_ARRAY;
        box->srcArray = op->src.op.array.array;
        box->srcXInBytes = op->src.op.array.offset.x * element;
        box->srcY = op->src.op.array.offset.y;
        box->srcZ = op->src.op.array.offset.z;
    } else {
        box->srcMemoryType = CU_MEMORYTYPE_UNIFIED;
        box->srcDevice = op->src.op.ptr.ptr;
        box->srcPitch = op->src.op.ptr.rowLength * element;
        box->srcHeight = op->src.op.ptr.layerHeight;
    }
    if (op->dst.type == CU_MEMCPY_OPERAND_TYPE_ARRAY) {
        box->dstMemoryType = CU_MEMORYTYPE_ARRAY;
        box->dstArray = op->dst.op.array.array;
        box->dstXInBytes = op->dst.op.array.offset.x * element;
        box->dstY = op->dst.op.array.offset.y;
        box->dstZ = op->dst.op.array.offset.z;
    } else {
        box->dstMemoryType = CU_MEMORYTYPE_UNIFIED;
        box->dstDevice = op->dst.op.ptr.ptr;
        box->dstPitch = op->dst.op.ptr.rowLength * element;
        box->dstHeight = op->dst.op.ptr.layerHeight;
    }
    return CUDA_SUCCESS;
}

CUresult cuMemcpy3DBatchAsync(size_t op_count, CUDA_MEMCPY3D_BATCH_OP *op_list,
                              unsigned long long flags, CUstream stream)
{
    HD_ENTER_STREAM(found, stream);
    HD_REQUIRE(op_count && op_list && !flags && !found->legacy);
    CUDA_MEMCPY3D box;
    for (size_t i = 0; i < op_count; i++) {
        hd_copy copy;
        HD_TRY(describe_batched(&op_list[i], &box));
        HD_TRY(hd_copy_from_3d(&copy, &box));
    }
    for (size_t i = 0; i < op_count; i++) {
        HD_TRY(describe_batched(&op_list[i], &box));
        HD_TRY(copy_batched(&box, op_list[i].srcAccessOrder, stream));
    }
    return CUDA_SUCCESS;
}
