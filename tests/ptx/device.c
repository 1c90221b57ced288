#include "tests/ptx/device.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

CUcontext open_device(int engine)
{
    setenv("HEDDLE_JIT", engine == JIT ? "always" : "never", 1);
    CUcontext context;
    MUST(cuInit(0));
    MUST(cuDevicePrimaryCtxRetain(&context, 0));
    MUST(cuCtxSetCurrent(context));
    return context;
}

CUmodule load_module(const void *image)
{
    char log[1024] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    CUmodule module;
    CUresult status = cuModuleLoadDataEx(&module, image, 2, options, values);
    ck_assert_msg(status == CUDA_SUCCESS, "error %d: %s", status, log);
    return module;
}

void *allocate_managed(size_t bytes)
{
    CUdeviceptr memory;
    MUST(cuMemAllocManaged(&memory, bytes, CU_MEM_ATTACH_GLOBAL));
    return memset((void *)(uintptr_t)memory, 0, bytes);
}
