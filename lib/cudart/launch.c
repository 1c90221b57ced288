/* Launching kernels, by <<<...>>> or by name. */
#include "cudart/launch.h"

#include "cudart/omission.h"
#include "cudart/registry.h"
#include "util/log.h"

#include <limits.h>

HD_RT_SAME_LAYOUT(cudaLaunchAttribute, CUlaunchAttribute);

typedef struct call_configuration {
    dim3 grid, block;
    size_t shared;
    cudaStream_t stream;
} call_configuration;

/* A stack, because a launch's arguments may launch too. It wraps around, because an argument that
 * throws an exception leaves its configuration behind for good. */
#define CONFIGURATION_DEPTH 16
static _Thread_local call_configuration configurations[CONFIGURATION_DEPTH];
static _Thread_local uint64_t configuration_count;

unsigned int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream)
{
    configurations[configuration_count++ % CONFIGURATION_DEPTH] =
        (call_configuration){grid, block, shared, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
                                       cudaStream_t *stream)
{
    if (configuration_count == 0) {
        /* clang's stubs launch whatever this returns, so give them a launch that fails. */
        *grid = *block = (dim3){0, 0, 0};
        *shared = 0;
        *stream = NULL;
        return hd_rt_fail(cudaErrorMissingConfiguration);
    }
    const call_configuration *top = &configurations[--configuration_count % CONFIGURATION_DEPTH];
    *grid = top->grid;
    *block = top->block;
    *shared = top->shared;
    *stream = top->stream;
    return cudaSuccess;
}

static bool exceeds(uint64_t value, CUdevice_attribute attribute, CUdevice device)
{
    int limit;
    return !cuDeviceGetAttribute(&limit, attribute, device) &&
           (value == 0 || value > (uint64_t)limit);
}

cudaError_t hd_rt_launch_result(CUresult status, dim3 grid, dim3 block)
{
    CUdevice device;
    if (HD_LIKELY(status != CUDA_ERROR_INVALID_VALUE) || cuCtxGetDevice(&device))
        return hd_rt_result(status);
    bool impossible = exceeds(grid.x, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, device) ||
                      exceeds(grid.y, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, device) ||
                      exceeds(grid.z, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, device) ||
                      exceeds(block.x, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, device) ||
                      exceeds(block.y, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, device) ||
                      exceeds(block.z, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, device) ||
                      exceeds((uint64_t)block.x * block.y * block.z,
                              CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, device);
    return hd_rt_fail(impossible ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue);
}

CUlaunchConfig hd_rt_launch_config(const cudaLaunchConfig_t *config)
{
    return (CUlaunchConfig){
        .gridDimX = config->gridDim.x,
        .gridDimY = config->gridDim.y,
        .gridDimZ = config->gridDim.z,
        .blockDimX = config->blockDim.x,
        .blockDimY = config->blockDim.y,
        .blockDimZ = config->blockDim.z,
        .sharedMemBytes = (unsigned int)HD_MIN(config->dynamicSmemBytes, UINT_MAX),
        .hStream = hd_rt_stream(config->stream),
        .attrs = (CUlaunchAttribute *)config->attrs,
        .numAttrs = config->numAttrs,
    };
}

/* The driver would run the kernel on the stream's device, where its pointers mean nothing. */
static cudaError_t check_device(cudaStream_t stream)
{
    if (!stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread)
        return cudaSuccess;
    CUdevice current, owner;
    HD_RT_TRY(cuStreamGetDevice(stream, &owner));
    HD_RT_TRY(cuCtxGetDevice(&current));
    if (HD_LIKELY(owner == current))
        return cudaSuccess;
    hd_log(HD_LOG_WARNING,
           "a kernel was not launched: its stream belongs to device %d, and device %d is current",
           owner, current);
    return hd_rt_fail(cudaErrorInvalidResourceHandle);
}

static cudaError_t prepare(const void *kernel, size_t shared, cudaStream_t stream,
                           CUfunction *function)
{
    cudaError_t found = hd_rt_find_kernel(kernel, function);
    /* <<<...>>> has no result, and no later synchronization reports this. */
    if (HD_UNLIKELY(found == cudaErrorInvalidDeviceFunction))
        hd_log(HD_LOG_ERROR, "cannot launch %p: no device code is registered for it", kernel);
    if (HD_UNLIKELY(found))
        return hd_rt_launched(kernel, found);
    HD_RT_TRY(check_device(stream));
    HD_RT_REQUIRE(shared <= UINT_MAX);
    hd_cudart_refresh_textures();
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared, cudaStream_t stream)
{
    CUfunction function;
    HD_RT_TRY(prepare(kernel, shared, stream, &function));
    CUresult status = cuLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                     (unsigned int)shared, hd_rt_stream(stream), arguments, NULL);
    return hd_rt_launched(kernel, hd_rt_launch_result(status, grid, block));
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared, cudaStream_t stream)
{
    CUfunction function;
    HD_RT_TRY(prepare(kernel, shared, stream, &function));
    CUresult status =
        cuLaunchCooperativeKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                  (unsigned int)shared, hd_rt_stream(stream), arguments);
    return hd_rt_launched(kernel, hd_rt_launch_result(status, grid, block));
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments)
{
    CUfunction function;
    HD_RT_REQUIRE(config);
    HD_RT_TRY(prepare(kernel, config->dynamicSmemBytes, config->stream, &function));
    CUlaunchConfig converted = hd_rt_launch_config(config);
    CUresult status = cuLaunchKernelEx(&converted, function, arguments, NULL);
    return hd_rt_launched(kernel, hd_rt_launch_result(status, config->gridDim, config->blockDim));
}

/* nvcc asks once and ignores failure. Handing back the stub's own address puts off loading, and any
 * error, until the launch. */
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stub)
{
    *kernel = (cudaKernel_t)stub;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared, cudaStream_t stream)
{
    return cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
}
