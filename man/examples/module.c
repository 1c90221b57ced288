/* Load PTX text, launch its kernel and read its variable. */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

static void check(CUresult status)
{
    if (status != CUDA_SUCCESS) {
        fprintf(stderr, "driver error %d\n", status);
        exit(1);
    }
}

static const char ptx[] = ".version 7.0\n"
                          ".target sm_75\n"
                          ".address_size 64\n"
                          ".visible .global .u32 total = 2;\n"
                          ".visible .entry add(.param .u32 amount) {\n"
                          "    .reg .u32 r;\n"
                          "    ld.param.u32 r, [amount];\n"
                          "    red.global.add.u32 [total], r;\n"
                          "    ret;\n"
                          "}\n";

int main(void)
{
    CUcontext context;
    CUmodule module;
    CUfunction add;
    CUdeviceptr total;
    check(cuInit(0));
    check(cuCtxCreate(&context, NULL, 0, 0));
    check(cuModuleLoadData(&module, ptx));
    check(cuModuleGetFunction(&add, module, "add"));
    check(cuModuleGetGlobal(&total, NULL, module, "total"));

    unsigned amount = 5, result;
    void *arguments[] = {&amount};
    check(cuLaunchKernel(add, 2, 1, 1, 4, 1, 1, 0, NULL, arguments,
                         NULL));
    check(cuMemcpyDtoH(&result, total, sizeof result));
    printf("total %u\n", result);
    check(cuCtxDestroy(context));
    return 0;
}

// $ heddle-cc module.c -o module -lcuda
// $ ./module
// total 42
