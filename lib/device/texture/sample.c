/* Addressing and filtering within one level. */
#include "device/texture/sample.h"

#include <math.h>

/* One dimension of a footprint: a texel, and the next one if it is filtered. */
typedef struct axis {
    hd_words index[2];
    hd_words outside[2]; /* nonzero where the border's colour applies */
    hd_words weight;     /* of the second */
} axis;

/* Scales, and keeps within 2^exponent of zero; a NaN gives 0. Working on the bits lets the
 * compiler vectorize this without being told that floating-point exceptions do not matter. */
HD_INLINE void scale_within(hd_words *x, float scale, int32_t exponent)
{
    HD_EACH_LANE (lane)
        x->f[lane] *= scale;
    HD_EACH_LANE (lane) {
        int32_t magnitude = x->i[lane] & INT32_MAX;
        int32_t bounded = HD_MIN(magnitude, (127 + exponent) << 23) & -(magnitude <= 0x7F800000);
        x->i[lane] = bounded | (x->i[lane] & INT32_MIN);
    }
}

HD_INLINE int32_t round_down(float x)
{
    int32_t whole = (int32_t)x;
    return whole - (x < (float)whole);
}

HD_INLINE int32_t period_of(CUaddress_mode mode)
{
    return mode == CU_TR_ADDRESS_MODE_WRAP ? 1 : mode == CU_TR_ADDRESS_MODE_MIRROR ? 2 : 0;
}

/* The first texel and the weight, before the address mode has brought them into range. */
HD_INLINE void locate(const heddle_texture *texture, CUaddress_mode mode, int32_t size, bool pairs,
                      const hd_words *restrict coordinate, axis *restrict a)
{
    hd_words x = *coordinate;
    if (period_of(mode)) {
        /* Dropping whole periods is exact, and keeps the fraction through the scaling. */
        float period = (float)period_of(mode), inverse = 1 / period;
        scale_within(&x, 1, 30);
        HD_EACH_LANE (lane)
            x.f[lane] -= (float)(int32_t)(x.f[lane] * inverse) * period;
    }
    scale_within(&x, texture->normalized_coordinates ? (float)size : 1, pairs ? 21 : 30);
    if (!pairs) {
        HD_EACH_LANE (lane)
            a->index[0].i[lane] = round_down(x.f[lane]);
        return;
    }
    HD_EACH_LANE (lane) {
        /* To the nearest 1/256, measured from the first texel's centre. */
        int32_t doubled = round_down(x.f[lane] * (2 * HD_WEIGHT_ONE));
        int32_t fixed = ((doubled + 1) >> 1) - HD_WEIGHT_ONE / 2;
        a->index[0].i[lane] = fixed >> HD_WEIGHT_BITS;
        a->weight.f[lane] = (float)(fixed & (HD_WEIGHT_ONE - 1)) * (1.0f / HD_WEIGHT_ONE);
    }
}

/* `near` promises that an index is within two periods of the range. */
HD_INLINE void apply_mode(CUaddress_mode mode, int32_t size, bool near, hd_words *restrict index,
                          hd_words *restrict outside)
{
    int32_t period = period_of(mode) * size;
    if (period && !near) {
        HD_EACH_LANE (lane)
            index->i[lane] %= period;
    }
    if (period) {
        HD_EACH_LANE (lane) {
            int32_t i = index->i[lane];
            i += i < 0 ? period : 0;
            i += i < 0 ? period : 0;
            i -= i >= period ? period : 0;
            index->i[lane] = i < size ? i : period - 1 - i;
        }
    }
    int32_t border = mode == CU_TR_ADDRESS_MODE_BORDER;
    HD_EACH_LANE (lane) {
        int32_t i = index->i[lane], clamped = HD_MIN(HD_MAX(i, 0), size - 1);
        outside->i[lane] = (i != clamped) & border;
        index->i[lane] = clamped;
    }
}

/* Brings a footprint back until its centre is on the image's edge. */
static void stop_at_edge(int32_t size, bool pairs, axis *a)
{
    int32_t first = pairs ? -1 : 0, last = size - 1;
    HD_EACH_LANE (lane) {
        int32_t index = a->index[0].i[lane];
        a->index[0].i[lane] = HD_MIN(HD_MAX(index, first), last);
        if (!pairs)
            continue;
        float weight = a->weight.f[lane];
        bool before = index < first || (index == first && weight < 0.5f);
        bool beyond = index > last || (index == last && weight > 0.5f);
        a->weight.f[lane] = before || beyond ? 0.5f : weight;
    }
}

HD_INLINE void find_axis(const heddle_texture *texture, const hd_texel_image *image,
                         const hd_sample *sample, uint32_t dimension, bool pairs, axis *restrict a)
{
    CUaddress_mode mode = texture->address_modes[dimension];
    int32_t size = image->size[dimension];
    if (sample->access.integer_coordinates)
        a->index[0] = sample->coordinates[dimension];
    else
        locate(texture, mode, size, pairs, &sample->coordinates[dimension], a);
    if (sample->access.has_offsets) {
        HD_EACH_LANE (lane)
            a->index[0].u[lane] += sample->offsets[dimension].u[lane];
    }
    if (texture->stops_at_edge[dimension])
        stop_at_edge(size, pairs, a);
    if (pairs) {
        HD_EACH_LANE (lane)
            a->index[1].u[lane] = a->index[0].u[lane] + 1;
    }
    if (pairs && texture->seamless)
        return;
    bool near = !sample->access.integer_coordinates && !sample->access.has_offsets;
    for (unsigned side = 0; side <= (unsigned)pairs; side++)
        apply_mode(mode, size, near, &a->index[side], &a->outside[side]);
}

