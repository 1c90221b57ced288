/* Copies to and from arrays, as the driver's two-dimensional copies. */
#include "cudart/texture/format.h"

/* One end of a copy: a place in an array, or memory. */
typedef struct end {
    bool is_array;
    cudaArray_const_t array;
    size_t x, y;
    const void *memory;
    size_t pitch;
} end;

static end in_array(cudaArray_const_t array, size_t x, size_t y)
{
    return (end){.is_array = true, .array = array, .x = x, .y = y};
}

static end in_memory(const void *memory, size_t pitch)
{
    return (end){.memory = memory, .pitch = pitch};
}

/* `stream` is null for a synchronous copy. */
static cudaError_t copy_rectangle(end to, end from, size_t width, size_t height,
                                  enum cudaMemcpyKind kind, const cudaStream_t *stream)
{
    HD_RT_ENTER();
    bool to_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost;
    bool from_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice;
    HD_RT_REQUIRE_OR((unsigned)kind <= cudaMemcpyDefault && !(to.is_array && to_host) &&
                         !(from.is_array && from_host),
                     cudaErrorInvalidMemcpyDirection);
    if (!width || !height)
        return cudaSuccess;
    HD_RT_REQUIRE_OR((to.is_array || width <= to.pitch) && (from.is_array || width <= from.pitch),
                     cudaErrorInvalidPitchValue);
    CUDA_MEMCPY2D copy = {
        .srcMemoryType = from.is_array ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_UNIFIED,
        .srcArray = (CUarray)from.array,
        .srcXInBytes = from.x,
        .srcY = from.y,
        .srcDevice = hd_rt_address(from.memory),
        .srcPitch = from.pitch,
        .dstMemoryType = to.is_array ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_UNIFIED,
        .dstArray = (CUarray)to.array,
        .dstXInBytes = to.x,
        .dstY = to.y,
        .dstDevice = hd_rt_address(to.memory),
        .dstPitch = to.pitch,
        .WidthInBytes = width,
        .Height = height};
    return hd_rt_result(stream ? cuMemcpy2DAsync(&copy, hd_rt_stream(*stream))
                               : HD_RT_SYNC(cuMemcpy2DUnaligned)(&copy));
}

/* Checks that an array has `size` bytes from its place on, and makes `pitch` its row's length. */
static cudaError_t measure(end *side, size_t size)
{
    if (!side->is_array)
        return cudaSuccess;
    CUDA_ARRAY3D_DESCRIPTOR shape;
    HD_RT_TRY(cuArray3DGetDescriptor(&shape, (CUarray)side->array));
    size_t rows = HD_MAX(shape.Height, 1);
    side->pitch = shape.Width * hd_rt_texel_bytes(shape.Format, shape.NumChannels);
    HD_RT_REQUIRE(side->x < side->pitch && side->y < rows &&
                  size <= (rows - side->y) * side->pitch - side->x);
    return cudaSuccess;
}

static void advance(end *side, size_t size)
{
    if (side->is_array) {
        side->y += (side->x + size) / side->pitch;
        side->x = (side->x + size) % side->pitch;
    } else {
        side->memory = (const char *)side->memory + size;
    }
}

/* Bytes that run on from row to row: the end of a row, whole rows, then the start of one. */
static cudaError_t copy_run(end to, end from, size_t size, enum cudaMemcpyKind kind,
                            const cudaStream_t *stream)
{
    HD_RT_ENTER();
    HD_RT_TRY(measure(&to, size));
    HD_RT_TRY(measure(&from, size));
    to.pitch = to.is_array ? to.pitch : from.pitch;
    from.pitch = from.is_array ? from.pitch : to.pitch;
    do {
        size_t width = HD_MIN(size, HD_MIN(to.pitch - to.x, from.pitch - from.x));
        size_t height = width == to.pitch && width == from.pitch ? size / width : 1;
        HD_RT_TRY(copy_rectangle(to, from, width, height, kind, stream));
        advance(&to, width * height);
        advance(&from, width * height);
        size -= width * height;
    } while (size);
    return cudaSuccess;
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                              enum cudaMemcpyKind kind)
{
    return copy_run(in_array(to, x, y), in_memory(from, 0), size, kind, NULL);
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                enum cudaMemcpyKind kind)
{
    return copy_run(in_memory(to, 0), in_array(from, x, y), size, kind, NULL);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t size,
                                   enum cudaMemcpyKind kind)
{
    return copy_run(in_array(to, to_x, to_y), in_array(from, from_x, from_y), size, kind, NULL);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy_run(in_array(to, x, y), in_memory(from, 0), size, kind, &stream);
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy_run(in_memory(to, 0), in_array(from, x, y), size, kind, &stream);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return copy_rectangle(in_array(to, x, y), in_memory(from, pitch), width, height, kind, NULL);
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return copy_rectangle(in_memory(to, pitch), in_array(from, x, y), width, height, kind, NULL);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return copy_rectangle(in_array(to, to_x, to_y), in_array(from, from_x, from_y), width, height,
                          kind, NULL);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy_rectangle(in_array(to, x, y), in_memory(from, pitch), width, height, kind, &stream);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height,
                                       enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy_rectangle(in_memory(to, pitch), in_array(from, x, y), width, height, kind, &stream);
}
