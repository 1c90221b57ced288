/* Entry points for texture and surface objects. */
#include "core/memory/texture.h"
#include "cuda/entry.h"

/* Null unless `handle` is an object of that kind. */
static hd_texture *find_object(uint64_t handle, bool is_surface)
{
    hd_texture *found = hd_object_find(handle, &hd_texture_type);
    return found && !found->is_reference && (found->device.kind == HD_KIND_SURFACE) == is_surface
               ? found
               : NULL;
}

static CUresult destroy(uint64_t handle, bool is_surface)
{
    HD_ENTER();
    if (!handle)
        return CUDA_SUCCESS;
    hd_texture *found = find_object(handle, is_surface);
    HD_REQUIRE(found);
    return hd_close_when_idle(&found->object);
}

static CUresult get_request(uint64_t handle, bool is_surface, const void *output,
                            hd_texture_request *request)
{
    HD_ENTER();
    const hd_texture *found = find_object(handle, is_surface);
    HD_REQUIRE(found && output);
    *request = found->request;
    return CUDA_SUCCESS;
}

/* References may start anywhere, but an object's memory must be aligned. */
static CUresult check_alignment(const hd_device *device, const CUDA_RESOURCE_DESC *resource)
{
    int alignment = 1;
    HD_TRY(hd_device_attribute(device, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, &alignment));
    if (resource->resType == CU_RESOURCE_TYPE_LINEAR)
        HD_REQUIRE(resource->res.linear.devPtr % (unsigned)alignment == 0);
    if (resource->resType == CU_RESOURCE_TYPE_PITCH2D)
        HD_REQUIRE(resource->res.pitch2D.devPtr % (unsigned)alignment == 0);
    return CUDA_SUCCESS;
}

CUresult cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource,
                           const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *view)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(texture && resource && sampling);
    HD_TRY(check_alignment(context->device, resource));
    hd_texture_request request = {
        .resource = *resource, .sampling = *sampling, .has_resource = true, .has_view = view};
    if (view)
        request.view = *view;
    hd_texture *made;
    HD_TRY(hd_texture_create(context, false, &request, &made));
    *texture = made->object.handle;
    return CUDA_SUCCESS;
}

CUresult cuTexObjectDestroy(CUtexObject texture)
{
    return destroy(texture, false);
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUtexObject texture)
{
    hd_texture_request request;
    HD_TRY(get_request(texture, false, resource, &request));
    *resource = request.resource;
    return CUDA_SUCCESS;
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *sampling, CUtexObject texture)
{
    hd_texture_request request;
    HD_TRY(get_request(texture, false, sampling, &request));
    *sampling = request.sampling;
    return CUDA_SUCCESS;
}

CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC *view, CUtexObject texture)
{
    hd_texture_request request;
    HD_TRY(get_request(texture, false, view, &request));
    HD_REQUIRE(request.has_view);
    *view = request.view;
    return CUDA_SUCCESS;
}

CUresult cuSurfObjectCreate(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(surface && resource);
    hd_texture_request request = {.resource = *resource, .has_resource = true};
    hd_texture *made;
    HD_TRY(hd_texture_create(context, true, &request, &made));
    *surface = made->object.handle;
    return CUDA_SUCCESS;
}

CUresult cuSurfObjectDestroy(CUsurfObject surface)
{
    return destroy(surface, true);
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUsurfObject surface)
{
    hd_texture_request request;
    HD_TRY(get_request(surface, true, resource, &request));
    *resource = request.resource;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t *max_width_in_elements, CUarray_format format,
                                            unsigned int channel_count, CUdevice device)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE(max_width_in_elements);
    hd_texel_format texel;
    int limit = 0;
    HD_TRY(hd_texel_format_of(format, channel_count, &texel));
    HD_TRY(hd_device_attribute(found, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH, &limit));
    *max_width_in_elements = (size_t)limit;
    return CUDA_SUCCESS;
}
