// A limit on registers reaches its kernels from the command line and from NVRTC's options.
// flags: -Xptxas -maxrregcount=32 -lnvrtc -lcuda
// engines: never
#include "tests/harness/check.cuh"

#include <cuda.h>
#include <nvrtc.h>
#include <string>

static __device__ __forceinline__ void hold_many(volatile float *p)
{
    float held[100];
#pragma unroll
    for (int i = 0; i < 100; i++)
        held[i] = p[i];
#pragma unroll
    for (int i = 0; i < 100; i++)
        p[100 + i] = held[i] + 1;
}

__global__ void limited(volatile float *p)
{
    hold_many(p);
}

__global__ void __maxnreg__(56) own_limit(volatile float *p)
{
    hold_many(p);
}

static int registers_from_nvrtc(const char *option)
{
    const char source[] =
        "extern \"C\" __global__ void k(volatile float *p) { float held[100];\n"
        "#pragma unroll\nfor (int i = 0; i < 100; i++) held[i] = p[i];\n"
        "#pragma unroll\nfor (int i = 0; i < 100; i++) p[100 + i] = held[i] + 1; }";
    nvrtcProgram program;
    size_t size = 0;
    CHECK(!nvrtcCreateProgram(&program, source, "k.cu", 0, nullptr, nullptr));
    CHECK(!nvrtcCompileProgram(program, 1, &option) && !nvrtcGetPTXSize(program, &size));
    std::string ptx(size, '\0');
    CHECK(!nvrtcGetPTX(program, &ptx[0]) && !nvrtcDestroyProgram(&program));
    CUmodule module;
    CUfunction kernel;
    int registers = 0;
    CHECK(!cuModuleLoadData(&module, ptx.c_str()) && !cuModuleGetFunction(&kernel, module, "k") &&
          !cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel));
    return registers;
}

int main()
{
    cudaFuncAttributes attributes;
    CHECK_CUDA(cudaFuncGetAttributes(&attributes, limited));
    CHECK_EQ(attributes.numRegs, 32);
    CHECK_CUDA(cudaFuncGetAttributes(&attributes, own_limit));
    CHECK_EQ(attributes.numRegs, 56);
    check::Array<float> values(200);
    limited<<<1, 1024>>>(values);
    CHECK_CUDA(cudaGetLastError());
    CHECK_CUDA(cudaDeviceSynchronize());
    CHECK_EQ(registers_from_nvrtc("--maxrregcount=40"), 40);
    return check_result();
}
