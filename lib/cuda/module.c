/* Modules and libraries. */
#include "cuda/entry.h"

#include "core/queue/retire.h"
#include "cuda/options.h"
#include "util/log.h"

static CUresult load_module(CUmodule *handle, const char *path, const void *image,
                            unsigned int option_count, CUjit_option *names, void **values)
{
    HD_ENTER_CONTEXT(context);
    HD_REQUIRE(handle && (path || image));
    hd_jit_options options;
    HD_TRY(hd_jit_options_read(&options, option_count, names, values));
    options.request.path = path;
    options.request.image = image;
    hd_text log = {0};
    hd_program *program;
    hd_module *module;
    hd_object_retain(&context->object);
    CUresult status =
        hd_program_load(&options.request, context->device->model->architecture, &program, &log);
    if (!status) {
        if (!(status = hd_module_load(context, program, NULL, &module)))
            *handle = HD_HANDLE(CUmodule, module);
        hd_object_release(&program->object);
    }
    hd_object_release(&context->object);
    return hd_jit_options_report(&options, status, &log);
}

CUresult cuModuleLoad(CUmodule *module, const char *path)
{
    return load_module(module, path, NULL, 0, NULL, NULL);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    return load_module(module, NULL, image, 0, NULL, NULL);
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image)
{
    return load_module(module, NULL, image, 0, NULL, NULL);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned int option_count,
                            CUjit_option *options, void **option_values)
{
    return load_module(module, NULL, image, option_count, options, option_values);
}

CUresult cuModuleUnload(CUmodule module)
{
    HD_ENTER();
    HD_LOOK_UP(module, found, module);
    HD_REQUIRE_OR(!found->group, CUDA_ERROR_NOT_PERMITTED);
    hd_object_retire(&found->object);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode)
{
    HD_REQUIRE(mode);
    *mode = CU_MODULE_LAZY_LOADING;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    HD_ENTER();
    HD_REQUIRE(function && name);
    HD_LOOK_UP(module, found, module);
    hd_function *named;
    HD_TRY(hd_module_function(found, name, &named));
    *function = HD_HANDLE(CUfunction, named);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunctionCount(unsigned int *count, CUmodule module)
{
    HD_ENTER();
    HD_REQUIRE(count);
    HD_LOOK_UP(module, found, module);
    *count = found->program->contents->kernel_count;
    return CUDA_SUCCESS;
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned int function_count,
                                    CUmodule module)
{
    HD_ENTER();
    HD_REQUIRE(functions);
    HD_LOOK_UP(module, found, module);
    const hd_ptx_contents *contents = found->program->contents;
    for (uint32_t i = 0; i < HD_MIN(function_count, contents->kernel_count); i++)
        HD_TRY(cuModuleGetFunction(&functions[i], module, contents->kernels[i].name));
    return CUDA_SUCCESS;
}

static CUresult describe_storage(const hd_allocation *storage, CUdeviceptr *address, size_t *size)
{
    HD_REQUIRE_OR(storage, CUDA_ERROR_NOT_FOUND);
    if (address)
        *address = hd_address(storage->address);
    if (size)
        *size = storage->size;
    return CUDA_SUCCESS;
}

static CUresult describe_variable(const hd_module *module, const char *name, CUdeviceptr *address,
                                  size_t *size)
{
    const hd_symbol *symbol = hd_module_symbol(module, name);
    if (symbol && symbol->variable && symbol->variable->missing) {
        hd_log(HD_LOG_ERROR, "%s cannot be used: its value leads to %s, which is not defined", name,
               symbol->variable->missing);
        return CUDA_ERROR_INVALID_PTX;
    }
    return describe_storage(symbol && !symbol->reference ? symbol->storage : NULL, address, size);
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
{
    HD_ENTER();
    HD_REQUIRE(name && (address || size));
    HD_LOOK_UP(module, found, module);
    return describe_variable(found, name, address, size);
}

static CUresult load_library(CUlibrary *handle, hd_jit_options *options,
                             const CUlibraryOption *names, unsigned int count)
{
    HD_ENTER();
    HD_REQUIRE(handle && (options->request.path || options->request.image) && (names || !count));
    for (unsigned int i = 0; i < count; i++)
        HD_REQUIRE((unsigned int)names[i] < CU_LIBRARY_NUM_OPTIONS);
    hd_text log = {0};
    hd_library *library;
    CUresult status = hd_library_load(&options->request, &library, &log);
    if (!status)
        *handle = HD_HANDLE(CUlibrary, library);
    return hd_jit_options_report(options, status, &log);
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *jit_options,
                           void **jit_options_values, unsigned int jit_option_count,
                           CUlibraryOption *library_options, void **library_option_values,
                           unsigned int library_option_count)
{
    (void)library_option_values;
    hd_jit_options options;
    HD_TRY(hd_jit_options_read(&options, jit_option_count, jit_options, jit_options_values));
    options.request.image = image;
    return load_library(library, &options, library_options, library_option_count);
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, CUjit_option *jit_options,
                               void **jit_options_values, unsigned int jit_option_count,
                               CUlibraryOption *library_options, void **library_option_values,
                               unsigned int library_option_count)
{
    (void)library_option_values;
    hd_jit_options options;
    HD_TRY(hd_jit_options_read(&options, jit_option_count, jit_options, jit_options_values));
    options.request.path = path;
    return load_library(library, &options, library_options, library_option_count);
}

CUresult cuLibraryUnload(CUlibrary library)
{
    HD_ENTER();
    HD_LOOK_UP(library, found, library);
    hd_library_unload(found);
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name)
{
    HD_ENTER();
    HD_REQUIRE(kernel && name);
    HD_LOOK_UP(library, found, library);
    hd_kernel *named;
    HD_TRY(hd_library_kernel(found, name, &named));
    *kernel = HD_HANDLE(CUkernel, named);
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernelCount(unsigned int *count, CUlibrary library)
{
    HD_ENTER();
    HD_REQUIRE(count);
    HD_LOOK_UP(library, found, library);
    *count = found->first->contents->kernel_count;
    return CUDA_SUCCESS;
}

CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned int kernel_count, CUlibrary library)
{
    HD_ENTER();
    HD_REQUIRE(kernels);
    HD_LOOK_UP(library, found, library);
    const hd_ptx_contents *contents = found->first->contents;
    for (uint32_t i = 0; i < HD_MIN(kernel_count, contents->kernel_count); i++)
        HD_TRY(cuLibraryGetKernel(&kernels[i], library, contents->kernels[i].name));
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library)
{
    HD_ENTER();
    HD_REQUIRE(module);
    HD_LOOK_UP(library, found, library);
    hd_module *loaded;
    HD_TRY(hd_library_module(found, NULL, &loaded));
    *module = HD_HANDLE(CUmodule, loaded);
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name)
{
    HD_ENTER();
    HD_REQUIRE(name && (address || size));
    HD_LOOK_UP(library, found, library);
    hd_module *module;
    HD_TRY(hd_library_module(found, NULL, &module));
    return describe_variable(module, name, address, size);
}

CUresult cuLibraryGetManaged(CUdeviceptr *address, size_t *size, CUlibrary library,
                             const char *name)
{
    HD_ENTER();
    HD_REQUIRE(name && (address || size));
    HD_LOOK_UP(library, found, library);
    return describe_storage(hd_module_group_managed(&found->group, name), address, size);
}
