/* Entry points for arrays and mipmapped arrays. */
#include "core/memory/array.h"
#include "cuda/entry.h"

CUresult cuArray3DCreate(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *descriptor)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(array && descriptor);
    HD_TRY(hd_capture_check_unsafe_call());
    hd_array *made;
    HD_TRY(hd_array_create(context, descriptor, &made));
    *array = HD_HANDLE(CUarray, made);
    return CUDA_SUCCESS;
}

CUresult cuArrayCreate(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *descriptor)
{
    HD_TRY(hd_driver_status());
    HD_REQUIRE(descriptor);
    return cuArray3DCreate(array,
                           &(CUDA_ARRAY3D_DESCRIPTOR){.Width = descriptor->Width,
                                                      .Height = descriptor->Height,
                                                      .Format = descriptor->Format,
                                                      .NumChannels = descriptor->NumChannels});
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR *array_descriptor, CUarray array)
{
    HD_ENTER();
    HD_REQUIRE(array_descriptor);
    HD_LOOK_UP(array, found, array);
    *array_descriptor = found->descriptor;
    return CUDA_SUCCESS;
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR *array_descriptor, CUarray array)
{
    CUDA_ARRAY3D_DESCRIPTOR whole;
    HD_TRY(cuArray3DGetDescriptor(&whole, array));
    HD_REQUIRE(array_descriptor && whole.Depth == 0);
    *array_descriptor =
        (CUDA_ARRAY_DESCRIPTOR){whole.Width, whole.Height, whole.Format, whole.NumChannels};
    return CUDA_SUCCESS;
}

CUresult cuArrayDestroy(CUarray array)
{
    HD_ENTER();
    HD_LOOK_UP(array, found, array);
    HD_REQUIRE(!found->is_level);
    HD_TRY(hd_capture_check_unsafe_call());
    return hd_close_when_idle(&found->object);
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray *mipmap,
                                const CUDA_ARRAY3D_DESCRIPTOR *mipmapped_array_desc,
                                unsigned int mipmap_level_count)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(mipmap && mipmapped_array_desc);
    HD_TRY(hd_capture_check_unsafe_call());
    hd_mipmap *made;
    HD_TRY(hd_mipmap_create(context, mipmapped_array_desc, mipmap_level_count, &made));
    *mipmap = HD_HANDLE(CUmipmappedArray, made);
    return CUDA_SUCCESS;
}

CUresult cuMipmappedArrayGetLevel(CUarray *array, CUmipmappedArray mipmap, unsigned int level)
{
    HD_ENTER();
    HD_LOOK_UP(mipmap, found, mipmap);
    HD_REQUIRE(array && level < found->level_count);
    *array = HD_HANDLE(CUarray, found->levels[level]);
    return CUDA_SUCCESS;
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap)
{
    HD_ENTER();
    HD_LOOK_UP(mipmap, found, mipmap);
    HD_TRY(hd_capture_check_unsafe_call());
    return hd_close_when_idle(&found->object);
}
