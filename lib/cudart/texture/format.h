/* Between the runtime's descriptions of texels and sampling, and the driver's. */
#ifndef HD_CUDART_TEXTURE_FORMAT_H
#define HD_CUDART_TEXTURE_FORMAT_H

#include "cudart/state.h"

cudaError_t hd_rt_driver_format(const struct cudaChannelFormatDesc *channels,
                                CUarray_format *format, unsigned int *channel_count);
struct cudaChannelFormatDesc hd_rt_runtime_format(CUarray_format format,
                                                  unsigned int channel_count);

/* The bytes of a texel. */
size_t hd_rt_texel_bytes(CUarray_format format, unsigned int channel_count);

/* Also checks that texels of `format` can be read in that way. A buffer is never filtered. */
cudaError_t hd_rt_driver_sampling(const struct cudaTextureDesc *sampling, CUarray_format format,
                                  bool is_buffer, CUDA_TEXTURE_DESC *converted);

/* The format of a resource's texels. */
CUresult hd_rt_resource_format(const CUDA_RESOURCE_DESC *resource, CUarray_format *format);

#endif
