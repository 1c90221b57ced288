/* Decides which failures of a kernel are omissions; see core/base/omission.h. */
#include "cudart/omission.h"

#include "core/driver/runtime.h"
#include "cudart/registry.h"
#include "image/fatbin.h"

#include <stdio.h>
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

void hd_rt_note_omission(const void *kernel, cudaError_t error, hd_omission_kind kind)
{
    hd_omission omission = {.error = (CUresult)error, .kind = kind};
    const char *name;
    if (!is_failure_to_load(error) || !hd_rt_describe_kernel(kernel, &omission.image, &name))
        return;
    /* CUB asks only about kernels that it needs. It remembers a failure, and from then on gives up
     * without making any call. */
    omission.is_lasting = strncmp(name, "_ZN3cub", strlen("_ZN3cub")) == 0;
    if (omission.is_lasting)
        omission.kind = HD_OMISSION_WORK;
    else if (error == cudaErrorNoKernelImageForDevice && !gpu_has_machine_code(omission.image))
        return;
    if (omission.kind == HD_OMISSION_PROBE && !hd_runtime_has_allocations())
        return; /* there was nothing to compute on */
    snprintf(omission.kernel, sizeof omission.kernel, "%s", name);
    hd_omission_note(&omission);
}
