/* The modifiers of the helpers in texture.def. */
#ifndef HD_IR_HELPERS_TEXTURE_H
#define HD_IR_HELPERS_TEXTURE_H

#include "util/base.h"

typedef enum hd_level_mode { HD_LEVEL_BASE, HD_LEVEL_GIVEN, HD_LEVEL_GRADIENT } hd_level_mode;
typedef enum hd_boundary { HD_BOUNDARY_TRAP, HD_BOUNDARY_CLAMP, HD_BOUNDARY_ZERO } hd_boundary;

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

typedef enum hd_texture_query {
#define HD_TEXTURE_QUERY(name, word) HD_QUERY_##name,
#include "ir/helpers/texture_queries.def"
#undef HD_TEXTURE_QUERY
    /* For istypep. These never fault. */
    HD_QUERY_IS_TEXTURE,
    HD_QUERY_IS_SURFACE,
    HD_QUERY_IS_SAMPLER,
    HD_TEXTURE_QUERY_COUNT
} hd_texture_query;

#endif
