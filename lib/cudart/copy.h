/* What copies share with graph nodes: the runtime's descriptions of them, in the driver's terms. */
#ifndef HD_CUDART_COPY_H
#define HD_CUDART_COPY_H

#include "cudart/state.h"

cudaError_t hd_rt_copy_to_driver(CUDA_MEMCPY3D *converted, const struct cudaMemcpy3DParms *copy);
cudaError_t hd_rt_copy_from_driver(struct cudaMemcpy3DParms *converted, const CUDA_MEMCPY3D *copy);

/* Where a copy to or from part of a device variable begins. `with_host` is the kind that has the
 * host on the other side. */
cudaError_t hd_rt_symbol_part(void **pointer, const void *symbol, size_t bytes, size_t offset,
                              enum cudaMemcpyKind kind, enum cudaMemcpyKind with_host);

#endif
