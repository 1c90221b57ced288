/* The helper for txq, suq and istypep. */
#include "device/texture/sample.h"

/* The ISA answers in OpenCL's enumerations. */
enum {
    CL_R = 0x10B0,
    CL_RG = 0x10B2,
    CL_RGBA = 0x10B5,
    CL_SNORM_INT8 = 0x10D0,
    CL_UNORM_INT8 = 0x10D2,
    CL_SIGNED_INT8 = 0x10D7,
    CL_UNSIGNED_INT8 = 0x10DA,
    CL_HALF_FLOAT = 0x10DD
};

static uint32_t channel_type(const hd_texel_format *format)
{
    uint32_t wider = format->channel_bytes / 2; /* each width follows the one before */
    if (format->kind == HD_CHANNEL_FLOAT)
        return CL_HALF_FLOAT + wider - 1;
    if (format->kind == HD_CHANNEL_SIGNED)
        return (format->normalized ? CL_SNORM_INT8 : CL_SIGNED_INT8) + wider;
    return (format->normalized ? CL_UNORM_INT8 : CL_UNSIGNED_INT8) + wider;
}

static const uint8_t address_modes[] = {[CU_TR_ADDRESS_MODE_WRAP] = 0,
                                        [CU_TR_ADDRESS_MODE_MIRROR] = 1,
                                        [HD_ADDRESS_MODE_OPENGL_CLAMP] = 2,
                                        [CU_TR_ADDRESS_MODE_CLAMP] = 3,
                                        [CU_TR_ADDRESS_MODE_BORDER] = 4};

static const hd_texture_query query_for_kind[] = {[HD_KIND_TEXTURE] = HD_QUERY_IS_TEXTURE,
                                                  [HD_KIND_SURFACE] = HD_QUERY_IS_SURFACE,
                                                  [HD_KIND_SAMPLER] = HD_QUERY_IS_SAMPLER};

static uint32_t answer_for_sampler(const hd_sampler *sampler, hd_texture_query query)
{
    switch (query) {
    case HD_QUERY_FILTER: return sampler->filtered;
    case HD_QUERY_FORCES_UNNORMALIZED: return sampler->forces_unnormalized;
    case HD_QUERY_ADDRESS_MODE_X:
    case HD_QUERY_ADDRESS_MODE_Y:
    case HD_QUERY_ADDRESS_MODE_Z:
        return address_modes[sampler->address_modes[query - HD_QUERY_ADDRESS_MODE_X]];
    default: return 0;
    }
}

static uint32_t answer(const heddle_texture *texture, hd_texture_query query, uint32_t level)
{
    if (texture->kind == HD_KIND_SAMPLER)
        return answer_for_sampler(&texture->sampler, query);
    if (level >= texture->level_count)
        return 0;
    const int32_t *size = texture->levels[level].size;
    uint32_t channels = texture->format.channel_count;
    switch (query) {
    case HD_QUERY_WIDTH: return size[0];
    case HD_QUERY_HEIGHT: return size[1];
    case HD_QUERY_DEPTH: return texture->is_layered || texture->is_cube ? 1 : size[2];
    case HD_QUERY_CHANNEL_TYPE: return channel_type(&texture->format);
    case HD_QUERY_CHANNEL_ORDER: return channels == 1 ? CL_R : channels == 2 ? CL_RG : CL_RGBA;
    case HD_QUERY_NORMALIZED: return texture->normalized_coordinates;
    case HD_QUERY_LAYERS: return texture->is_layered ? size[2] / (texture->is_cube ? 6 : 1) : 0;
    case HD_QUERY_LEVELS: return texture->is_mipmapped ? texture->level_count : 0;
    case HD_QUERY_FILTER: return texture->filtered;
    case HD_QUERY_ADDRESS_MODE_X:
    case HD_QUERY_ADDRESS_MODE_Y:
    case HD_QUERY_ADDRESS_MODE_Z:
        if (texture->stops_at_edge[query - HD_QUERY_ADDRESS_MODE_X])
            return address_modes[HD_ADDRESS_MODE_OPENGL_CLAMP];
        return address_modes[texture->address_modes[query - HD_QUERY_ADDRESS_MODE_X]];
    default: return 0; /* no array has several samples, or calls its layout linear */
    }
}

void hd_helper_texture_query(hd_warp *warp, const hd_helper_call *call)
{
    const heddle_launch *launch = warp->block->launch;
    hd_texture_query query = call->modifier;
    HD_FOR_LANES (lane, call->mask) {
        const heddle_texture *texture =
            launch->host->find_texture(launch->context, call->operands[0][lane]);
        if (query >= HD_QUERY_IS_TEXTURE)
            call->results[0][lane] = texture && query_for_kind[texture->kind] == query;
        else if (texture)
            call->results[0][lane] = answer(texture, query, (uint32_t)call->operands[1][lane]);
        else
            hd_warp_fault(warp, CUDA_ERROR_ILLEGAL_ADDRESS,
                          "a query of what is not a texture, sampler or surface");
    }
}
