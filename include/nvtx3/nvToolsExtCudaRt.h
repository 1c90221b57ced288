/* NVTX: names for the runtime's objects. */
#ifndef NVTOOLSEXT_CUDART_V3
#define NVTOOLSEXT_CUDART_V3

#include <driver_types.h>
#include <heddle/nvtx_injection.h>
#include <nvtx3/nvToolsExt.h>

HEDDLE_NVTX_NAMING(RUNTIME, 1, nvtxNameCudaDevice, int)
HEDDLE_NVTX_NAMING(RUNTIME, 3, nvtxNameCudaStream, cudaStream_t)
HEDDLE_NVTX_NAMING(RUNTIME, 5, nvtxNameCudaEvent, cudaEvent_t)

#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA

#endif
