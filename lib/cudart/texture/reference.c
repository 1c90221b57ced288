/* texture<> and surface<> variables. A program sets a texture's sampling by assigning to its
 * fields, before or after binding it, so each launch looks for changes. */
#include "cudart/texture/reference.h"

#include "cudart/texture/format.h"
#include "util/alloc.h"

#include <stdatomic.h>
#include <string.h>

typedef struct registration {
    struct registration *next;
    void **image;
    const void *variable;
    const char *name;
    bool is_surface;
    enum cudaTextureReadMode read_mode;
    bool bound, is_buffer;
    CUarray_format format;
    struct textureReference applied; /* the variable, when the driver was last told of it */
} registration;

/* Guards the list and what it holds. It is never held across a driver call, since those wait. */
static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static registration *registrations;
static atomic_bool any_bound;

static void enrol(registration entry)
{
    /* Without memory, binding the variable will fail. */
    registration *copy = hd_malloc(sizeof *copy);
    if (!copy)
        return;
    pthread_mutex_lock(&registry_lock);
    *copy = entry;
    copy->next = registrations;
    registrations = copy;
    pthread_mutex_unlock(&registry_lock);
}

void __cudaRegisterTexture(void **handle, const struct textureReference *variable,
                           const void **device_address, const char *name, int dimensions,
                           int read_mode, int external)
{
    (void)device_address, (void)dimensions, (void)external;
    enrol((registration){
        .image = handle, .variable = variable, .name = name, .read_mode = read_mode});
}

void __cudaRegisterSurface(void **handle, const struct surfaceReference *variable,
                           const void **device_address, const char *name, int dimensions,
                           int external)
{
    (void)device_address, (void)dimensions, (void)external;
    enrol((registration){.image = handle, .variable = variable, .name = name, .is_surface = true});
}

void hd_cudart_forget_textures(void **handle)
{
    pthread_mutex_lock(&registry_lock);
    for (registration **link = &registrations; *link;) {
        registration *entry = *link;
        if (entry->image == handle) {
            *link = entry->next;
            free(entry);
        } else {
            link = &entry->next;
        }
    }
    pthread_mutex_unlock(&registry_lock);
}

/* Copies out the variable's registration. */
static cudaError_t look_up(const void *variable, bool is_surface, registration *found)
{
    pthread_mutex_lock(&registry_lock);
    const registration *entry = registrations;
    while (entry && (entry->variable != variable || entry->is_surface != is_surface))
        entry = entry->next;
    if (entry)
        *found = *entry;
    pthread_mutex_unlock(&registry_lock);
    return entry ? cudaSuccess : is_surface ? cudaErrorInvalidSurface : cudaErrorInvalidTexture;
}

static void record_binding(const registration *changed)
{
    pthread_mutex_lock(&registry_lock);
    for (registration *entry = registrations; entry; entry = entry->next) {
        if (entry->variable == changed->variable) {
            entry->bound = changed->bound;
            entry->is_buffer = changed->is_buffer;
            entry->format = changed->format;
            entry->applied = *(const struct textureReference *)changed->variable;
        }
    }
    pthread_mutex_unlock(&registry_lock);
    atomic_store(&any_bound, true);
}

/* Also finds the driver's reference in the current context. */
static cudaError_t find_texture(const struct textureReference *variable, registration *entry,
                                CUtexref *reference)
{
    CUmodule module;
    HD_RT_ENTER();
    HD_RT_TRY(look_up(variable, false, entry));
    HD_RT_TRY(hd_rt_image_module(entry->image, &module));
    HD_RT_REQUIRE_OR(cuModuleGetTexRef(reference, module, entry->name) == CUDA_SUCCESS,
                     cudaErrorInvalidTexture);
    return cudaSuccess;
}

static cudaError_t apply_sampling(const registration *entry, CUtexref reference)
{
    const struct textureReference *variable = entry->variable;
    struct cudaTextureDesc wanted = {.filterMode = variable->filterMode,
                                     .readMode = entry->read_mode,
                                     .sRGB = variable->sRGB,
                                     .normalizedCoords = variable->normalized};
    CUDA_TEXTURE_DESC sampling;
    HD_RT_TRY(hd_rt_driver_sampling(&wanted, entry->format, entry->is_buffer, &sampling));
    HD_RT_TRY(cuTexRefSetFlags(reference, sampling.flags));
    HD_RT_TRY(cuTexRefSetFilterMode(reference, sampling.filterMode));
    for (int axis = 0; axis < 3; axis++)
        HD_RT_TRY(
            cuTexRefSetAddressMode(reference, axis, (CUaddress_mode)variable->addressMode[axis]));
    HD_RT_TRY(cuTexRefSetMipmapFilterMode(reference, (CUfilter_mode)variable->mipmapFilterMode));
    HD_RT_TRY(cuTexRefSetMipmapLevelBias(reference, variable->mipmapLevelBias));
    return hd_rt_result(cuTexRefSetMipmapLevelClamp(reference, variable->minMipmapLevelClamp,
                                                    variable->maxMipmapLevelClamp));
}

/* The next bound variable that has been assigned to, which then counts as applied. */
static const struct textureReference *take_changed(void)
{
    const struct textureReference *changed = NULL;
    pthread_mutex_lock(&registry_lock);
    for (registration *entry = registrations; entry && !changed; entry = entry->next) {
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): `applied` is a copy */
        if (entry->bound && memcmp(&entry->applied, entry->variable, sizeof entry->applied) != 0) {
            changed = entry->variable;
            entry->applied = *changed;
        }
    }
    pthread_mutex_unlock(&registry_lock);
    return changed;
}

