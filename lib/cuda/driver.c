/* Starting the driver, its version, and error texts. */
#include "cuda/entry.h"

#include "core/driver/start.h"
#include "loader/module.h"
#include "util/log.h"

#include <cudaProfiler.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef struct error_text {
    CUresult error;
    const char *name, *description;
} error_text;

static const error_text errors[] = {
#define HEDDLE_CUDA_ERROR(name, value, description) {name, #name, description},
#include <heddle/cuda/errors.def>
};

static const error_text *find_error(CUresult error)
{
    for (size_t i = 0; i < HD_COUNT(errors); i++)
        if (errors[i].error == error)
            return &errors[i];
    return NULL;
}

CUresult cuGetErrorName(CUresult status, const char **text)
{
    HD_REQUIRE(text);
    const error_text *found = find_error(status);
    *text = found ? found->name : NULL;
    return found ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult status, const char **text)
{
    HD_REQUIRE(text);
    const error_text *found = find_error(status);
    *text = found ? found->description : NULL;
    return found ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned int flags)
{
    HD_REQUIRE(flags == 0);
    return hd_driver_start();
}

CUresult cuDriverGetVersion(int *driver_version)
{
    HD_REQUIRE(driver_version);
    *driver_version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

/* NVIDIA's own libraries ask for private tables here. Its compilers carry on without them. */
static const char *advice_for_private_calls(const char *path)
{
    const char *modules = getenv("LD_AUDIT"), *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (!modules || !strstr(modules, HD_LOADER_MODULE))
        return "Start the program with `heddle run`, which replaces NVIDIA's runtime and libraries";
    if (!strncmp(name, "libcu", 5) || !strncmp(name, "libnv", 5) || !strncmp(name, "libnpp", 6))
        return "Heddle has no stand-in for this version of that library, and NVIDIA's needs a GPU";
    return "It holds NVIDIA's static runtime, which Heddle cannot replace where the file has been "
           "stripped or is older than CUDA 12, or else a static library such as cuBLAS. If you "
           "build it, do so under `heddle run`, or with `nvcc -cudart shared`";
}

CUresult cuGetExportTable(const void **table, const CUuuid *export_table_id)
{
    static atomic_flag explained = ATOMIC_FLAG_INIT;
    HD_REQUIRE(table && export_table_id);
    *table = NULL;
    Dl_info caller;
    const char *file = dladdr(__builtin_return_address(0), &caller) && caller.dli_fname
                           ? caller.dli_fname
                           : "the program";
    bool is_compiler =
        strstr(file, "libnvrtc") || strstr(file, "libnvvm") || strstr(file, "libnvJitLink");
    if (!is_compiler && !atomic_flag_test_and_set(&explained))
        hd_log(HD_LOG_WARNING, "%s needs private parts of NVIDIA's driver (cuGetExportTable). %s",
               file, advice_for_private_calls(file));
    return CUDA_ERROR_NOT_SUPPORTED;
}

/* As documented for a program with no profiler attached; `heddle profile` records all of a run. */
CUresult cuProfilerStart(void)
{
    HD_ENTER_CONTEXT(context);
    return CUDA_SUCCESS;
}

CUresult cuProfilerStop(void)
{
    HD_ENTER_CONTEXT(context);
    return CUDA_SUCCESS;
}
