/* Entry points for texture and surface references. */
#include "core/memory/texture.h"
#include "core/program/module.h"
#include "cuda/entry.h"

#include <string.h>

/* Enters, and declares `found` as the reference. */
#define ENTER_REFERENCE(handle, surface)                  \
    HD_ENTER();                                           \
    hd_texture *found = HD_FIND(handle, hd_texture_type); \
    HD_REQUIRE(found && found->is_reference && (found->device.kind == HD_KIND_SURFACE) == (surface))

static CUresult find_in_module(CUmodule handle, const char *name, hd_ptx_storage storage,
                               void *reference)
{
    HD_ENTER();
    HD_REQUIRE(reference && name);
    HD_LOOK_UP(module, module, handle);
    const hd_symbol *symbol = hd_module_symbol(module, name);
    HD_REQUIRE_OR(symbol && symbol->variable && symbol->variable->storage == storage,
                  CUDA_ERROR_NOT_FOUND);
    /* The variable holds its reference's handle. */
    memcpy(reference, hd_pointer(symbol->address), sizeof(uint64_t));
    return CUDA_SUCCESS;
}

CUresult cuModuleGetTexRef(CUtexref *reference, CUmodule module, const char *name)
{
    return find_in_module(module, name, HD_PTX_TEXTURE, reference);
}

CUresult cuModuleGetSurfRef(CUsurfref *reference, CUmodule module, const char *name)
{
    return find_in_module(module, name, HD_PTX_SURFACE, reference);
}

/* A kernel sees all its module's references, so this only checks its arguments. */
CUresult cuParamSetTexRef(CUfunction function, int texunit, CUtexref reference)
{
    ENTER_REFERENCE(reference, false);
    HD_REQUIRE(texunit == CU_PARAM_TR_DEFAULT);
    HD_LOOK_UP(function, kernel, function);
    return CUDA_SUCCESS;
}

CUresult cuTexRefCreate(CUtexref *reference)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(reference);
    uint64_t handle;
    HD_TRY(hd_texture_reference_new(context, HD_KIND_TEXTURE, HD_DEFAULT_SAMPLER, &handle));
    *reference = (CUtexref)(uintptr_t)handle;
    return CUDA_SUCCESS;
}

CUresult cuTexRefDestroy(CUtexref reference)
{
    ENTER_REFERENCE(reference, false);
    return hd_close_when_idle(&found->object);
}

/* Changes settings. What the reference was bound to may have been freed since, which unbinds it. */
static CUresult adjust(hd_texture *reference, hd_texture_request *request)
{
    if (hd_texture_rebind(reference, request) == CUDA_SUCCESS)
        return CUDA_SUCCESS;
    request->has_resource = false;
    return hd_texture_rebind(reference, request);
}

static CUresult bind_to(hd_texture *reference, const CUDA_RESOURCE_DESC *resource)
{
    hd_texture_request request = reference->request;
    request.has_resource = resource;
    if (resource)
        request.resource = *resource;
    return hd_texture_rebind(reference, &request);
}

/* An array brings its own format. */
static CUresult bind_levels(hd_texture *reference, const CUDA_RESOURCE_DESC *resource,
                            const hd_array *first)
{
    reference->format = first->descriptor.Format;
    reference->channel_count = first->descriptor.NumChannels;
    return bind_to(reference, resource);
}

CUresult cuTexRefSetArray(CUtexref reference, CUarray array, unsigned int flags)
{
    ENTER_REFERENCE(reference, false);
    HD_REQUIRE(flags <= CU_TRSA_OVERRIDE_FORMAT);
    HD_LOOK_UP(array, level, array);
    CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_ARRAY, .res.array.hArray = array};
    return bind_levels(found, &resource, level);
}

CUresult cuTexRefSetMipmappedArray(CUtexref reference, CUmipmappedArray mipmap, unsigned int flags)
{
    ENTER_REFERENCE(reference, false);
    HD_REQUIRE(flags <= CU_TRSA_OVERRIDE_FORMAT);
    HD_LOOK_UP(mipmap, levels, mipmap);
    CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY,
                                   .res.mipmap.hMipmappedArray = mipmap};
    return bind_levels(found, &resource, levels->levels[0]);
}

