/* The helper for tex and tld4: chooses the texture, the layer, the face and the levels. */
#include "device/texture/sample.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

HD_VECTORIZED static bool all_equal(const hd_lanes values, uint64_t value)
{
    uint64_t differences = 0;
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
        differences |= values[lane] ^ value;
    return !differences;
}

uint32_t hd_take_texture(hd_warp *warp, const hd_lanes handles, hd_texture_kind kind,
                         uint32_t *lanes, const heddle_texture **texture)
{
    static const char *const names[] = {"texture", "surface", "sampler"};
    const heddle_launch *launch = warp->block->launch;
    uint64_t handle = handles[__builtin_ctz(*lanes)];
    *texture = launch->host->find_texture(launch->context, handle);
    if (!*texture || (*texture)->kind != kind)
        hd_warp_fault(warp, CUDA_ERROR_ILLEGAL_ADDRESS,
                      "%#" PRIx64 " is not a %s of this context, or its array has been freed",
                      handle, names[kind]);
    uint32_t taken = *lanes;
    if (!all_equal(handles, handle)) {
        HD_FOR_LANES (lane, *lanes)
            taken ^= (uint32_t)(handles[lane] != handle) << lane;
    }
    *lanes &= ~taken;
    return taken;
}

/* Narrows `count` operands, and returns those that follow. */
HD_INLINE const hd_lanes *read_words(const hd_lanes *operands, uint32_t count,
                                     hd_words *restrict words)
{
    for (uint32_t n = 0; n < count; n++) {
        HD_EACH_LANE (lane)
            words[n].u[lane] = (uint32_t)operands[n][lane];
    }
    return operands + count;
}

/* Turns directions, and their gradients if there are any, into coordinates on faces. */
static void project_on_cube(hd_sample *sample, hd_words gradients[2][3], int32_t slice_count)
{
    hd_words *at = sample->coordinates;
    HD_EACH_LANE (lane) {
        float direction[3] = {at[0].f[lane], at[1].f[lane], at[2].f[lane]};
        hd_cube_point point = hd_cube_project(hd_cube_face(direction), direction);
        float s = point.s / point.major, t = point.t / point.major;
        at[0].f[lane] = (s + 1) / 2;
        at[1].f[lane] = (t + 1) / 2;
        sample->slice.i[lane] =
            HD_MIN(sample->slice.i[lane] + (int32_t)point.face, slice_count - 1);
        for (unsigned n = 0; n < 2 && sample->access.level_mode == HD_LEVEL_GRADIENT; n++) {
            hd_words *g = gradients[n];
            hd_cube_point change =
                hd_cube_project(point.face, (float[]){g[0].f[lane], g[1].f[lane], g[2].f[lane]});
            g[0].f[lane] = (change.s - s * change.major) / point.major / 2;
            g[1].f[lane] = (change.t - t * change.major) / point.major / 2;
        }
    }
    sample->dimensions = 2;
}

/* The level whose texels are as large as the longer gradient. */
static float level_of_gradients(const heddle_texture *texture, uint32_t dimensions,
                                hd_words gradients[2][3], uint32_t lane)
{
    float squares[2] = {0, 0};
    for (unsigned n = 0; n < 2; n++) {
        for (uint32_t axis = 0; axis < dimensions; axis++) {
            float texels = gradients[n][axis].f[lane] * (float)texture->levels[0].size[axis];
            squares[n] += texels * texels;
        }
    }
    return log2f(fmaxf(squares[0], squares[1])) / 2;
}

/* Samples each level that some lane needs, once. `detail` has the levels or the gradients. */
static void sample_levels(const heddle_texture *texture, const hd_sample *sample,
                          hd_words detail[2][3], uint32_t lanes, hd_words channels[4])
{
    uint32_t as_first[HD_MAX_LEVELS + 1] = {0}, as_second[HD_MAX_LEVELS + 1] = {0};
    float weights[HD_WARP_SIZE];
    HD_FOR_LANES (lane, lanes) {
        float level = texture->level_bias;
        if (sample->access.level_mode == HD_LEVEL_GIVEN)
            level += detail[0][0].f[lane];
        else if (sample->access.level_mode == HD_LEVEL_GRADIENT)
            level += level_of_gradients(texture, sample->dimensions, detail, lane);
        level = fminf(fmaxf(level, texture->lowest_level), texture->highest_level);
        level = fminf(fmaxf(level, 0), (float)(texture->level_count - 1));
        uint32_t fixed =
            (uint32_t)lroundf(texture->filtered_levels ? level * 256 : roundf(level) * 256);
        as_first[fixed / 256] |= 1u << lane;
        as_second[fixed / 256 + 1] |= (uint32_t)(fixed % 256 != 0) << lane;
        weights[lane] = (float)(fixed % 256) / 256;
    }
    for (uint32_t level = 0; level < texture->level_count; level++) {
        if (!(as_first[level] | as_second[level]))
            continue;
        hd_words here[4];
        hd_sample_level(texture, level, sample, here);
        for (uint32_t c = 0; c < texture->format.channel_count; c++) {
            HD_FOR_LANES (lane, as_first[level])
                channels[c].u[lane] = here[c].u[lane];
            HD_FOR_LANES (lane, as_second[level])
                channels[c].f[lane] += weights[lane] * (here[c].f[lane] - channels[c].f[lane]);
        }
    }
}

