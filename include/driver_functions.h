/* Constructors for the structures that describe 3D memory. */
#ifndef __DRIVER_FUNCTIONS_H__
#define __DRIVER_FUNCTIONS_H__

#include "driver_types.h"

HEDDLE_INLINE struct cudaPitchedPtr make_cudaPitchedPtr(void *base, size_t pitch, size_t width,
                                                        size_t height)
{
    struct cudaPitchedPtr made = {base, pitch, width, height};
    return made;
}

HEDDLE_INLINE struct cudaPos make_cudaPos(size_t x, size_t y, size_t z)
{
    struct cudaPos made = {x, y, z};
    return made;
}

HEDDLE_INLINE struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth)
{
    struct cudaExtent made = {width, height, depth};
    return made;
}

#endif
