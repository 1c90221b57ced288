/* A texture or a surface as device code sees it. The core fills this in, and does not change it
 * while a kernel runs. */
#ifndef HD_DEVICE_TEXTURE_TEXTURE_H
#define HD_DEVICE_TEXTURE_TEXTURE_H

#include "ir/helpers/sampler.h"

#include <cuda.h>
#include <heddle/driver.h>

enum { HD_MAX_LEVELS = 18 };

typedef enum hd_channel_kind {
    HD_CHANNEL_UNSIGNED,
    HD_CHANNEL_SIGNED,
    HD_CHANNEL_FLOAT
} hd_channel_kind;

typedef struct hd_texel_format {
    hd_channel_kind kind;
    uint32_t channel_bytes, channel_count;
    bool normalized; /* integers stand for fractions of their range */
} hd_texel_format;

static inline uint32_t hd_texel_bytes(const hd_texel_format *format)
{
    return format->channel_bytes * format->channel_count;
}

/* Texels in rows, and rows in slices. Layers and a cube's faces are slices too. */
typedef struct hd_texel_image {
    uint8_t *base;
    int32_t size[3]; /* each at least 1 */
    size_t row_pitch, slice_pitch;
} hd_texel_image;

/* A sampler is bound to nothing. */
typedef enum hd_texture_kind { HD_KIND_TEXTURE, HD_KIND_SURFACE, HD_KIND_SAMPLER } hd_texture_kind;

struct heddle_texture {
    hd_texel_format format;
    hd_texture_kind kind;
    hd_sampler sampler;
    bool is_buffer; /* plain memory in one dimension: unfiltered, and zero outside */
    bool is_pitched, is_layered, is_cube, is_mipmapped;
    uint32_t level_count; /* 0 for a reference that is bound to nothing */

    /* Wrap and mirror come only with normalized coordinates, and filtering only with floats. */
    CUaddress_mode address_modes[3];
    bool stops_at_edge[3]; /* with the border mode, this makes OpenGL's clamp */
    bool normalized_coordinates, filtered, filtered_levels, srgb, seamless;
    float level_bias, lowest_level, highest_level;
    uint32_t border[4]; /* each channel's bits */

    hd_texel_image levels[HD_MAX_LEVELS];
};

static inline bool hd_can_filter(const heddle_texture *texture)
{
    return !texture->is_buffer &&
           (texture->format.kind == HD_CHANNEL_FLOAT || texture->format.normalized);
}

/* Grants as much of what `sampler` asks as this kind of texture allows. */
static inline void hd_apply_sampler(heddle_texture *texture, hd_sampler sampler)
{
    texture->sampler = sampler;
    texture->filtered = sampler.filtered && hd_can_filter(texture);
    texture->normalized_coordinates =
        !texture->is_buffer &&
        (texture->is_mipmapped || (sampler.normalized && !sampler.forces_unnormalized));
    for (unsigned axis = 0; axis < 3; axis++) {
        CUaddress_mode mode = sampler.address_modes[axis];
        texture->stops_at_edge[axis] =
            sampler.address_modes[axis] == HD_ADDRESS_MODE_OPENGL_CLAMP && !texture->is_buffer &&
            !texture->seamless;
        if (texture->is_buffer || texture->stops_at_edge[axis])
            mode = CU_TR_ADDRESS_MODE_BORDER;
        else if (texture->seamless ||
                 (mode != CU_TR_ADDRESS_MODE_BORDER && !texture->normalized_coordinates))
            mode = CU_TR_ADDRESS_MODE_CLAMP;
        texture->address_modes[axis] = mode;
    }
}

#endif
