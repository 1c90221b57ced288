/* Decides which failures of a kernel are omissions; see core/base/omission.h. */
#include "cudart/omission.h"

#include "core/driver/runtime.h"
#include "cudart/registry.h"
#include "image/fatbin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_failure_to_load(cudaError_t error)
{
    switch (error) {
    case cudaErrorInvalidDeviceFunction: /* it is in a part that has no PTX */
    case cudaErrorInvalidKernelImage:
    case cudaErrorInvalidPtx:
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorSymbolNotFound:
    case cudaErrorUnsupportedPtxVersion: return true;
    default: return false;
    }
}

static bool gpu_has_machine_code(const void *wrapper)
{
    CUdevice device;
    int major, minor;
    return !cuCtxGetDevice(&device) &&
           !cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) &&
           !cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device) &&
           hd_image_has_machine_code(wrapper, (uint32_t)(major * 10 + minor));
}

/* Whether a mangled name lies in CUB's namespace, which a program may wrap in one of its own. */
static bool is_cubs(const char *name)
{
    if (strncmp(name, "_ZN", strlen("_ZN")) != 0)
        return false;
    char *part;
    for (size_t length = strtoul(name + strlen("_ZN"), &part, 10);
         length && strnlen(part, length) == length; length = strtoul(part + length, &part, 10))
        if (length == strlen("cub") && strncmp(part, "cub", length) == 0)
            return true;
    return false;
}

void hd_rt_note_omission(const void *kernel, cudaError_t error, hd_omission_kind kind)
{
    hd_omission omission = {.error = (CUresult)error, .kind = kind};
    const char *name;
    if (!is_failure_to_load(error) || !hd_rt_describe_kernel(kernel, &omission.image, &name))
        return;
    const bool gpu_would_run =
        error != cudaErrorNoKernelImageForDevice || gpu_has_machine_code(omission.image);
    /* CUB asks only about kernels that it needs. It remembers the answer about its empty one, for
     * all the process's libraries, and after a failure gives up without making any call. */
    omission.is_lasting = is_cubs(name);
    if (omission.is_lasting)
        omission.kind =
            gpu_would_run && strstr(name, "11EmptyKernel") ? HD_OMISSION_SHARED : HD_OMISSION_WORK;
    else if (!gpu_would_run)
        return;
    if (omission.kind == HD_OMISSION_PROBE && !hd_runtime_has_allocations())
        return; /* there was nothing to compute on */
    snprintf(omission.kernel, sizeof omission.kernel, "%s", name);
    hd_omission_note(&omission);
}
