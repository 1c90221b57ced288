// compilers: heddle-cc
// flags: -lnvrtc -lcuda
// env: NVCC_APPEND_FLAGS=-DMEANT_FOR_NVCC
// Run-time compilation: headers in memory, name expressions, a "cubin" that loads, and errors.
#include "tests/harness/check.cuh"

#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>
#include <pthread.h>

static const char source[] = R"(
typedef long long int64_t;
#include <lib/offset.h>
# include <features.h>
#include <stdint.h>
#if !defined(OWN_FEATURES) || defined(MEANT_FOR_NVCC)
#error
#endif
__constant__ int table[2] = {5, 6};
static __constant__ int bias;
constexpr int only_for_the_host[20000] = {1};
namespace demo {
template <class T> __global__ void fill(T *out) { out[threadIdx.x] = offset(threadIdx.x) * SCALE + table[1] + bias; }
})";

static void compile_and_run()
{
    const char *headers[] = {"#include \"../base.h\"\nint64_t offset(int i) { return BASE + i; }",
                             "#define BASE 100", "#define OWN_FEATURES", "#error a stand-in"};
    const char *names[] = {"lib/offset.h", "base.h", "features.h", "stdint.h"};
    const char *options[] = {"--gpu-architecture=sm_80", "-D SCALE=2", "-default-device",
                             "-std=c++17"};
    const char *kernel_name, *table_name;
    nvrtcProgram program;
    CHECK_CUDA(nvrtcCreateProgram(&program, source, "fill.cu", 4, headers, names));
    CHECK_CUDA(nvrtcAddNameExpression(program, "demo::fill<short>"));
    CHECK_CUDA(nvrtcAddNameExpression(program, "&table"));
    CHECK_ERROR(nvrtcGetLoweredName(program, "&table", &table_name),
                NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
    CHECK_CUDA(nvrtcCompileProgram(program, 4, options));
    CHECK_CUDA(nvrtcGetLoweredName(program, "demo::fill<short>", &kernel_name));
    CHECK_CUDA(nvrtcGetLoweredName(program, "&table", &table_name));
    CHECK(strcmp(table_name, "table") == 0);
    CHECK_ERROR(nvrtcGetLoweredName(program, "other", &table_name),
                NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
    CHECK_ERROR(nvrtcAddNameExpression(program, "late"),
                NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);

    size_t size;
    CHECK_CUDA(nvrtcGetCUBINSize(program, &size));
    check::Array<char> image(size);
    check::Array<short> out(8);
    short *pointer = out;
    void *arguments[] = {&pointer};
    CUmodule module;
    CUfunction kernel;
    CHECK_CUDA(nvrtcGetCUBIN(program, image));
    CHECK(memcmp(image, "\177ELF", 4) == 0);
    CHECK_CUDA(cuModuleLoadData(&module, image));
    CHECK_CUDA(cuModuleGetFunction(&kernel, module, kernel_name));
    CUdeviceptr bias;
    CHECK_CUDA(cuModuleGetGlobal(&bias, nullptr, module, "bias"));
    CHECK_CUDA(cuMemsetD32(bias, 1000, 1));
    CHECK_CUDA(cuLaunchKernel(kernel, 1, 1, 1, 8, 1, 1, 0, 0, arguments, nullptr));
    CHECK_SYNC();
    CHECK_EACH(out, 8, (100 + i) * 2 + 1006);

    nvrtcProgram stale = program;
    CHECK_CUDA(nvrtcDestroyProgram(&program));
    CHECK_ERROR(nvrtcGetPTXSize(stale, &size), NVRTC_ERROR_INVALID_PROGRAM);
}

static void compile_for_newest()
{
    int count;
    CHECK_CUDA(nvrtcGetNumSupportedArchs(&count));
    check::Array<int> architectures(count);
    CHECK_CUDA(nvrtcGetSupportedArchs(architectures));
    char option[32], target[32];
    snprintf(option, sizeof option, "-arch=compute_%d", architectures[count - 1]);
    snprintf(target, sizeof target, ".target sm_%d", architectures[count - 1]);
    const char *options[] = {option};
    nvrtcProgram program;
    size_t size;
    CHECK_CUDA(
        nvrtcCreateProgram(&program,
                           "template <int N> __global__ void __cluster_dims__(N) "
                           "k(const __grid_constant__ int x, const int **out) { *out = &x; }",
                           "k.cu", 0, nullptr, nullptr));
    CHECK_CUDA(nvrtcAddNameExpression(program, "k<4>"));
    CHECK_CUDA(nvrtcCompileProgram(program, 1, options));
    CHECK_CUDA(nvrtcGetPTXSize(program, &size));
    check::Array<char> ptx(size);
    CHECK_CUDA(nvrtcGetPTX(program, ptx));
    CHECK(strstr(ptx, target) && strstr(ptx, ".reqnctapercluster 4, 1, 1"));
    CHECK(strstr(ptx, "cvta.param") && !strstr(ptx, ".local"));
    CHECK_CUDA(nvrtcDestroyProgram(&program));
}

static void check_failure(const char *option, nvrtcResult expected, const char *message)
{
    nvrtcProgram program;
    size_t size;
    CHECK_CONTEXT("%s", option);
    CHECK_CUDA(nvrtcCreateProgram(&program, "\n#error planted", "bad.cu", 0, nullptr, nullptr));
    CHECK_ERROR(nvrtcCompileProgram(program, 1, &option), expected);
    CHECK_CUDA(nvrtcGetProgramLogSize(program, &size));
    check::Array<char> log(size);
    CHECK_CUDA(nvrtcGetProgramLog(program, log));
    CHECK(strlen(log) == size - 1 && strstr(log, message));
    CHECK_CUDA(nvrtcDestroyProgram(&program));
}

static void *compile_while_cancelled(void *result)
{
    nvrtcProgram program;
    nvrtcCreateProgram(&program, "", "empty.cu", 0, nullptr, nullptr);
    const char *refused = "-arch=sm_5"; // by heddle-cc, so it is quick but has been waited for
    pthread_cancel(pthread_self());
    *static_cast<nvrtcResult *>(result) = nvrtcCompileProgram(program, 1, &refused);
    nvrtcDestroyProgram(&program);
    return nullptr;
}

static void check_cancellation()
{
    pthread_t thread;
    nvrtcResult result = NVRTC_ERROR_INTERNAL_ERROR;
    CHECK(!pthread_create(&thread, nullptr, compile_while_cancelled, &result) &&
          !pthread_join(thread, nullptr));
    CHECK_ERROR(result, NVRTC_ERROR_INVALID_OPTION);
}

static void check_cuda_12()
{
    void *library = dlopen("libnvrtc.so.12", RTLD_NOW);
    CHECK(library);
#define IN_12(name) reinterpret_cast<decltype(&name)>(dlvsym(library, #name, "libnvrtc.so.12"))
    int major, minor, count, architectures[32];
    CHECK_CUDA(IN_12(nvrtcVersion)(&major, &minor));
    CHECK(major == 12 && minor == 9);
    CHECK_CUDA(IN_12(nvrtcGetNumSupportedArchs)(&count));
    CHECK_CUDA(IN_12(nvrtcGetSupportedArchs)(architectures));
    CHECK(architectures[0] == 50 && architectures[count - 1] == 120);
    CHECK_CUDA(nvrtcVersion(&major, &minor));
    CHECK(major == 13);

    nvrtcProgram program;
    size_t size;
    CHECK_CUDA(IN_12(nvrtcCreateProgram)(&program, "", "empty.cu", 0, nullptr, nullptr));
    CHECK_CUDA(IN_12(nvrtcGetCUBINSize)(program, &size));
    CHECK(size == 0);
    CHECK_CUDA(IN_12(nvrtcDestroyProgram)(&program));
}

int main()
{
    check_cuda_12();
    compile_and_run();
    compile_for_newest();
    check_cancellation();
    check_failure("-lineinfo", NVRTC_ERROR_COMPILATION, "bad.cu:2:");
    check_failure("-o=file", NVRTC_ERROR_INVALID_OPTION, "unknown option");
    check_failure("-arch=sm_5", NVRTC_ERROR_INVALID_OPTION, "unknown architecture");
    check_failure("--optix-ir", NVRTC_ERROR_INVALID_OPTION, "only PTX");
    return check_result();
}