CUresult cuSurfRefSetArray(CUsurfref reference, CUarray array, unsigned int flags)
{
    ENTER_REFERENCE(reference, true);
    HD_REQUIRE(flags == 0);
    return bind_to(
        found, &(CUDA_RESOURCE_DESC){.resType = CU_RESOURCE_TYPE_ARRAY, .res.array.hArray = array});
}

CUresult cuTexRefSetAddress(size_t *byte_offset, CUtexref reference, CUdeviceptr address,
                            size_t size)
{
    ENTER_REFERENCE(reference, false);
    /* Any address can start a texture here, so fetches need no offset. */
    if (byte_offset)
        *byte_offset = 0;
    if (!address || !size)
        return bind_to(found, NULL);
    /* Programs pass an endless size to mean the rest of the allocation. */
    const hd_allocation *allocation = hd_memory_find(hd_pointer(address));
    HD_REQUIRE(allocation);
    size = HD_MIN(size, hd_address(allocation->address) + allocation->size - address);
    CUDA_RESOURCE_DESC resource = {
        .resType = CU_RESOURCE_TYPE_LINEAR,
        .res.linear = {address, found->format, found->channel_count, size}};
    return bind_to(found, &resource);
}

CUresult cuTexRefSetAddress2D(CUtexref reference, const CUDA_ARRAY_DESCRIPTOR *descriptor,
                              CUdeviceptr address, size_t pitch)
{
    ENTER_REFERENCE(reference, false);
    HD_REQUIRE(descriptor);
    CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_PITCH2D,
                                   .res.pitch2D = {address, descriptor->Format,
                                                   descriptor->NumChannels, descriptor->Width,
                                                   descriptor->Height, pitch}};
    return bind_to(found, &resource);
}

CUresult cuTexRefSetFormat(CUtexref reference, CUarray_format format, int channels)
{
    ENTER_REFERENCE(reference, false);
    hd_texel_format texel;
    HD_TRY(hd_texel_format_of(format, (uint32_t)channels, &texel));
    found->format = format;
    found->channel_count = (uint32_t)channels;
    hd_texture_request request = found->request;
    if (request.resource.resType == CU_RESOURCE_TYPE_LINEAR) {
        request.resource.res.linear.format = format;
        request.resource.res.linear.numChannels = (uint32_t)channels;
    }
    return adjust(found, &request);
}

static bool is_bound_to(const hd_texture *reference, CUresourcetype type)
{
    return reference->request.has_resource && reference->request.resource.resType == type;
}

CUresult cuTexRefGetAddress(CUdeviceptr *device_address, CUtexref reference)
{
    ENTER_REFERENCE(reference, false);
    HD_REQUIRE(device_address && (is_bound_to(found, CU_RESOURCE_TYPE_LINEAR) ||
                                  is_bound_to(found, CU_RESOURCE_TYPE_PITCH2D)));
    *device_address = hd_address(found->device.levels[0].base);
    return CUDA_SUCCESS;
}

static CUresult get_array(CUarray *array, const void *reference, bool is_surface)
{
    ENTER_REFERENCE(reference, is_surface);
    HD_REQUIRE(array && is_bound_to(found, CU_RESOURCE_TYPE_ARRAY));
    *array = found->request.resource.res.array.hArray;
    return CUDA_SUCCESS;
}

CUresult cuTexRefGetArray(CUarray *array, CUtexref reference)
{
    return get_array(array, reference, false);
}

CUresult cuSurfRefGetArray(CUarray *array, CUsurfref reference)
{
    return get_array(array, reference, true);
}

