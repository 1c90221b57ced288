/* Sampling a texture for a whole warp at once. Every step is a plain loop over all 32 lanes, which
 * the C compiler vectorizes. Any coordinates are safe, so idle lanes need no mask. */
#ifndef HD_DEVICE_TEXTURE_SAMPLE_H
#define HD_DEVICE_TEXTURE_SAMPLE_H

#include "device/helper.h"
#include "device/texture/texture.h"
#include "device/vectorize.h"
#include "ir/helpers/texture.h"

/* The hardware's interpolation weights have 8 fractional bits. */
enum { HD_WEIGHT_BITS = 8, HD_WEIGHT_ONE = 1 << HD_WEIGHT_BITS };

/* A weight of 0 ignores the second texel, even an infinity or a NaN. */
HD_INLINE void hd_blend(hd_words *restrict first, const hd_words *restrict second,
                        const hd_words *restrict weight)
{
    hd_words mixed;
    HD_EACH_LANE (lane)
        mixed.f[lane] = first->f[lane] + weight->f[lane] * (second->f[lane] - first->f[lane]);
    HD_EACH_LANE (lane) {
        uint32_t keep = -(uint32_t)((weight->u[lane] == 0) | (first->u[lane] == second->u[lane]));
        first->u[lane] = (first->u[lane] & keep) | (mixed.u[lane] & ~keep);
    }
}

typedef struct hd_sample {
    hd_texture_access access;
    uint32_t dimensions; /* of a slice: a cube's coordinates are already on a face */
    hd_words coordinates[3], offsets[3];
    hd_words slice; /* the layer, or face; in range */
    hd_words depth; /* to compare each texel with */
} hd_sample;

/* Fills in the texture's channels, or all four of a gather. */
void hd_sample_level(const heddle_texture *texture, uint32_t level, const hd_sample *sample,
                     hd_words channels[4]);

/* The commonest fetches, when all the lanes use one texture. Returns false if this is not one;
 * otherwise it has written the results of the texture's channels. */
bool hd_fetch_quickly(const heddle_texture *texture, const hd_helper_call *call);

/* Reads and converts the texel at each lane's byte offset from `base`. */
void hd_read_texels(const heddle_texture *texture, const uint8_t *base, const hd_lanes offsets,
                    hd_words channels[4]);

/* A direction as a face, and as coordinates on it that run from -`major` to `major`. */
typedef struct hd_cube_point {
    uint32_t face;
    float s, t, major;
} hd_cube_point;

uint32_t hd_cube_face(const float direction[3]);
hd_cube_point hd_cube_project(uint32_t face, const float direction[3]);
/* Moves a texel that is one beyond a face's edge to the face that is there. */
void hd_cube_cross_edge(int32_t size, int32_t *x, int32_t *y, int32_t *slice);

/* Takes from `*lanes` those that have the same handle as its lowest, and returns them. Faults
 * unless that is a live object of that kind. */
uint32_t hd_take_texture(hd_warp *warp, const hd_lanes handles, hd_texture_kind kind,
                         uint32_t *lanes, const heddle_texture **texture);

/* Faults unless the kernel may use the texture's memory, which may be another context's, or may
 * have been freed since. An array's levels and slices all have one owner, so only its first slice
 * is tested. */
static inline void hd_confine_texture(hd_warp *warp, const hd_helper_call *call, uint32_t lanes,
                                      const heddle_texture *texture, bool is_write)
{
    const hd_texel_image *image = &texture->levels[0];
    if (texture->level_count)
        hd_helper_confine(warp, call, (uint32_t)__builtin_ctz(lanes), image->base,
                          (size_t)(image->size[1] - 1) * image->row_pitch +
                              (size_t)image->size[0] * hd_texel_bytes(&texture->format),
                          is_write);
}

#endif
