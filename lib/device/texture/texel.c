/* Reading texels of each format. */
#include "device/texture/sample.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

static float linear_of_srgb[256];

static void tabulate_srgb(void)
{
    for (unsigned code = 0; code < HD_COUNT(linear_of_srgb); code++) {
        double x = code / 255.0;
        linear_of_srgb[code] = (float)(x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4));
    }
}

/* Unrolled, these are loads that overlap, or a vector put together in registers. */
#define LOAD(type)                                                                \
    _Pragma("GCC unroll 32") for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) \
    {                                                                             \
        type value;                                                               \
        memcpy(&value, base + offsets[lane], sizeof value);                       \
        channel->i[lane] = (int32_t)value;                                        \
    }

HD_INLINE void load_channel(const hd_texel_format *format, const uint8_t *base,
                            const hd_lanes offsets, hd_words *restrict channel)
{
    if (format->channel_bytes == 4)
        LOAD(int32_t)
    else if (format->channel_bytes == 2)
        LOAD(uint16_t)
    else
        LOAD(uint8_t)
    if (format->kind == HD_CHANNEL_SIGNED) {
        uint32_t sign = 1u << (8 * format->channel_bytes - 1);
        HD_EACH_LANE (lane)
            channel->u[lane] = (channel->u[lane] ^ sign) - sign;
    }
}

HD_INLINE void widen_halves(hd_words *channel)
{
    HD_EACH_LANE (lane) {
        /* Moved into a float's fields, a half is its value over 2^112, even a subnormal one. */
        uint32_t half = channel->u[lane], magnitude = (half & 0x7FFF) << 13;
        channel->u[lane] = magnitude | (half & 0x8000) << 16;
        channel->f[lane] *= 0x1p112f;
        channel->u[lane] |= magnitude >= 0x7C00u << 13 ? 0x7F800000 : 0;
    }
}

HD_VECTORIZED static void read_texels(const heddle_texture *texture, const uint8_t *base,
                                      const hd_lanes offsets, hd_words *restrict channels)
{
    const hd_texel_format format = texture->format;
    for (uint32_t c = 0; c < format.channel_count; c++) {
        hd_words *channel = &channels[c];
        load_channel(&format, base + c * format.channel_bytes, offsets, channel);
        if (texture->srgb && c < 3) {
            static pthread_once_t once = PTHREAD_ONCE_INIT;
            pthread_once(&once, tabulate_srgb);
            HD_EACH_LANE (lane)
                channel->f[lane] = linear_of_srgb[channel->u[lane]];
        } else if (format.normalized) {
            /* Both of the two lowest signed values are -1. */
            int32_t highest =
                (int32_t)hd_low_bits(8 * format.channel_bytes - (format.kind == HD_CHANNEL_SIGNED));
            HD_EACH_LANE (lane)
                channel->f[lane] = (float)HD_MAX(channel->i[lane], -highest) / (float)highest;
        } else if (format.kind == HD_CHANNEL_FLOAT && format.channel_bytes == 2) {
            widen_halves(channel);
        }
    }
}

void hd_read_texels(const heddle_texture *texture, const uint8_t *base, const hd_lanes offsets,
                    hd_words channels[4])
{
    read_texels(texture, base, offsets, channels);
}