CUresult cuTexRefGetMipmappedArray(CUmipmappedArray *mipmap, CUtexref reference)
{
    ENTER_REFERENCE(reference, false);
    HD_REQUIRE(mipmap && is_bound_to(found, CU_RESOURCE_TYPE_MIPMAPPED_ARRAY));
    *mipmap = found->request.resource.res.mipmap.hMipmappedArray;
    return CUDA_SUCCESS;
}

CUresult cuTexRefGetFormat(CUarray_format *format, int *channel_count, CUtexref reference)
{
    ENTER_REFERENCE(reference, false);
    if (format)
        *format = found->format;
    if (channel_count)
        *channel_count = (int)found->channel_count;
    return CUDA_SUCCESS;
}

/* Sampling. Each of these copies one field of the reference's CUDA_TEXTURE_DESC. */

#define FIELD(name) offsetof(CUDA_TEXTURE_DESC, name)

static CUresult set(CUtexref reference, size_t offset, const void *value, size_t size)
{
    ENTER_REFERENCE(reference, false);
    HD_REQUIRE(value);
    hd_texture_request request = found->request;
    memcpy((char *)&request.sampling + offset, value, size);
    return adjust(found, &request);
}

static CUresult get(CUtexref reference, size_t offset, void *value, size_t size)
{
    ENTER_REFERENCE(reference, false);
    HD_REQUIRE(value);
    memcpy(value, (const char *)&found->request.sampling + offset, size);
    return CUDA_SUCCESS;
}

CUresult cuTexRefSetAddressMode(CUtexref reference, int dim, CUaddress_mode mode)
{
    HD_REQUIRE(dim >= 0 && dim < 3);
    ENTER_REFERENCE(reference, false);
    hd_texture_request request = found->request;
    request.sampling.addressMode[dim] = mode;
    request.opengl_clamps[dim] = false;
    return adjust(found, &request);
}

CUresult cuTexRefGetAddressMode(CUaddress_mode *mode, CUtexref reference, int dim)
{
    HD_REQUIRE(dim >= 0 && dim < 3);
    return get(reference, FIELD(addressMode) + dim * sizeof *mode, mode, sizeof *mode);
}

#define SCALAR_SETTING(name, field, set_type, get_type, value)      \
    CUresult cuTexRefSet##name(CUtexref reference, set_type value)  \
    {                                                               \
        return set(reference, FIELD(field), &value, sizeof value);  \
    }                                                               \
    CUresult cuTexRefGet##name(get_type *value, CUtexref reference) \
    {                                                               \
        return get(reference, FIELD(field), value, sizeof *value);  \
    }

SCALAR_SETTING(FilterMode, filterMode, CUfilter_mode, CUfilter_mode, mode)
SCALAR_SETTING(MipmapFilterMode, mipmapFilterMode, CUfilter_mode, CUfilter_mode, mode)
SCALAR_SETTING(MipmapLevelBias, mipmapLevelBias, float, float, bias)
SCALAR_SETTING(MaxAnisotropy, maxAnisotropy, unsigned int, int, anisotropy)
SCALAR_SETTING(Flags, flags, unsigned int, unsigned int, flags)

CUresult cuTexRefSetMipmapLevelClamp(CUtexref reference, float lowest, float highest)
{
    HD_TRY(set(reference, FIELD(minMipmapLevelClamp), &lowest, sizeof lowest));
    return set(reference, FIELD(maxMipmapLevelClamp), &highest, sizeof highest);
}

CUresult cuTexRefGetMipmapLevelClamp(float *lowest, float *highest, CUtexref reference)
{
    HD_TRY(get(reference, FIELD(minMipmapLevelClamp), lowest, sizeof *lowest));
    return get(reference, FIELD(maxMipmapLevelClamp), highest, sizeof *highest);
}

CUresult cuTexRefSetBorderColor(CUtexref reference, float *border_color)
{
    return set(reference, FIELD(borderColor), border_color, sizeof(float[4]));
}

CUresult cuTexRefGetBorderColor(float *border_color, CUtexref reference)
{
    return get(reference, FIELD(borderColor), border_color, sizeof(float[4]));
}
