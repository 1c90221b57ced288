/* cuMemset in each of its forms. */
#include "cuda/entry.h"

#include "core/work/transfer.h"

typedef enum timing { WAIT, QUEUE } timing;

static CUresult fill(CUdeviceptr to, size_t pitch, uint32_t value, uint32_t element_bytes,
                     size_t width, size_t rows, CUstream handle, timing when)
{
    HD_ENTER_STREAM(stream, handle);
    HD_TRY(hd_context_error(stream->object.context));
    hd_fill work = {.address = hd_pointer(to),
                    .pitch = pitch,
                    .width = width,
                    .rows = rows,
                    .value = value,
                    .element_bytes = element_bytes};
    HD_TRY(hd_fill_check(&work));
    return hd_stream_fill(stream, &work, when == QUEUE);
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count)
{
    return fill(to, 0, value, sizeof value, count, 1, NULL, WAIT);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream)
{
    return fill(to, 0, value, sizeof value, count, 1, stream, QUEUE);
}

CUresult cuMemsetD2D8(CUdeviceptr to, size_t to_pitch, unsigned char value, size_t width,
                      size_t height)
{
    return fill(to, to_pitch, value, sizeof value, width, height, NULL, WAIT);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t to_pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream)
{
    return fill(to, to_pitch, value, sizeof value, width, height, stream, QUEUE);
}

CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count)
{
    return fill(to, 0, value, sizeof value, count, 1, NULL, WAIT);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream)
{
    return fill(to, 0, value, sizeof value, count, 1, stream, QUEUE);
}

CUresult cuMemsetD2D16(CUdeviceptr to, size_t to_pitch, unsigned short value, size_t width,
                       size_t height)
{
    return fill(to, to_pitch, value, sizeof value, width, height, NULL, WAIT);
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t to_pitch, unsigned short value, size_t width,
                            size_t height, CUstream stream)
{
    return fill(to, to_pitch, value, sizeof value, width, height, stream, QUEUE);
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned int value, size_t count)
{
    return fill(to, 0, value, sizeof value, count, 1, NULL, WAIT);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned int value, size_t count, CUstream stream)
{
    return fill(to, 0, value, sizeof value, count, 1, stream, QUEUE);
}

CUresult cuMemsetD2D32(CUdeviceptr to, size_t to_pitch, unsigned int value, size_t width,
                       size_t height)
{
    return fill(to, to_pitch, value, sizeof value, width, height, NULL, WAIT);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t to_pitch, unsigned int value, size_t width,
                            size_t height, CUstream stream)
{
    return fill(to, to_pitch, value, sizeof value, width, height, stream, QUEUE);
}
