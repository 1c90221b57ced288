/* C++ overloads that take kernels by name. Include cuda_runtime.h. */
#ifndef HEDDLE_RUNTIME_KERNEL_OVERLOADS_H
#define HEDDLE_RUNTIME_KERNEL_OVERLOADS_H

static inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned int flags)
{
    return ::cudaEventCreateWithFlags(event, flags);
}

template <class T>
static inline cudaError_t cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                           size_t shared = 0, cudaStream_t stream = 0)
{
    return ::cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared, stream);
}

template <class T>
static inline cudaError_t cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block,
                                                      void **arguments, size_t shared = 0,
                                                      cudaStream_t stream = 0)
{
    return ::cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, shared,
                                         stream);
}

#if __cplusplus >= 201103L
template <class... Parameters> struct heddle_launcher {
    /* Calling this converts each argument to its parameter's type, as calling the kernel would. */
    static cudaError_t launch(const cudaLaunchConfig_t *config, const void *kernel,
                              Parameters... values)
    {
        void *arguments[] = {(void *)__builtin_addressof(values)..., nullptr};
        return ::cudaLaunchKernelExC(config, kernel, arguments);
    }
};

template <class... Parameters, class... Arguments>
static inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config,
                                             void (*kernel)(Parameters...),
                                             Arguments &&...arguments)
{
    return heddle_launcher<Parameters...>::launch(config, (const void *)kernel,
                                                  static_cast<Arguments &&>(arguments)...);
}

/* A handle carries no types, so the arguments must already have the parameters' own. */
template <class... Arguments>
static inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, cudaKernel_t kernel,
                                             Arguments... arguments)
{
    return heddle_launcher<Arguments &...>::launch(config, kernel, arguments...);
}
#endif

template <class T> static inline cudaError_t cudaGetKernel(cudaKernel_t *handle, T *kernel)
{
    return ::cudaGetKernel(handle, (const void *)kernel);
}

template <class T> static inline cudaError_t cudaFuncGetName(const char **name, T *kernel)
{
    return ::cudaFuncGetName(name, (const void *)kernel);
}

template <class T>
static inline cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, T *kernel)
{
    return ::cudaFuncGetAttributes(attributes, (const void *)kernel);
}

template <class T>
static inline cudaError_t cudaFuncSetAttribute(T *kernel, enum cudaFuncAttribute attribute,
                                               int value)
{
    return ::cudaFuncSetAttribute((const void *)kernel, attribute, value);
}

template <class T>
static inline cudaError_t cudaFuncSetCacheConfig(T *kernel, enum cudaFuncCache config)
{
    return ::cudaFuncSetCacheConfig((const void *)kernel, config);
}

template <class T>
static inline cudaError_t cudaFuncSetSharedMemConfig(T *kernel, enum cudaSharedMemConfig config)
{
    return ::cudaFuncSetSharedMemConfig((const void *)kernel, config);
}

template <class T>
static inline cudaError_t
cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel, int block_size, size_t shared)
{
    return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks, (const void *)kernel, block_size, shared, cudaOccupancyDefault);
}

template <class T>
static inline cudaError_t
cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, T kernel, int block_size,
                                                       size_t shared, unsigned int flags)
{
    return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void *)kernel,
                                                                    block_size, shared, flags);
}

template <class T>
static inline cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared, T *kernel,
                                                                    int blocks, int block_size)
{
    return ::cudaOccupancyAvailableDynamicSMemPerBlock(shared, (const void *)kernel, blocks,
                                                       block_size);
}

template <class T>
static inline cudaError_t cudaOccupancyMaxPotentialClusterSize(int *size, T *kernel,
                                                               const cudaLaunchConfig_t *config)
{
    return ::cudaOccupancyMaxPotentialClusterSize(size, (const void *)kernel, config);
}

template <class T>
static inline cudaError_t cudaOccupancyMaxActiveClusters(int *clusters, T *kernel,
                                                         const cudaLaunchConfig_t *config)
{
    return ::cudaOccupancyMaxActiveClusters(clusters, (const void *)kernel, config);
}

/* Finds the largest block size that keeps the most threads resident, and the grid that fills the
 * device with such blocks. `shared_for` maps a block size to its dynamic shared memory. */
template <class SharedFor, class T>
static inline cudaError_t
cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int *grid_size, int *block_size, T kernel,
                                                        SharedFor shared_for, int size_limit = 0,
                                                        unsigned int flags = 0)
{
    if (!grid_size || !block_size || !(const void *)kernel || size_limit < 0)
        return cudaErrorInvalidValue;
    struct cudaFuncAttributes attributes;
    int device = 0, processors = 0;
    cudaError_t error = ::cudaFuncGetAttributes(&attributes, (const void *)kernel);
    if (error == cudaSuccess)
        error = ::cudaGetDevice(&device);
    if (error == cudaSuccess)
        error = ::cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
    if (error != cudaSuccess)
        return error;

    if (size_limit == 0 || size_limit > attributes.maxThreadsPerBlock)
        size_limit = attributes.maxThreadsPerBlock;
    const int warp = 32;
    int best_size = 0, best_blocks = 0;
    for (int size = size_limit; size > 0; size = (size - 1) / warp * warp) {
        int blocks = 0;
        error = ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
            &blocks, (const void *)kernel, size, (size_t)shared_for(size), flags);
        if (error != cudaSuccess)
            return error;
        if (blocks * size > best_blocks * best_size) {
            best_size = size;
            best_blocks = blocks;
        }
    }
    *grid_size = best_blocks * processors;
    *block_size = best_size;
    return cudaSuccess;
}

struct heddle_fixed_shared {
    size_t bytes;
    size_t operator()(int) const { return bytes; }
};

template <class SharedFor, class T>
static inline cudaError_t
cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid_size, int *block_size, T kernel,
                                               SharedFor shared_for, int size_limit = 0)
{
    return ::cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid_size, block_size, kernel,
                                                                     shared_for, size_limit);
}

template <class T>
static inline cudaError_t
cudaOccupancyMaxPotentialBlockSizeWithFlags(int *grid_size, int *block_size, T kernel,
                                            size_t shared = 0, int size_limit = 0,
                                            unsigned int flags = 0)
{
    heddle_fixed_shared fixed = {shared};
    return ::cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid_size, block_size, kernel,
                                                                     fixed, size_limit, flags);
}

template <class T>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size,
                                                             T kernel, size_t shared = 0,
                                                             int size_limit = 0)
{
    return ::cudaOccupancyMaxPotentialBlockSizeWithFlags(grid_size, block_size, kernel, shared,
                                                         size_limit);
}

#endif
