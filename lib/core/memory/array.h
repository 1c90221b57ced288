/* Arrays and mipmapped arrays. An array is device memory in plain rows, with no padding. */
#ifndef HD_CORE_MEMORY_ARRAY_H
#define HD_CORE_MEMORY_ARRAY_H

#include "core/memory/memory.h"
#include "device/texture/texture.h"

typedef struct hd_array {
    hd_object object;
    CUDA_ARRAY3D_DESCRIPTOR descriptor;
    hd_texel_format format;
    hd_texel_image image;
    hd_allocation *allocation; /* null once the array is closed */
    bool is_level;             /* closed only with its mipmapped array */
} hd_array;

typedef struct hd_mipmap {
    hd_object object;
    hd_array *levels[HD_MAX_LEVELS];
    uint32_t level_count;
} hd_mipmap;

extern const hd_object_type hd_array_type, hd_mipmap_type;

CUresult hd_texel_format_of(CUarray_format format, uint32_t channel_count, hd_texel_format *texel);

CUresult hd_array_create(hd_context *context, const CUDA_ARRAY3D_DESCRIPTOR *descriptor,
                         hd_array **array);
CUresult hd_mipmap_create(hd_context *context, const CUDA_ARRAY3D_DESCRIPTOR *descriptor,
                          uint32_t level_count, hd_mipmap **mipmap);

/* Kernels look these objects up as they run, so closing one waits for its context's work. Returns
 * the context's sticky error. May unlock. */
CUresult hd_close_when_idle(hd_object *object);

/* What a copy needs to treat an array as pitched memory. */
typedef struct hd_array_memory {
    uint8_t *base;
    size_t row_bytes, rows, slices, element_bytes;
    CUcontext context;
    hd_allocation *allocation;
} hd_array_memory;

CUresult hd_array_layout(CUarray handle, hd_array_memory *memory);

/* Whether `size` is at most the device's value of `limit`. */
bool hd_within_limit(const hd_device *device, size_t size, CUdevice_attribute limit);

#endif
