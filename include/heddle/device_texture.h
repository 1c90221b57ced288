/* Textures and surfaces in device code, through objects and through references. */
#ifndef HEDDLE_DEVICE_TEXTURE_H
#define HEDDLE_DEVICE_TEXTURE_H

#include <channel_descriptor.h>

#define __HEDDLE_TEXTURE static __inline__ __attribute__((device, always_inline, nodebug))
/* Passes on a parenthesised list. */
#define __HEDDLE_LIST(...) __VA_ARGS__

#include "texture/reference.h"

#include "texture/fetch.h"
#include "texture/surface.h"

#undef __HEDDLE_TEXTURE
#undef __HEDDLE_LIST

#endif
