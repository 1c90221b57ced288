/* The images, kernels and variables that compiled programs register as they start. An image becomes
 * a driver library on first use; the driver then loads it into each context as needed. */
#ifndef HD_CUDART_REGISTRY_H
#define HD_CUDART_REGISTRY_H

#include "cudart/state.h"

/* `kernel` is a host stub's address, or a handle from the driver or from cudaGetKernel. */
cudaError_t hd_rt_find_kernel(const void *kernel, CUfunction *function);

/* The image and the name that were registered for such a kernel, if any were. */
bool hd_rt_describe_kernel(const void *kernel, const void **wrapper, const char **name);

/* The address of the host stub that was registered for `kernel`, or null. */
const void *hd_rt_kernel_stub(CUkernel kernel);

/* Where the device variable that `variable` stands for lies in the current context. */
cudaError_t hd_rt_find_variable(const void *variable, CUdeviceptr *address, size_t *size);

/* The current context's module for a handle from __cudaRegisterFatBinary. */
cudaError_t hd_rt_image_module(void **handle, CUmodule *module);

/* Drops the modules that registered images have in the current context. */
void hd_rt_unload_modules(void);

/* Brings bound texture references up to date; called before each launch. */
void hd_cudart_refresh_textures(void);
/* Drops the references of an image that is being unregistered. */
void hd_cudart_forget_textures(void **handle);

/* The calls that nvcc and clang emit. */
void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);
void __cudaRegisterFunction(void **handle, const char *stub, char *device_function,
                            const char *name, int thread_limit, uint3 *thread, uint3 *block,
                            dim3 *block_size, dim3 *grid_size, int *warp_size);
void __cudaRegisterVar(void **handle, char *shadow, char *device_address, const char *name,
                       int external, size_t size, int constant, int global);
void __cudaRegisterManagedVar(void **handle, void **slot, char *device_address, const char *name,
                              int external, size_t size, int constant, int global);
char __cudaInitModule(void **handle);
unsigned int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
                                       cudaStream_t *stream);
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stub);
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared, cudaStream_t stream);

#endif
