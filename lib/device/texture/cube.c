/* The geometry of a cubemap. */
#include "device/texture/sample.h"

#include <math.h>

/* The axes along which each face's s and t run, and its outward normal. */
static const struct {
    uint8_t axis;
    int8_t sign;
} frames[6][3] = {
    {{2, -1}, {1, -1}, {0, 1}}, {{2, 1}, {1, -1}, {0, -1}}, {{0, 1}, {2, 1}, {1, 1}},
    {{0, 1}, {2, -1}, {1, -1}}, {{0, 1}, {1, -1}, {2, 1}},  {{0, -1}, {1, -1}, {2, -1}},
};

uint32_t hd_cube_face(const float direction[3])
{
    float x = fabsf(direction[0]), y = fabsf(direction[1]), z = fabsf(direction[2]);
    uint32_t axis = z >= x && z >= y ? 2 : y >= x ? 1 : 0;
    return 2 * axis + (direction[axis] < 0);
}

hd_cube_point hd_cube_project(uint32_t face, const float direction[3])
{
    float along[3];
    for (unsigned i = 0; i < 3; i++)
        along[i] = (float)frames[face][i].sign * direction[frames[face][i].axis];
    return (hd_cube_point){face, along[0], along[1], along[2]};
}

void hd_cube_cross_edge(int32_t size, int32_t *x, int32_t *y, int32_t *slice)
{
    if (*x >= 0 && *x < size && *y >= 0 && *y < size)
        return;
    /* In half texels from the face's centre, where the face is `size` from the cube's. */
    uint32_t face = (uint32_t)*slice % 6;
    float along[3] = {2.0f * (float)*x + 1 - (float)size, 2.0f * (float)*y + 1 - (float)size,
                      (float)size};
    float direction[3] = {0};
    for (unsigned i = 0; i < 3; i++)
        direction[frames[face][i].axis] = (float)frames[face][i].sign * along[i];
    hd_cube_point point = hd_cube_project(hd_cube_face(direction), direction);
    *slice += (int32_t)point.face - (int32_t)face;
    *x = HD_MIN((int32_t)((point.s / point.major + 1) / 2 * (float)size), size - 1);
    *y = HD_MIN((int32_t)((point.t / point.major + 1) / 2 * (float)size), size - 1);
}
