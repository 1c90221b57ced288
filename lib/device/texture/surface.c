/* The helpers for suld, sust and sured. */
#include "device/texture/sample.h"

#include <math.h>
#include <string.h>

typedef struct surface_access {
    hd_warp *warp;
    const hd_helper_call *call;
    const heddle_texture *surface;
    hd_texture_access how;
    const hd_lanes *values; /* the operands after the coordinates */
    uint32_t value_count;
} surface_access;

/* Where a lane's `size` bytes are, or null if they are out of range and to be skipped. */
static inline uint8_t *locate(const surface_access *access, uint32_t lane, uint32_t size)
{
    const hd_texel_image *image = &access->surface->levels[0];
    const hd_lanes *operands = access->call->operands + 1;
    int64_t at[3] = {0, 0, access->how.layered ? (uint32_t)operands[0][lane] : 0};
    for (uint32_t n = 0; n < access->how.dimensions; n++)
        at[n] = (int32_t)operands[access->how.layered + n][lane];
    if (access->how.formatted)
        at[0] *= size;
    if (at[0] & (size - 1))
        hd_warp_fault(access->warp, CUDA_ERROR_MISALIGNED_ADDRESS,
                      "a surface's x is in bytes, and %d is not a multiple of %u", (int)at[0],
                      size);

    int64_t last[3] = {(int64_t)(image->row_pitch & -(size_t)size) - size, image->size[1] - 1,
                       image->size[2] - 1};
    for (uint32_t n = 0; n < 3; n++) {
        if (HD_LIKELY(at[n] >= 0 && at[n] <= last[n]))
            continue;
        if (access->how.boundary == HD_BOUNDARY_TRAP)
            hd_warp_fault(access->warp, CUDA_ERROR_ILLEGAL_ADDRESS,
                          "(%d, %d, %d) is outside a surface of %zu bytes by %d by %d", (int)at[0],
                          (int)at[1], (int)at[2], image->row_pitch, image->size[1], image->size[2]);
        if (access->how.boundary == HD_BOUNDARY_ZERO || last[n] < 0)
            return NULL;
        at[n] = at[n] < 0 ? 0 : last[n];
    }
    return image->base + at[0] + at[1] * image->row_pitch + at[2] * image->slice_pitch;
}

/* As memcpy, but with sizes that compile to one move. */
static inline void copy_element(void *to, const void *from, uint32_t size)
{
    switch (size) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    default: memcpy(to, from, 8); break;
    }
}

static inline void load(const surface_access *access, uint32_t lane)
{
    uint32_t size = access->how.element_bytes, count = access->call->result_count;
    const uint8_t *address = locate(access, lane, size * count);
    for (uint32_t i = 0; i < count; i++) {
        access->call->results[i][lane] = 0;
        if (address)
            copy_element(&access->call->results[i][lane], address + i * size, size);
    }
}

static inline void store(const surface_access *access, uint32_t lane)
{
    uint32_t size = access->how.element_bytes;
    uint8_t *address = locate(access, lane, size * access->value_count);
    for (uint32_t i = 0; address && i < access->value_count; i++)
        copy_element(address + i * size, &access->values[i][lane], size);
}

/* A 32-bit value as a channel's bits, saturating. */
static uint64_t encode(const hd_texel_format *format, uint32_t bits)
{
    if (format->kind == HD_CHANNEL_FLOAT)
        return format->channel_bytes == 4
                   ? bits
                   : hd_ir_evaluate(HD_IR_TO_HALF, HD_IR_I16, HD_IR_F32, 0, (uint64_t[3]){bits});
    bool is_signed = format->kind == HD_CHANNEL_SIGNED;
    int64_t highest = (int64_t)hd_low_bits(8 * format->channel_bytes - is_signed);
    if (format->normalized) {
        float value;
        memcpy(&value, &bits, sizeof value);
        value = isnan(value) ? 0 : fminf(fmaxf(value, is_signed ? -1 : 0), 1);
        return (uint64_t)lrintf(value * (float)highest);
    }
    int64_t value = is_signed ? (int64_t)(int32_t)bits : (int64_t)bits;
    return (uint64_t)HD_MAX(HD_MIN(value, highest), -highest - 1);
}

static inline void store_formatted(const surface_access *access, uint32_t lane)
{
    const hd_texel_format *format = &access->surface->format;
    uint8_t *address = locate(access, lane, hd_texel_bytes(format));
    for (uint32_t i = 0; address && i < HD_MIN(access->value_count, format->channel_count); i++) {
        uint64_t channel = encode(format, (uint32_t)access->values[i][lane]);
        copy_element(address + i * format->channel_bytes, &channel, format->channel_bytes);
    }
}

static inline void reduce(const surface_access *access, uint32_t lane)
{
    hd_ir_combine kind = access->how.combine;
    if (access->how.formatted && access->surface->format.kind == HD_CHANNEL_SIGNED) {
        kind = kind == HD_IR_COMBINE_UMIN ? HD_IR_COMBINE_SMIN : kind;
        kind = kind == HD_IR_COMBINE_UMAX ? HD_IR_COMBINE_SMAX : kind;
    }
    uint8_t *address = locate(access, lane, access->how.element_bytes);
    if (address)
        hd_atomic_apply(address, kind, hd_ir_int_type(8 * access->how.element_bytes),
                        access->values[0][lane], 0);
}

HD_INLINE void for_each_lane(hd_warp *warp, const hd_helper_call *call,
                             void (*run)(const surface_access *, uint32_t))
{
    surface_access access = {.warp = warp, .call = call, .how.modifier = call->modifier};
    uint32_t first_value = 1 + access.how.layered + access.how.dimensions;
    access.values = call->operands + first_value;
    access.value_count = call->operand_count - first_value;
    for (uint32_t left = call->mask; left;) {
        uint32_t lanes =
            hd_take_texture(warp, call->operands[0], HD_KIND_SURFACE, &left, &access.surface);
        hd_confine_texture(warp, call, lanes, access.surface, run != load);
        HD_FOR_LANES (lane, lanes)
            run(&access, lane);
    }
}

void hd_helper_surface_load(hd_warp *warp, const hd_helper_call *call)
{
    for_each_lane(warp, call, load);
}

void hd_helper_surface_store(hd_warp *warp, const hd_helper_call *call)
{
    if ((hd_texture_access){.modifier = call->modifier}.formatted)
        for_each_lane(warp, call, store_formatted);
    else
        for_each_lane(warp, call, store);
}

void hd_helper_surface_reduce(hd_warp *warp, const hd_helper_call *call)
{
    for_each_lane(warp, call, reduce);
}