/* The byte offsets of a seamless cubemap's corner, which may be on another face. */
static void cross_edges(const hd_texel_image *image, uint32_t texel_bytes, const hd_words *x,
                        const hd_words *y, const hd_words *slice, hd_lanes offsets)
{
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
        int32_t at[3] = {x->i[lane], y->i[lane], slice->i[lane]};
        hd_cube_cross_edge(image->size[0], &at[0], &at[1], &at[2]);
        offsets[lane] =
            (size_t)at[0] * texel_bytes + at[1] * image->row_pitch + at[2] * image->slice_pitch;
    }
}

/* CUDA has no setting for the comparison, so it is OpenGL's default. */
static void compare_depths(const hd_words *depth, uint32_t channel_count, hd_words *channels)
{
    for (uint32_t c = 0; c < channel_count; c++) {
        HD_EACH_LANE (lane)
            channels[c].f[lane] = depth->f[lane] <= channels[c].f[lane] ? 1.0f : 0.0f;
    }
}

/* Bit n of `corner` chooses the side in dimension n. */
HD_INLINE void read_corner(const heddle_texture *texture, const hd_texel_image *image,
                           const hd_sample *sample, const axis *axes, uint32_t dimensions,
                           bool pairs, uint32_t corner, hd_words *restrict channels)
{
    const hd_words *x = &axes[0].index[corner & 1], *y = &axes[1].index[corner >> 1 & 1];
    const hd_words *z = dimensions == 3 ? &axes[2].index[corner >> 2] : &sample->slice;
    uint32_t texel_bytes = hd_texel_bytes(&texture->format);
    hd_lanes offsets;
    if (dimensions == 2 && pairs && texture->seamless) {
        cross_edges(image, texel_bytes, x, y, z, offsets);
    } else if (HD_LIKELY(image->slice_pitch * image->size[2] <= UINT32_MAX)) {
        uint32_t row_pitch = (uint32_t)image->row_pitch, slice_pitch = (uint32_t)image->slice_pitch;
        HD_EACH_LANE (lane)
            offsets[lane] = x->u[lane] * texel_bytes +
                            (dimensions > 1 ? y->u[lane] * row_pitch : 0) +
                            z->u[lane] * slice_pitch;
    } else {
        HD_EACH_LANE (lane)
            offsets[lane] = (size_t)x->u[lane] * texel_bytes +
                            (dimensions > 1 ? y->u[lane] * image->row_pitch : 0) +
                            z->u[lane] * image->slice_pitch;
    }
    hd_read_texels(texture, image->base, offsets, channels);

    for (uint32_t n = 0; n < dimensions; n++) {
        if (texture->address_modes[n] != CU_TR_ADDRESS_MODE_BORDER)
            continue;
        const hd_words *outside = &axes[n].outside[corner >> n & 1];
        for (uint32_t c = 0; c < texture->format.channel_count; c++) {
            uint32_t border = texture->border[c];
            HD_EACH_LANE (lane) {
                uint32_t chosen = -outside->u[lane];
                channels[c].u[lane] = (border & chosen) | (channels[c].u[lane] & ~chosen);
            }
        }
    }
    if (sample->access.compares)
        compare_depths(&sample->depth, texture->format.channel_count, channels);
}

/* `dimensions` and `pairs` are constants, so that each case gets its own code. */
HD_INLINE void sample_as(const heddle_texture *texture, const hd_texel_image *image,
                         const hd_sample *sample, uint32_t dimensions, bool pairs,
                         hd_words *restrict channels)
{
    axis axes[3];
    for (uint32_t n = 0; n < dimensions; n++)
        find_axis(texture, image, sample, n, pairs, &axes[n]);
    if (!pairs) {
        read_corner(texture, image, sample, axes, dimensions, false, 0, channels);
        return;
    }
    hd_words corners[8][4];
    uint32_t count = 1u << dimensions, channel_count = texture->format.channel_count;
    for (uint32_t corner = 0; corner < count; corner++)
        read_corner(texture, image, sample, axes, dimensions, true, corner, corners[corner]);

    if (dimensions == 2 && sample->access.gathers) {
        static const uint8_t counterclockwise[] = {2, 3, 1, 0};
        uint32_t channel = sample->access.channel;
        for (uint32_t c = 0; c < 4; c++)
            channels[c] = channel < channel_count ? corners[counterclockwise[c]][channel]
                                                  : (hd_words){.i = {0}};
        return;
    }
    for (uint32_t c = 0; c < channel_count; c++) {
        for (uint32_t n = 0, step = 1; n < dimensions; n++, step *= 2) {
            for (uint32_t corner = 0; corner < count; corner += 2 * step)
                hd_blend(&corners[corner][c], &corners[corner + step][c], &axes[n].weight);
        }
        channels[c] = corners[0][c];
    }
}

HD_VECTORIZED static void sample_level(const heddle_texture *texture, const hd_texel_image *image,
                                       const hd_sample *sample, hd_words *restrict channels)
{
    bool pairs =
        sample->access.gathers || (texture->filtered && !sample->access.integer_coordinates);
    switch (2 * sample->dimensions + pairs) {
    case 2: sample_as(texture, image, sample, 1, false, channels); break;
    case 3: sample_as(texture, image, sample, 1, true, channels); break;
    case 4: sample_as(texture, image, sample, 2, false, channels); break;
    case 5: sample_as(texture, image, sample, 2, true, channels); break;
    case 6: sample_as(texture, image, sample, 3, false, channels); break;
    default: sample_as(texture, image, sample, 3, true, channels); break;
    }
}

void hd_sample_level(const heddle_texture *texture, uint32_t level, const hd_sample *sample,
                     hd_words channels[4])
{
    sample_level(texture, &texture->levels[level], sample, channels);
}
