// compilers: heddle-cc
// flags: -lnvrtc -lcuda
// Sources in the dialect of NVIDIA's NVRTC, which has no standard headers and no host.
#include "tests/harness/check.cuh"

#include <cuda.h>
#include <nvrtc.h>
#include <string>
#include <unistd.h>
#include <vector>

typedef std::vector<const char *> Words;

struct Result {
    nvrtcResult status;
    std::string log, ptx;
};

static Result compile(const char *source, Words options = {}, Words names = {}, Words headers = {})
{
    nvrtcProgram program;
    size_t size;
    CHECK_CUDA(
        nvrtcCreateProgram(&program, source, "k.cu", names.size(), headers.data(), names.data()));
    Result result = {nvrtcCompileProgram(program, options.size(), options.data()), "", ""};
    CHECK_CUDA(nvrtcGetProgramLogSize(program, &size));
    result.log.resize(size);
    CHECK_CUDA(nvrtcGetProgramLog(program, &result.log[0]));
    CHECK_CUDA(nvrtcGetPTXSize(program, &size));
    result.ptx.resize(size);
    CHECK_CUDA(nvrtcGetPTX(program, &result.ptx[0]));
    CHECK_CUDA(nvrtcDestroyProgram(&program));
    return result;
}

// Runs `k` with one thread, on a double that starts at 2.
static void check_answer(const Result &compiled, double expected)
{
    CHECK_CONTEXT("%s", compiled.log.c_str());
    CHECK_CUDA(compiled.status);
    check::Array<double> value(1);
    double *pointer = value;
    void *arguments[] = {&pointer};
    CUmodule module;
    CUfunction kernel;
    value[0] = 2;
    CHECK_CUDA(cuModuleLoadData(&module, compiled.ptx.c_str()));
    CHECK_CUDA(cuModuleGetFunction(&kernel, module, "k"));
    CHECK_CUDA(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr));
    CHECK_SYNC();
    CHECK(fabs(value[0] - expected) < 1e-5);
    CHECK_CUDA(cuModuleUnload(module));
}

static void check_own_names()
{
    check_answer(compile(R"(
        #if defined(__clang__) || defined(__GNUC__) || defined(INT_MAX) || defined(M_PI)
        #error
        #endif
        #include <stdint.h>
        #include <cooperative_groups.h>
        #include <cuComplex.h>
        #include <cuda_pipeline.h>
        #include <curand_kernel.h>
        namespace std { template <class T> struct numeric_limits { static const int digits = 7; }; }
        struct half { int bits; };
        __device__ int index = 30;
        __constant__ float time = 400;
        __device__ float random(float x) { return x; }
        __device__ float texel(cudaTextureObject_t t) { return tex2D<float>(t, 0, 0); }
        __device__ int kind(long) { return 0; }
        __device__ int kind(long long) { return 5000; }
        extern "C" __global__ void k(double *p) {
            *p = std::numeric_limits<half>::digits + index + random(time) + kind(int64_t());
        })",
                         {}, {"stdint.h"}, {"typedef long long int64_t;"}),
                 5437);
}

// `index` keeps this from compiling with the system's headers.
static void check_what_is_declared()
{
    check_answer(compile(R"(
        int index = 10;
        extern "C" __device__ void *malloc(size_t);
        __device__ float erfinv(float) { return 100; }
        struct pair { int first, second; };
        static_assert((size_t)&((pair *)0)->second == 4, "a home-made offsetof");
        int sum(std::initializer_list<int> list) { int s = 0; for (int x : list) s += x; return s; }
        extern "C" __global__ void k(double *p) {
            int *made = new int(std::move(index) + 0 * isnan(*p));
            assert(made != NULL);
            static_assert(sizeof pow(1.f, 2) == 4 && sizeof fmod(1.f, 2) == 4, "");
            *p = *made + erfinv((float)*p) + sum({1000, 2000}) + __builtin_log(*p) + sqrt((float)*p);
            delete made;
        })",
                         {"-default-device"}),
                 3110 + log(2) + sqrt(2));
    check_answer(compile(R"(
        namespace std { template <class T> __device__ int move(T &&) { return 1; }
                        struct initializer_list { int size = 20; }; }
        extern "C" __global__ void k(double *p) { *p = std::move(p) + std::initializer_list().size; })",
                         {"--builtin-move-forward=false", "-builtin-initializer-list=false"}),
                 21);
}

static void check_options_and_order()
{
    char folder[] = "/tmp/heddle-test-XXXXXX";
    CHECK(mkdtemp(folder));
    const std::string outer = folder + std::string("/outer.h"),
                      inner = folder + std::string("/inner.h");
    for (const std::string &path : {outer, inner}) {
        FILE *file = fopen(path.c_str(), "w");
        fputs(path == outer ? "#include <inner.h>\n" : "#define INNER 1\n", file);
        fclose(file);
    }
    check_answer(
        compile(R"(
        #include <outer.h>
        #include <mma.h>
        template <class X, class Y> struct two { X x; Y y; };
        extern "C" __global__ void k(double *p) { PAIR v = {LIST}; *p = v.y + INNER + first(); })",
                {"-DPAIR=two<float,int>", "--define-macro=LIST=5,WIDTH", "-D", "WIDTH=300", "-DM=1",
                 "-DN=2", "-DKind=3", "-I", folder, "--pre-include=first.h", "-default-device"},
                {"inner.h", "first.h"}, {"#define INNER 20", "int first() { return 4; }"}),
        324);
    unlink(outer.c_str());
    unlink(inner.c_str());
    rmdir(folder);
}

static void check_system_headers()
{
    check_answer(compile("#include <cstdint>\n"
                         "extern \"C\" __global__ void k(double *p) { *p = INT8_MAX; }"),
                 127);
    CHECK_ERROR(compile("#include <cstdint>", {"-include=jitify_preinclude.h"},
                        {"jitify_preinclude.h"}, {""})
                    .status,
                NVRTC_ERROR_COMPILATION);
    const Result missing = compile("\n#include \"absent.h\"");
    CHECK_ERROR(missing.status, NVRTC_ERROR_COMPILATION);
    CHECK(strstr(missing.log.c_str(), "\nk.cu(2): error: could not open source file \"absent.h\""));
    // A header that was found at the second attempt is not to blame.
    const Result typo = compile("#include <stdint.h>\n__device__ int8_t x = oops;");
    CHECK(strstr(typo.log.c_str(), "'oops'") && !strstr(typo.log.c_str(), "stdint.h"));
}

static void check_variables_are_found()
{
    const Result compiled = compile(R"(
        static __device__ int count = 10;
        __device__ short unused;
        __constant__ const float table[3] = {1, 2, 300};
        extern "C" __global__ void k(double *p) { *p = 2 * count++ + table[(int)*p]; })");
    check_answer(compiled, 320);
    CUmodule module;
    size_t bytes = 0;
    CHECK_CUDA(cuModuleLoadData(&module, compiled.ptx.c_str()));
    CHECK_CUDA(cuModuleGetGlobal(nullptr, &bytes, module, "count"));
    CHECK(bytes == sizeof(int));
    CHECK_CUDA(cuModuleGetGlobal(nullptr, &bytes, module, "table"));
    CHECK(bytes == 3 * sizeof(float));
    CHECK_CUDA(cuModuleGetGlobal(nullptr, &bytes, module, "unused"));
    CHECK(bytes == sizeof(short));
    CHECK_CUDA(cuModuleUnload(module));
}

int main()
{
    check_own_names();
    check_what_is_declared();
    check_options_and_order();
    check_system_headers();
    check_variables_are_found();
    return check_result();
}
