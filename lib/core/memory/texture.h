/* Texture and surface objects, and references, which are the same but can be rebound. */
#ifndef HD_CORE_MEMORY_TEXTURE_H
#define HD_CORE_MEMORY_TEXTURE_H

#include "core/memory/array.h"

/* What the program asked for. */
typedef struct hd_texture_request {
    CUDA_RESOURCE_DESC resource;
    CUDA_TEXTURE_DESC sampling;
    CUDA_RESOURCE_VIEW_DESC view;
    bool has_resource, has_view;
    bool opengl_clamps[3]; /* from a reference's initializer, in place of an address mode */
} hd_texture_request;

typedef struct hd_texture {
    hd_object object;
    bool is_reference;
    hd_texture_request request;
    /* A reference's format, which applies whenever it is bound to memory. */
    CUarray_format format;
    uint32_t channel_count;
    hd_array *array; /* kept, to tell when its storage has gone; null for memory */
    heddle_texture device;
} hd_texture;

extern const hd_object_type hd_texture_type;

CUresult hd_texture_create(hd_context *context, bool is_surface, const hd_texture_request *request,
                           hd_texture **texture);

/* A module's .texref, .surfref or .samplerref, bound to nothing. */
CUresult hd_texture_reference_new(hd_context *context, hd_texture_kind kind, hd_sampler sampler,
                                  uint64_t *handle);
void hd_texture_reference_free(uint64_t handle);

/* Changes a reference for later launches only: if anything changes, it first waits for the
 * context's work. May unlock. */
CUresult hd_texture_rebind(hd_texture *reference, const hd_texture_request *request);

/* heddle_host.find_texture. Needs no lock. */
const heddle_texture *hd_texture_find(heddle_context *context, uint64_t handle);

#endif
