/* What compilers emit for texture<> and surface<> variables. */
#ifndef HD_CUDART_TEXTURE_REFERENCE_H
#define HD_CUDART_TEXTURE_REFERENCE_H

#include "cudart/registry.h"

void __cudaRegisterTexture(void **handle, const struct textureReference *variable,
                           const void **device_address, const char *name, int dimensions,
                           int read_mode, int external);
void __cudaRegisterSurface(void **handle, const struct surfaceReference *variable,
                           const void **device_address, const char *name, int dimensions,
                           int external);

#endif
