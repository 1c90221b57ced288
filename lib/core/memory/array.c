#include "core/memory/array.h"

#include "core/queue/synchronize.h"
#include "util/alloc.h"
#include "util/log.h"

CUresult hd_texel_format_of(CUarray_format format, uint32_t channel_count, hd_texel_format *texel)
{
    if (channel_count != 1 && channel_count != 2 && channel_count != 4)
        return CUDA_ERROR_INVALID_VALUE;
    *texel = (hd_texel_format){.channel_count = channel_count};
    if (format >= CU_AD_FORMAT_UNSIGNED_INT8 && format <= CU_AD_FORMAT_UNSIGNED_INT32) {
        texel->channel_bytes = 1u << (format - CU_AD_FORMAT_UNSIGNED_INT8);
    } else if (format >= CU_AD_FORMAT_SIGNED_INT8 && format <= CU_AD_FORMAT_SIGNED_INT32) {
        texel->kind = HD_CHANNEL_SIGNED;
        texel->channel_bytes = 1u << (format - CU_AD_FORMAT_SIGNED_INT8);
    } else if (format == CU_AD_FORMAT_HALF || format == CU_AD_FORMAT_FLOAT) {
        texel->kind = HD_CHANNEL_FLOAT;
        texel->channel_bytes = format == CU_AD_FORMAT_HALF ? 2 : 4;
    } else if (format >= CU_AD_FORMAT_UNORM_INT8X1 && format <= CU_AD_FORMAT_SNORM_INT16X4) {
        /* These run through 1, 2 and 4 channels, then 8 and 16 bits, then the sign. */
        uint32_t index = format - CU_AD_FORMAT_UNORM_INT8X1;
        if (channel_count != 1u << index % 3)
            return CUDA_ERROR_INVALID_VALUE;
        texel->kind = index < 6 ? HD_CHANNEL_UNSIGNED : HD_CHANNEL_SIGNED;
        texel->channel_bytes = 1 + index / 3 % 2;
        texel->normalized = true;
    } else if (format >= CU_AD_FORMAT_UNORM_INT_101010_2 && format < CU_AD_FORMAT_UNORM_INT8X1) {
        hd_log(HD_LOG_ERROR, "block-compressed, packed and video array formats are not supported");
        return CUDA_ERROR_NOT_SUPPORTED;
    } else {
        return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

bool hd_within_limit(const hd_device *device, size_t size, CUdevice_attribute limit)
{
    int value = 0;
    return hd_device_attribute(device, limit, &value) == CUDA_SUCCESS && size <= (size_t)value;
}

static bool has_valid_size(const hd_device *device, const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
#define FITS(extent, limit) \
    hd_within_limit(device, shape->extent, CU_DEVICE_ATTRIBUTE_MAXIMUM_##limit)
    bool layered = shape->Flags & CUDA_ARRAY3D_LAYERED;
    if (shape->Width == 0)
        return false;
    if (shape->Flags & CUDA_ARRAY3D_TEXTURE_GATHER)
        return shape->Height && !shape->Depth && !layered &&
               !(shape->Flags & CUDA_ARRAY3D_CUBEMAP) && FITS(Width, TEXTURE2D_GATHER_WIDTH) &&
               FITS(Height, TEXTURE2D_GATHER_HEIGHT);
    if (shape->Flags & CUDA_ARRAY3D_CUBEMAP)
        return shape->Width == shape->Height && shape->Depth && shape->Depth % 6 == 0 &&
               (layered ? FITS(Width, TEXTURECUBEMAP_LAYERED_WIDTH) &&
                              FITS(Depth, TEXTURECUBEMAP_LAYERED_LAYERS)
                        : FITS(Width, TEXTURECUBEMAP_WIDTH) && shape->Depth == 6);
    if (layered && !shape->Height)
        return shape->Depth && FITS(Width, TEXTURE1D_LAYERED_WIDTH) &&
               FITS(Depth, TEXTURE1D_LAYERED_LAYERS);
    if (layered)
        return shape->Depth && FITS(Width, TEXTURE2D_LAYERED_WIDTH) &&
               FITS(Height, TEXTURE2D_LAYERED_HEIGHT) && FITS(Depth, TEXTURE2D_LAYERED_LAYERS);
    if (!shape->Height)
        return !shape->Depth && FITS(Width, TEXTURE1D_WIDTH);
    if (!shape->Depth)
        return FITS(Width, TEXTURE2D_WIDTH) && FITS(Height, TEXTURE2D_HEIGHT);
    return (FITS(Width, TEXTURE3D_WIDTH) && FITS(Height, TEXTURE3D_HEIGHT) &&
            FITS(Depth, TEXTURE3D_DEPTH)) ||
           (FITS(Width, TEXTURE3D_WIDTH_ALTERNATE) && FITS(Height, TEXTURE3D_HEIGHT_ALTERNATE) &&
            FITS(Depth, TEXTURE3D_DEPTH_ALTERNATE));
#undef FITS
}

static CUresult check_flags(uint32_t flags)
{
    uint32_t supported = CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_SURFACE_LDST | CUDA_ARRAY3D_CUBEMAP |
                         CUDA_ARRAY3D_TEXTURE_GATHER | CUDA_ARRAY3D_COLOR_ATTACHMENT |
                         CUDA_ARRAY3D_DEPTH_TEXTURE;
    uint32_t refused =
        CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING | CUDA_ARRAY3D_VIDEO_ENCODE_DECODE;
    if (flags & ~(supported | refused))
        return CUDA_ERROR_INVALID_VALUE;
    if (flags & refused) {
        hd_log(HD_LOG_ERROR, "sparse, deferred and video arrays are not supported");
        return CUDA_ERROR_NOT_SUPPORTED;
    }
    return CUDA_SUCCESS;
}

static void close_array(hd_object *object)
{
    hd_array *array = (hd_array *)object;
    if (!array->allocation)
        return;
    /* A dying context may have freed the memory first. */
    if (array->allocation->object.handle)
        hd_memory_free(array->allocation);
    hd_object_release(&array->allocation->object);
    array->allocation = NULL;
}

static void destroy_array(hd_object *object)
{
    close_array(object);
    free(object);
}

const hd_object_type hd_array_type = {close_array, destroy_array};

CUresult hd_array_create(hd_context *context, const CUDA_ARRAY3D_DESCRIPTOR *descriptor,
                         hd_array **array)
{
    hd_texel_format format;
    HD_TRY(hd_texel_format_of(descriptor->Format, descriptor->NumChannels, &format));
    HD_TRY(check_flags(descriptor->Flags));
    if (!has_valid_size(context->device, descriptor))
        return CUDA_ERROR_INVALID_VALUE;
    hd_array *made = hd_calloc(1, sizeof *made);
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_object_init(&made->object, &hd_array_type, context);
    made->descriptor = *descriptor;
    made->format = format;

    hd_texel_image *image = &made->image;
    image->size[0] = (int32_t)descriptor->Width;
    image->size[1] = (int32_t)HD_MAX(descriptor->Height, 1);
    image->size[2] = (int32_t)HD_MAX(descriptor->Depth, 1);
    image->row_pitch = descriptor->Width * hd_texel_bytes(&format);
    image->slice_pitch = image->row_pitch * image->size[1];
    hd_allocation *allocation;
    CUresult status = hd_memory_allocate(context, HEDDLE_MEMORY_ARRAY,
                                         image->slice_pitch * image->size[2], &allocation);
    if (status) {
        hd_object_release(&made->object);
        return status;
    }
    hd_object_retain(&allocation->object);
    made->allocation = allocation;
    image->base = allocation->address;
    HD_TRY(hd_object_open(&made->object));
    *array = made;
    return CUDA_SUCCESS;
}

static void close_mipmap(hd_object *object)
{
    hd_mipmap *mipmap = (hd_mipmap *)object;
    for (uint32_t i = 0; i < mipmap->level_count; i++)
        hd_object_close(&mipmap->levels[i]->object);
}

static void destroy_mipmap(hd_object *object)
{
    hd_mipmap *mipmap = (hd_mipmap *)object;
    close_mipmap(object);
    for (uint32_t i = 0; i < mipmap->level_count; i++)
        hd_object_release(&mipmap->levels[i]->object);
    free(mipmap);
}

const hd_object_type hd_mipmap_type = {close_mipmap, destroy_mipmap};

/* Returns false if `shape` is already a single texel. Layers and faces do not shrink. */
static bool halve(CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    size_t *extents[] = {&shape->Width, &shape->Height, &shape->Depth};
    unsigned count = shape->Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP) ? 2 : 3;
    bool shrank = false;
    for (unsigned i = 0; i < count; i++) {
        if (*extents[i] > 1) {
            *extents[i] /= 2;
            shrank = true;
        }
    }
    return shrank;
}

CUresult hd_mipmap_create(hd_context *context, const CUDA_ARRAY3D_DESCRIPTOR *descriptor,
                          uint32_t level_count, hd_mipmap **mipmap)
{
    hd_mipmap *made = hd_calloc(1, sizeof *made);
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_object_init(&made->object, &hd_mipmap_type, context);
    CUDA_ARRAY3D_DESCRIPTOR shape = *descriptor;
    do {
        hd_array *level;
        CUresult status = hd_array_create(context, &shape, &level);
        if (status) {
            hd_object_release(&made->object);
            return status;
        }
        level->is_level = true;
        hd_object_retain(&level->object);
        made->levels[made->level_count++] = level;
    } while (made->level_count < HD_MIN(level_count, HD_MAX_LEVELS) && halve(&shape));
    HD_TRY(hd_object_open(&made->object));
    *mipmap = made;
    return CUDA_SUCCESS;
}

CUresult hd_close_when_idle(hd_object *object)
{
    hd_object_retain(object);
    CUresult status = hd_context_synchronize(object->context);
    hd_object_close(object);
    hd_object_release(object);
    return status;
}

CUresult hd_array_layout(CUarray handle, hd_array_memory *memory)
{
    const hd_array *array = HD_FIND(handle, hd_array_type);
    if (!array)
        return CUDA_ERROR_INVALID_HANDLE;
    *memory = (hd_array_memory){.base = array->image.base,
                                .row_bytes = array->image.row_pitch,
                                .rows = (size_t)array->image.size[1],
                                .slices = (size_t)array->image.size[2],
                                .element_bytes = hd_texel_bytes(&array->format),
                                .context = array->object.context->handle,
                                .allocation = array->allocation};
    return CUDA_SUCCESS;
}
