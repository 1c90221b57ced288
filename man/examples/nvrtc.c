/* Compiles a template kernel at run time, and launches it. */
#include <cuda.h>
#include <nvrtc.h>
#include <stdio.h>

static const char source[] = "template <int N> __global__ void show() "
                             "{ printf(\"%d\\n\", N * N); }";

int main(void)
{
    nvrtcProgram program;
    const char *name;
    size_t size;
    if (nvrtcCreateProgram(&program, source, "show.cu", 0, NULL,
                           NULL) ||
        nvrtcAddNameExpression(program, "show<12>") ||
        nvrtcCompileProgram(program, 0, NULL) ||
        nvrtcGetLoweredName(program, "show<12>", &name) ||
        nvrtcGetPTXSize(program, &size))
        return 1;

    char ptx[size];
    CUcontext context;
    CUmodule module;
    CUfunction kernel;
    return nvrtcGetPTX(program, ptx) || cuInit(0) ||
           cuDevicePrimaryCtxRetain(&context, 0) ||
           cuCtxSetCurrent(context) || cuModuleLoadData(&module, ptx) ||
           cuModuleGetFunction(&kernel, module, name) ||
           cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL,
                          NULL) ||
           cuCtxSynchronize() || nvrtcDestroyProgram(&program);
}

// $ heddle-cc nvrtc.c -lnvrtc -lcuda -run
// 144
