/* Short paths for the commonest fetches. They give the same bits as sample.c. */
#include "device/texture/sample.h"

#include <string.h>

/* tex1Dfetch of 32-bit channels, which older programs use for every read-only array. */
static void read_buffer(const heddle_texture *texture, const hd_helper_call *call)
{
    uint32_t width = (uint32_t)texture->levels[0].size[0], count = texture->format.channel_count;
    const uint64_t *indices = call->operands[1];
    for (uint32_t c = 0; c < count; c++) {
        const uint8_t *base = texture->levels[0].base + 4 * c;
        uint64_t *result = call->results[c];
#pragma GCC unroll 8
        for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
            uint32_t index = (uint32_t)indices[lane], bits = 0;
            if (HD_LIKELY(index < width))
                memcpy(&bits, base + (size_t)index * count * 4, sizeof bits);
            result[lane] = bits;
        }
    }
}

/* Coordinates in 256ths of a texel from the first one's centre, or 0 in an idle lane. Returns the
 * greatest, so that one comparison shows whether all are in the image. The bits of a negative float
 * or a NaN are above those of 2^21, so the clamp puts them beyond any image too. */
HD_INLINE uint32_t to_fixed(const heddle_texture *texture, uint32_t axis,
                            const hd_helper_call *call, bool filtered, hd_words *restrict fixed)
{
    const uint32_t beyond = (127 + 21) << 23; /* the bits of 2^21 */
    const uint64_t *operand = call->operands[1 + axis];
    float scale = texture->normalized_coordinates ? (float)texture->levels[0].size[axis] : 1;
    uint32_t mask = call->mask, greatest = 0;
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
        union {
            uint32_t u;
            float f;
        } x = {(uint32_t)operand[lane]};
        x.f *= scale;
        x.u = HD_MIN(x.u, beyond);
        int32_t place = filtered
                            ? (((int32_t)(x.f * (2 * HD_WEIGHT_ONE)) + 1) >> 1) - HD_WEIGHT_ONE / 2
                            : (int32_t)x.f * HD_WEIGHT_ONE;
        fixed->u[lane] = (uint32_t)place & -(mask >> lane & 1);
        greatest = HD_MAX(greatest, fixed->u[lane]);
    }
    return greatest;
}

HD_INLINE void write_channels(const hd_helper_call *call, uint32_t count, const hd_words *channels)
{
    for (uint32_t c = 0; c < count; c++) {
        uint64_t *result = call->results[c];
        HD_EACH_LANE (lane)
            result[lane] = channels[c].u[lane];
    }
}

HD_INLINE void read_points(const heddle_texture *texture, const hd_helper_call *call,
                           const hd_lanes offsets)
{
    if (texture->format.channel_bytes < 4) {
        hd_words channels[4];
        hd_read_texels(texture, texture->levels[0].base, offsets, channels);
        write_channels(call, texture->format.channel_count, channels);
        return;
    }
    for (uint32_t c = 0; c < texture->format.channel_count; c++) {
        const uint8_t *base = texture->levels[0].base + 4 * c;
        uint64_t *result = call->results[c];
#pragma GCC unroll 8
        for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
            uint32_t bits;
            memcpy(&bits, base + offsets[lane], sizeof bits);
            result[lane] = bits;
        }
    }
}

/* tex2D where every footprint is inside the image, so that no address mode applies. */
HD_INLINE bool read_interior(const heddle_texture *texture, const hd_helper_call *call,
                             bool filtered)
{
    const hd_texel_image *image = &texture->levels[0];
    hd_words x, y;
    if (to_fixed(texture, 0, call, filtered, &x) > (uint32_t)(image->size[0] - 1) * HD_WEIGHT_ONE ||
        to_fixed(texture, 1, call, filtered, &y) > (uint32_t)(image->size[1] - 1) * HD_WEIGHT_ONE)
        return false;
    uint32_t texel_bytes = hd_texel_bytes(&texture->format), pitch = (uint32_t)image->row_pitch;
    uint32_t fractions = 0;
    for (uint32_t lane = 0; filtered && lane < HD_WARP_SIZE; lane++)
        fractions |= x.u[lane] | y.u[lane];
    hd_lanes offsets;
    if (fractions % HD_WEIGHT_ONE == 0) {
        HD_EACH_LANE (lane)
            offsets[lane] =
                x.u[lane] / HD_WEIGHT_ONE * texel_bytes + y.u[lane] / HD_WEIGHT_ONE * pitch;
        read_points(texture, call, offsets);
        return true;
    }

    /* The second texel along an axis is found by rounding up. So where its weight is 0, the first
     * is read again, and nothing past the edge is. */
    hd_words corners[4][4], across, down;
    for (uint32_t corner = 0; corner < 4; corner++) {
        uint32_t right = corner % 2 * (HD_WEIGHT_ONE - 1), below = corner / 2 * (HD_WEIGHT_ONE - 1);
        HD_EACH_LANE (lane)
            offsets[lane] = (x.u[lane] + right) / HD_WEIGHT_ONE * texel_bytes +
                            (y.u[lane] + below) / HD_WEIGHT_ONE * pitch;
        hd_read_texels(texture, image->base, offsets, corners[corner]);
    }
    HD_EACH_LANE (lane) {
        across.f[lane] = (float)(x.i[lane] & (HD_WEIGHT_ONE - 1)) * (1.0f / HD_WEIGHT_ONE);
        down.f[lane] = (float)(y.i[lane] & (HD_WEIGHT_ONE - 1)) * (1.0f / HD_WEIGHT_ONE);
    }
    for (uint32_t c = 0; c < texture->format.channel_count; c++) {
        hd_blend(&corners[0][c], &corners[1][c], &across);
        hd_blend(&corners[2][c], &corners[3][c], &across);
        hd_blend(&corners[0][c], &corners[2][c], &down);
    }
    write_channels(call, texture->format.channel_count, corners[0]);
    return true;
}

HD_VECTORIZED static bool read_image(const heddle_texture *texture, const hd_helper_call *call)
{
    return texture->filtered ? read_interior(texture, call, true)
                             : read_interior(texture, call, false);
}

bool hd_fetch_quickly(const heddle_texture *texture, const hd_helper_call *call)
{
    static const hd_texture_access by_index = {.dimensions = 1, .integer_coordinates = true};
    static const hd_texture_access flat = {.dimensions = 2};
    if (texture->level_count != 1)
        return false;
    if (!texture->is_buffer)
        return call->modifier == flat.modifier && texture->levels[0].slice_pitch <= UINT32_MAX &&
               read_image(texture, call);
    if (call->modifier != by_index.modifier || texture->format.channel_bytes != 4)
        return false;
    read_buffer(texture, call);
    return true;
}
