/* Attributes and occupancy, for functions and for a library's kernels. */
#include "cuda/entry.h"

#include "core/program/library.h"

static void release_module(hd_function *const *function)
{
    hd_object_release(&(*function)->module->object);
}

/* Enters, and declares `name` as the function behind a CUfunction or CUkernel. It stays loaded
 * until the scope ends, even if the lock is dropped. */
#define ENTER_FUNCTION(name, handle)                       \
    HD_ENTER();                                            \
    hd_function *name##_found;                             \
    HD_TRY(hd_function_find(NULL, handle, &name##_found)); \
    hd_object_retain(&name##_found->module->object);       \
    __attribute__((cleanup(release_module), unused)) hd_function *const name = name##_found

static CUresult describe_parameter(const hd_ptx_kernel *kernel, size_t index, size_t *offset,
                                   size_t *size)
{
    HD_REQUIRE(offset && index < kernel->parameter_count);
    *offset = kernel->parameters[index].offset;
    if (size)
        *size = kernel->parameters[index].size;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    ENTER_FUNCTION(found, function);
    HD_REQUIRE(value);
    return hd_function_attribute(found, attribute, value);
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    ENTER_FUNCTION(found, function);
    return hd_function_set_attribute(found, attribute, value);
}

/* These preferences are hints that a device is free to ignore. */
CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache config)
{
    ENTER_FUNCTION(found, function);
    HD_REQUIRE((unsigned int)config <= CU_FUNC_CACHE_PREFER_EQUAL);
    return CUDA_SUCCESS;
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig config)
{
    ENTER_FUNCTION(found, function);
    HD_REQUIRE((unsigned int)config <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
    return CUDA_SUCCESS;
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function)
{
    ENTER_FUNCTION(found, function);
    HD_REQUIRE(module);
    *module = HD_HANDLE(CUmodule, found->module);
    return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction function)
{
    ENTER_FUNCTION(found, function);
    HD_REQUIRE(name);
    *name = found->kernel->name;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t param_index, size_t *param_offset,
                            size_t *param_size)
{
    ENTER_FUNCTION(found, function);
    return describe_parameter(found->kernel, param_index, param_offset, param_size);
}

CUresult cuFuncIsLoaded(CUfunctionLoadingState *state, CUfunction function)
{
    ENTER_FUNCTION(found, function);
    HD_REQUIRE(state);
    *state =
        found->prepared ? CU_FUNCTION_LOADING_STATE_LOADED : CU_FUNCTION_LOADING_STATE_UNLOADED;
    return CUDA_SUCCESS;
}

CUresult cuFuncLoad(CUfunction function)
{
    ENTER_FUNCTION(found, function);
    return hd_function_prepare(found);
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel)
{
    HD_ENTER();
    HD_REQUIRE(function);
    HD_LOOK_UP(kernel, found, kernel);
    hd_function *loaded;
    HD_TRY(hd_kernel_function(found, NULL, &loaded));
    *function = HD_HANDLE(CUfunction, loaded);
    return CUDA_SUCCESS;
}

CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel kernel)
{
    HD_ENTER();
    HD_REQUIRE(library);
    HD_LOOK_UP(kernel, found, kernel);
    *library = HD_HANDLE(CUlibrary, found->library);
    return CUDA_SUCCESS;
}

CUresult cuKernelGetName(const char **name, CUkernel kernel)
{
    HD_ENTER();
    HD_REQUIRE(name);
    HD_LOOK_UP(kernel, found, kernel);
    *name = found->description->name;
    return CUDA_SUCCESS;
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t param_index, size_t *param_offset,
                              size_t *param_size)
{
    HD_ENTER();
    HD_LOOK_UP(kernel, found, kernel);
    return describe_parameter(found->description, param_index, param_offset, param_size);
}

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device)
{
    HD_ENTER_DEVICE(target, device);
    HD_REQUIRE(value);
    HD_LOOK_UP(kernel, found, kernel);
    HD_REQUIRE_OR(found->on_device[device].kernel, CUDA_ERROR_NO_BINARY_FOR_GPU);
    hd_object *library = &found->library->object;
    hd_object_retain(library);
    CUresult status = hd_function_attribute(&found->on_device[device], attribute, value);
    hd_object_release(library);
    return status;
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                              CUdevice device)
{
    HD_ENTER_DEVICE(target, device);
    HD_LOOK_UP(kernel, found, kernel);
    HD_REQUIRE_OR(found->on_device[device].kernel, CUDA_ERROR_NO_BINARY_FOR_GPU);
    return hd_function_set_attribute(&found->on_device[device], attribute, value);
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice device)
{
    HD_ENTER_DEVICE(target, device);
    HD_LOOK_UP(kernel, found, kernel);
    HD_REQUIRE((unsigned int)config <= CU_FUNC_CACHE_PREFER_EQUAL);
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *block_count, CUfunction function,
                                                              int block_size, size_t shared_bytes,
                                                              unsigned int flags)
{
    ENTER_FUNCTION(found, function);
    HD_REQUIRE(block_count && block_size > 0 && flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
    HD_TRY(hd_function_count_registers(found));
    *block_count = (int)hd_function_occupancy(found, (uint32_t)block_size, shared_bytes);
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *block_count, CUfunction function,
                                                     int block_size, size_t shared_bytes)
{
    return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(block_count, function, block_size,
                                                                shared_bytes, 0);
}

/* The largest block among those that keep the most threads resident. */
CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int *min_grid_size, int *block_size,
                                                   CUfunction function,
                                                   CUoccupancyB2DSize shared_for_size,
                                                   size_t shared_bytes, int block_size_limit,
                                                   unsigned int flags)
{
    ENTER_FUNCTION(found, function);
    HD_REQUIRE(min_grid_size && block_size && block_size_limit >= 0 &&
               flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
    int largest, best_size = 0, best_blocks = 0;
    HD_TRY(hd_function_attribute(found, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &largest));
    for (int size = block_size_limit ? HD_MIN(block_size_limit, largest) : largest; size > 0;
         size = (size - 1) / HD_WARP_SIZE * HD_WARP_SIZE) {
        if (shared_for_size) {
            uint32_t depth = hd_lock_suspend();
            shared_bytes = shared_for_size(size);
            hd_lock_resume(depth);
        }
        int blocks = (int)hd_function_occupancy(found, (uint32_t)size, shared_bytes);
        if (blocks * size > best_blocks * best_size) {
            best_blocks = blocks;
            best_size = size;
        }
    }
    *min_grid_size = best_blocks * (int)found->device->info.sm_count;
    *block_size = best_size;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *min_grid_size, int *block_size, CUfunction function,
                                          CUoccupancyB2DSize shared_for_size, size_t shared_bytes,
                                          int block_size_limit)
{
    return cuOccupancyMaxPotentialBlockSizeWithFlags(
        min_grid_size, block_size, function, shared_for_size, shared_bytes, block_size_limit, 0);
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, CUfunction function,
                                                 int block_count, int block_size)
{
    ENTER_FUNCTION(found, function);
    HD_REQUIRE(shared_bytes && block_count > 0 && block_size > 0);
    HD_TRY(hd_function_count_registers(found));
    HD_REQUIRE(hd_function_occupancy(found, (uint32_t)block_size, 0) >= (uint32_t)block_count);
    uint32_t fits = 0;
    for (uint32_t step = 1u << 20; step; step /= 2)
        if (hd_function_occupancy(found, (uint32_t)block_size, fits + step) >=
            (uint32_t)block_count)
            fits += step;
    *shared_bytes = fits;
    return CUDA_SUCCESS;
}