/* Returns how many channels it has filled in. */
HD_INLINE uint32_t fetch_texture(const heddle_texture *texture, const hd_helper_call *call,
                                 uint32_t lanes, hd_words channels[4])
{
    hd_sample sample;
    hd_words detail[2][3];
    hd_texture_access access = {.modifier = call->modifier};
    sample.access = access;
    sample.dimensions = access.dimensions;

    const hd_lanes *operands = call->operands + 1;
    int32_t slice_count = texture->levels[0].size[2];
    uint32_t faces = access.cube ? 6 : 1, last_layer = 0;
    if (access.layered && (texture->is_layered || texture->is_cube))
        last_layer = (uint32_t)slice_count / faces - ((uint32_t)slice_count >= faces);
    HD_EACH_LANE (lane)
        sample.slice.u[lane] = HD_MIN((uint32_t)operands[0][lane], last_layer) * faces;
    operands = read_words(operands + access.layered, access.dimensions, sample.coordinates);
    if (access.level_mode == HD_LEVEL_GIVEN)
        operands = read_words(operands, 1, detail[0]);
    for (unsigned n = 0; n < 2 && access.level_mode == HD_LEVEL_GRADIENT; n++)
        operands = read_words(operands, access.dimensions, detail[n]);
    if (access.has_offsets)
        operands = read_words(operands, access.dimensions, sample.offsets);
    if (access.compares)
        read_words(operands, 1, &sample.depth);
    if (access.cube)
        project_on_cube(&sample, detail, slice_count);

    if (texture->level_count > 1 && !access.gathers)
        sample_levels(texture, &sample, detail, lanes, channels);
    else
        hd_sample_level(texture, 0, &sample, channels);
    return access.gathers ? 4 : texture->format.channel_count;
}

/* Takes the lanes that have both the texture and the sampler of the lowest, and joins the two. */
static uint32_t take_pair(hd_warp *warp, const hd_helper_call *call, uint32_t *left,
                          heddle_texture *joined)
{
    const heddle_texture *texture, *sampler;
    uint32_t others = *left;
    uint32_t alike = hd_take_texture(warp, call->operands[0], HD_KIND_TEXTURE, &others, &texture);
    uint32_t lanes = hd_take_texture(warp, call->operands[call->operand_count - 1], HD_KIND_SAMPLER,
                                     &alike, &sampler);
    *left &= ~lanes;
    hd_sampler asked = sampler->sampler;
    asked.normalized = texture->sampler.normalized;
    *joined = *texture;
    hd_apply_sampler(joined, asked);
    return lanes;
}

HD_VECTORIZED static void fetch(hd_warp *warp, const hd_helper_call *call)
{
    hd_texture_access access = {.modifier = call->modifier};
    for (uint32_t left = call->mask; left;) {
        heddle_texture joined;
        const heddle_texture *texture = &joined;
        uint32_t lanes = access.has_sampler ? take_pair(warp, call, &left, &joined)
                                            : hd_take_texture(warp, call->operands[0],
                                                              HD_KIND_TEXTURE, &left, &texture);
        if (texture->seamless && !access.cube)
            hd_warp_fault(warp, CUDA_ERROR_ILLEGAL_ADDRESS,
                          "a seamless cubemap is read as a flat texture");
        hd_confine_texture(warp, call, lanes, texture, false);
        hd_words channels[4];
        uint32_t done = 0, count = 0;
        if (lanes == call->mask && hd_fetch_quickly(texture, call)) {
            done = texture->format.channel_count;
        } else if (texture->level_count) {
            count = fetch_texture(texture, call, lanes, channels);
        }
        for (uint32_t c = done; c < call->result_count; c++) {
            uint64_t *restrict result = call->results[c];
            if (lanes != call->mask) {
                HD_FOR_LANES (lane, lanes)
                    result[lane] = c < count ? channels[c].u[lane] : 0;
            } else if (c < count) {
                HD_EACH_LANE (lane)
                    result[lane] = channels[c].u[lane];
            } else {
                HD_EACH_LANE (lane)
                    result[lane] = 0;
            }
        }
    }
}

void hd_helper_texture_fetch(hd_warp *warp, const hd_helper_call *call)
{
    fetch(warp, call);
}