void hd_cudart_refresh_textures(void)
{
    if (!atomic_load_explicit(&any_bound, memory_order_relaxed))
        return;
    /* A failure here is left as the thread's last error. */
    for (const struct textureReference *variable; (variable = take_changed());) {
        registration entry;
        CUtexref reference;
        if (find_texture(variable, &entry, &reference) == cudaSuccess)
            apply_sampling(&entry, reference);
    }
}

/* All of binding but the resource itself. */
static cudaError_t begin_binding(const struct textureReference *variable,
                                 const struct cudaChannelFormatDesc *format, bool is_buffer,
                                 CUtexref *reference, CUDA_ARRAY_DESCRIPTOR *texels)
{
    registration entry;
    HD_RT_TRY(find_texture(variable, &entry, reference));
    HD_RT_TRY(hd_rt_driver_format(format, &texels->Format, &texels->NumChannels));
    entry.bound = true;
    entry.is_buffer = is_buffer;
    entry.format = texels->Format;
    HD_RT_TRY(apply_sampling(&entry, *reference));
    record_binding(&entry);
    return hd_rt_result(cuTexRefSetFormat(*reference, texels->Format, (int)texels->NumChannels));
}

cudaError_t cudaBindTexture(size_t *offset, const struct textureReference *reference,
                            const void *memory, const struct cudaChannelFormatDesc *format,
                            size_t size)
{
    CUtexref found;
    CUDA_ARRAY_DESCRIPTOR texels;
    HD_RT_TRY(begin_binding(reference, format, true, &found, &texels));
    return hd_rt_result(cuTexRefSetAddress(offset, found, hd_rt_address(memory), size));
}

cudaError_t cudaBindTexture2D(size_t *offset, const struct textureReference *reference,
                              const void *memory, const struct cudaChannelFormatDesc *format,
                              size_t width, size_t height, size_t pitch)
{
    CUtexref found;
    CUDA_ARRAY_DESCRIPTOR texels = {.Width = width, .Height = height};
    HD_RT_TRY(begin_binding(reference, format, false, &found, &texels));
    if (offset)
        *offset = 0;
    return hd_rt_result(cuTexRefSetAddress2D(found, &texels, hd_rt_address(memory), pitch));
}

cudaError_t cudaBindTextureToArray(const struct textureReference *reference,
                                   cudaArray_const_t array,
                                   const struct cudaChannelFormatDesc *format)
{
    CUtexref found;
    CUDA_ARRAY_DESCRIPTOR texels;
    HD_RT_TRY(begin_binding(reference, format, false, &found, &texels));
    return hd_rt_result(cuTexRefSetArray(found, (CUarray)array, CU_TRSA_OVERRIDE_FORMAT));
}

cudaError_t cudaBindTextureToMipmappedArray(const struct textureReference *reference,
                                            cudaMipmappedArray_const_t mipmap,
                                            const struct cudaChannelFormatDesc *format)
{
    CUtexref found;
    CUDA_ARRAY_DESCRIPTOR texels;
    HD_RT_TRY(begin_binding(reference, format, false, &found, &texels));
    return hd_rt_result(
        cuTexRefSetMipmappedArray(found, (CUmipmappedArray)mipmap, CU_TRSA_OVERRIDE_FORMAT));
}

cudaError_t cudaUnbindTexture(const struct textureReference *reference)
{
    registration entry;
    CUtexref found;
    HD_RT_TRY(find_texture(reference, &entry, &found));
    entry.bound = false;
    record_binding(&entry);
    return hd_rt_result(cuTexRefSetAddress(NULL, found, 0, 0));
}

cudaError_t cudaGetTextureAlignmentOffset(size_t *offset, const struct textureReference *reference)
{
    registration entry;
    HD_RT_TRY(look_up(reference, false, &entry));
    HD_RT_REQUIRE(offset);
    HD_RT_REQUIRE_OR(entry.bound, cudaErrorInvalidTextureBinding);
    *offset = 0;
    return cudaSuccess;
}

cudaError_t cudaGetTextureReference(const struct textureReference **reference, const void *symbol)
{
    registration entry;
    HD_RT_TRY(look_up(symbol, false, &entry));
    HD_RT_REQUIRE(reference);
    *reference = symbol;
    return cudaSuccess;
}

cudaError_t cudaBindSurfaceToArray(const struct surfaceReference *reference,
                                   cudaArray_const_t array,
                                   const struct cudaChannelFormatDesc *format)
{
    registration entry;
    CUmodule module;
    CUsurfref found;
    (void)format; /* a surface is read as bytes */
    HD_RT_ENTER();
    HD_RT_TRY(look_up(reference, true, &entry));
    HD_RT_TRY(hd_rt_image_module(entry.image, &module));
    HD_RT_REQUIRE_OR(cuModuleGetSurfRef(&found, module, entry.name) == CUDA_SUCCESS,
                     cudaErrorInvalidSurface);
    return hd_rt_result(cuSurfRefSetArray(found, (CUarray)array, 0));
}

cudaError_t cudaGetSurfaceReference(const struct surfaceReference **reference, const void *symbol)
{
    registration entry;
    HD_RT_TRY(look_up(symbol, true, &entry));
    HD_RT_REQUIRE(reference);
    *reference = symbol;
    return cudaSuccess;
}
