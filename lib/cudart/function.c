/* Asking about kernels, setting their attributes, and loading libraries of them. */
#include "cudart/launch.h"
#include "cudart/omission.h"
#include "cudart/registry.h"

/* Declares `function` as the driver's handle for `kernel`. */
#define FIND_FUNCTION(function, kernel) \
    CUfunction function;                \
    HD_RT_TRY(hd_rt_asked_about(kernel, (CUresult)hd_rt_find_kernel(kernel, &function)))

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel)
{
    HD_RT_REQUIRE(attributes);
    FIND_FUNCTION(function, kernel);
    struct cudaFuncAttributes found = {0};
    int shared, constant, local;
    const struct {
        CUfunction_attribute attribute;
        int *value;
    } fields[] = {
        {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &shared},
        {CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, &constant},
        {CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &local},
        {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &found.maxThreadsPerBlock},
        {CU_FUNC_ATTRIBUTE_NUM_REGS, &found.numRegs},
        {CU_FUNC_ATTRIBUTE_PTX_VERSION, &found.ptxVersion},
        {CU_FUNC_ATTRIBUTE_BINARY_VERSION, &found.binaryVersion},
        {CU_FUNC_ATTRIBUTE_CACHE_MODE_CA, &found.cacheModeCA},
        {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, &found.maxDynamicSharedSizeBytes},
        {CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, &found.preferredShmemCarveout},
        {CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET, &found.clusterDimMustBeSet},
        {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, &found.requiredClusterWidth},
        {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, &found.requiredClusterHeight},
        {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH, &found.requiredClusterDepth},
        {CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
         &found.clusterSchedulingPolicyPreference},
        {CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, &found.nonPortableClusterSizeAllowed},
    };
    for (size_t i = 0; i < HD_COUNT(fields); i++)
        HD_RT_TRY(hd_rt_asked_about(
            kernel, cuFuncGetAttribute(fields[i].value, fields[i].attribute, function)));
    found.sharedSizeBytes = (size_t)shared;
    found.constSizeBytes = (size_t)constant;
    found.localSizeBytes = (size_t)local;
    *attributes = found;
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value)
{
    FIND_FUNCTION(function, kernel);
    return hd_rt_asked_about(kernel,
                             cuFuncSetAttribute(function, (CUfunction_attribute)attribute, value));
}

cudaError_t cudaFuncSetCacheConfig(const void *kernel, enum cudaFuncCache config)
{
    FIND_FUNCTION(function, kernel);
    return hd_rt_asked_about(kernel, cuFuncSetCacheConfig(function, (CUfunc_cache)config));
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, enum cudaSharedMemConfig config)
{
    FIND_FUNCTION(function, kernel);
    return hd_rt_asked_about(kernel, cuFuncSetSharedMemConfig(function, (CUsharedconfig)config));
}

cudaError_t cudaFuncGetName(const char **name, const void *kernel)
{
    FIND_FUNCTION(function, kernel);
    return hd_rt_asked_about(kernel, cuFuncGetName(name, function));
}

cudaError_t cudaFuncGetParamInfo(const void *kernel, size_t index, size_t *offset, size_t *bytes)
{
    FIND_FUNCTION(function, kernel);
    return hd_rt_asked_about(kernel, cuFuncGetParamInfo(function, index, offset, bytes));
}

cudaError_t cudaGetKernel(cudaKernel_t *handle, const void *kernel)
{
    HD_RT_REQUIRE(handle);
    FIND_FUNCTION(function, kernel);
    *handle = (cudaKernel_t)function;
    return cudaSuccess;
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *handle, const void *kernel)
{
    FIND_FUNCTION(function, kernel);
    return hd_rt_asked_about(kernel, cuKernelGetFunction(handle, (CUkernel)function));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int block_size, size_t shared,
                                                                   unsigned int flags)
{
    FIND_FUNCTION(function, kernel);
    return hd_rt_asked_about(kernel, cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
                                         blocks, function, block_size, shared, flags));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int block_size, size_t shared)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, block_size,
                                                                  shared, cudaOccupancyDefault);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared, const void *kernel,
                                                      int blocks, int block_size)
{
    FIND_FUNCTION(function, kernel);
    return hd_rt_asked_about(
        kernel, cuOccupancyAvailableDynamicSMemPerBlock(shared, function, blocks, block_size));
}

static cudaError_t ask_about_clusters(CUresult (*query)(int *, CUfunction, const CUlaunchConfig *),
                                      int *answer, const void *kernel,
                                      const cudaLaunchConfig_t *config)
{
    HD_RT_REQUIRE(config);
    FIND_FUNCTION(function, kernel);
    const CUlaunchConfig converted = hd_rt_launch_config(config);
    return hd_rt_asked_about(kernel, query(answer, function, &converted));
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *cluster_size, const void *kernel,
                                                 const cudaLaunchConfig_t *launch_config)
{
    return ask_about_clusters(cuOccupancyMaxPotentialClusterSize, cluster_size, kernel,
                              launch_config);
}

cudaError_t cudaOccupancyMaxActiveClusters(int *num_clusters, const void *kernel,
                                           const cudaLaunchConfig_t *launch_config)
{
    return ask_about_clusters(cuOccupancyMaxActiveClusters, num_clusters, kernel, launch_config);
}

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *image,
                                enum cudaJitOption *jit_options, void **jit_values,
                                unsigned int jit_count, enum cudaLibraryOption *options,
                                void **values, unsigned int count)
{
    return HD_RT_FORWARD_GLOBAL(cuLibraryLoadData(library, image, (CUjit_option *)jit_options,
                                                  jit_values, jit_count, (CUlibraryOption *)options,
                                                  values, count));
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *path,
                                    enum cudaJitOption *jit_options, void **jit_values,
                                    unsigned int jit_count, enum cudaLibraryOption *options,
                                    void **values, unsigned int count)
{
    return HD_RT_FORWARD_GLOBAL(cuLibraryLoadFromFile(library, path, (CUjit_option *)jit_options,
                                                      jit_values, jit_count,
                                                      (CUlibraryOption *)options, values, count));
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library)
{
    return HD_RT_FORWARD_GLOBAL(cuLibraryUnload(library));
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name)
{
    return HD_RT_FORWARD_GLOBAL(cuLibraryGetKernel(kernel, library, name));
}

cudaError_t cudaLibraryGetKernelCount(unsigned int *count, cudaLibrary_t library)
{
    return HD_RT_FORWARD_GLOBAL(cuLibraryGetKernelCount(count, library));
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *kernels, unsigned int count,
                                        cudaLibrary_t library)
{
    return HD_RT_FORWARD_GLOBAL(cuLibraryEnumerateKernels(kernels, count, library));
}

cudaError_t cudaLibraryGetGlobal(void **pointer, size_t *bytes, cudaLibrary_t library,
                                 const char *name)
{
    return HD_RT_FORWARD(cuLibraryGetGlobal((CUdeviceptr *)pointer, bytes, library, name));
}

cudaError_t cudaLibraryGetManaged(void **pointer, size_t *bytes, cudaLibrary_t library,
                                  const char *name)
{
    return HD_RT_FORWARD(cuLibraryGetManaged((CUdeviceptr *)pointer, bytes, library, name));
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attribute,
                                            int value, int device)
{
    return HD_RT_FORWARD_GLOBAL(
        cuKernelSetAttribute((CUfunction_attribute)attribute, value, kernel, device));
}
