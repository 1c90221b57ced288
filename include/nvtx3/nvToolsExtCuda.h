/* NVTX: names for the driver's objects. */
#ifndef NVTOOLSEXT_CUDA_V3
#define NVTOOLSEXT_CUDA_V3

#include <cuda.h>
#include <heddle/nvtx_injection.h>
#include <nvtx3/nvToolsExt.h>

HEDDLE_NVTX_NAMING(DRIVER, 1, nvtxNameCuDevice, CUdevice)
HEDDLE_NVTX_NAMING(DRIVER, 3, nvtxNameCuContext, CUcontext)
HEDDLE_NVTX_NAMING(DRIVER, 5, nvtxNameCuStream, CUstream)
HEDDLE_NVTX_NAMING(DRIVER, 7, nvtxNameCuEvent, CUevent)

#define nvtxNameCuDevice nvtxNameCuDeviceA
#define nvtxNameCuContext nvtxNameCuContextA
#define nvtxNameCuStream nvtxNameCuStreamA
#define nvtxNameCuEvent nvtxNameCuEventA

#endif
