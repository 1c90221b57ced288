/* What lowering and the texture helpers agree on: each helper's modifier and operands. */
#ifndef HD_DEVICE_TEXTURE_ACCESS_H
#define HD_DEVICE_TEXTURE_ACCESS_H

#include "util/base.h"

typedef enum hd_level_mode { HD_LEVEL_BASE, HD_LEVEL_GIVEN, HD_LEVEL_GRADIENT } hd_level_mode;
typedef enum hd_boundary { HD_BOUNDARY_TRAP, HD_BOUNDARY_CLAMP, HD_BOUNDARY_ZERO } hd_boundary;

/* The operands are the handle; a layer if `layered`; a coordinate for each dimension; and then
 *   TEXTURE_FETCH   a level, or two gradients; offsets if `has_offsets`; a depth if `compares`; and
 *                   a sampler's handle if `has_sampler`. It has 4 results.
 *   SURFACE_STORE   the elements. Those of a formatted store are a texel's channels.
 *   SURFACE_REDUCE  the value. */
typedef union hd_texture_access {
    uint32_t modifier;
    struct {
        uint32_t dimensions : 2; /* 3 for a cube */
        uint32_t layered : 1;
        /* Textures. */
        uint32_t cube : 1, integer_coordinates : 1, has_offsets : 1, has_sampler : 1, compares : 1;
        uint32_t level_mode : 2;           /* hd_level_mode */
        uint32_t gathers : 1, channel : 2; /* one channel of four texels, unfiltered */
        /* Surfaces. */
        uint32_t element_bytes : 4;
        uint32_t boundary : 2;  /* hd_boundary */
        uint32_t formatted : 1; /* x counts texels or elements, not bytes */
        uint32_t combine : 4;   /* hd_ir_combine */
    };
} hd_texture_access;

/* TEXTURE_QUERY's modifier. Its operands are the handle and a level. The order is that of
 * HD_QUERY_WORDS, after which come the three that never fault. */
typedef enum hd_texture_query {
    HD_QUERY_WIDTH,
    HD_QUERY_HEIGHT,
    HD_QUERY_DEPTH,
    HD_QUERY_CHANNEL_TYPE,
    HD_QUERY_CHANNEL_ORDER,
    HD_QUERY_NORMALIZED,
    HD_QUERY_LAYERS,
    HD_QUERY_LEVELS,
    HD_QUERY_SAMPLES,
    HD_QUERY_FILTER,
    HD_QUERY_ADDRESS_MODE_X,
    HD_QUERY_ADDRESS_MODE_Y,
    HD_QUERY_ADDRESS_MODE_Z,
    HD_QUERY_LINEAR_LAYOUT,
    HD_QUERY_FORCES_UNNORMALIZED,
    HD_QUERY_IS_TEXTURE,
    HD_QUERY_IS_SURFACE,
    HD_QUERY_IS_SAMPLER
} hd_texture_query;

#define HD_QUERY_WORDS                                                                 \
    "width height depth channel_data_type channel_order normalized_coords array_size " \
    "num_mipmap_levels num_samples filter_mode addr_mode_0 addr_mode_1 addr_mode_2 "   \
    "memory_layout force_unnormalized_coords"

#endif
