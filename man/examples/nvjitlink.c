/* Compiles two sources at run time, links them, and launches. */
#include <cuda.h>
#include <nvJitLink.h>
#include <nvrtc.h>

static int add(nvJitLinkHandle link, const char *source)
{
    const char *option = "-rdc=true";
    nvrtcProgram program;
    size_t size;
    if (nvrtcCreateProgram(&program, source, NULL, 0, NULL, NULL) ||
        nvrtcCompileProgram(program, 1, &option) ||
        nvrtcGetPTXSize(program, &size))
        return 1;
    char ptx[size];
    return nvrtcGetPTX(program, ptx) || nvrtcDestroyProgram(&program) ||
           nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, ptx, size, NULL);
}

int main(void)
{
    const char *option = "-arch=sm_80";
    nvJitLinkHandle link;
    size_t size;
    if (nvJitLinkCreate(&link, 1, &option) ||
        add(link, "__device__ int answer() { return 42; }") ||
        add(link, "__device__ int answer();"
                  "extern \"C\" __global__ void show() "
                  "{ printf(\"%d\\n\", answer()); }") ||
        nvJitLinkComplete(link) ||
        nvJitLinkGetLinkedCubinSize(link, &size))
        return 1;

    char cubin[size];
    CUcontext context;
    CUmodule module;
    CUfunction kernel;
    return nvJitLinkGetLinkedCubin(link, cubin) ||
           nvJitLinkDestroy(&link) || cuInit(0) ||
           cuDevicePrimaryCtxRetain(&context, 0) ||
           cuCtxSetCurrent(context) ||
           cuModuleLoadData(&module, cubin) ||
           cuModuleGetFunction(&kernel, module, "show") ||
           cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL,
                          NULL) ||
           cuCtxSynchronize();
}

// $ heddle-cc nvjitlink.c -lnvJitLink -lnvrtc -lcuda -run
// 42
