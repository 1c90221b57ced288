// What NVRTC makes with -dlto serves as cuFFT's callbacks, also after a link by nvJitLink.
// compilers: heddle-cc
// flags: -lcufft -lnvrtc -lnvJitLink
#include "../../harness/check.cuh"

#include <cufftXt.h>
#include <nvJitLink.h>
#include <nvrtc.h>
#include <vector>

typedef std::vector<char> Image;

static Image compile()
{
    static const char source[] = R"(
        #include <cufftXt.h>
        __device__ cufftReal scaled(void *data, unsigned long long i, void *info, void *) {
            return ((float *)data)[i] * *(float *)info;
        }
        __device__ void cufftJITCallbackStoreComplex(void *data, unsigned long long i, cufftComplex x,
                                                     void *, void *) {
            ((cufftComplex *)data)[i] = {x.x + 100 * i, x.y};
        })";
    const char *option = "-dlto";
    nvrtcProgram program;
    size_t size;
    CHECK_CUDA(nvrtcCreateProgram(&program, source, "callbacks.cu", 0, nullptr, nullptr));
    CHECK_CUDA(nvrtcCompileProgram(program, 1, &option));
    CHECK_CUDA(nvrtcGetLTOIRSize(program, &size));
    Image image(size);
    CHECK_CUDA(nvrtcGetLTOIR(program, image.data()));
    CHECK_CUDA(nvrtcDestroyProgram(&program));
    return image;
}

static Image link(const Image &input)
{
    const char *options[] = {"-lto", "-arch=sm_80"};
    nvJitLinkHandle linker;
    size_t size;
    CHECK_CUDA(nvJitLinkCreate(&linker, 2, options));
    CHECK_CUDA(
        nvJitLinkAddData(linker, NVJITLINK_INPUT_LTOIR, input.data(), input.size(), "input"));
    CHECK_CUDA(nvJitLinkComplete(linker));
    CHECK_CUDA(nvJitLinkGetLinkedCubinSize(linker, &size));
    Image image(size);
    CHECK_CUDA(nvJitLinkGetLinkedCubin(linker, image.data()));
    CHECK_CUDA(nvJitLinkDestroy(&linker));
    return image;
}

int main()
{
    const Image ir = compile(), linked = link(ir);
    check::Array<float> input(4), factor(1);
    check::Array<cufftComplex> output(3);
    for (int i = 0; i < 4; i++)
        input[i] = 1;
    factor[0] = 3;
    void *info = static_cast<float *>(factor);
    cufftHandle plan;
    size_t work;
    CHECK_CUDA(cufftCreate(&plan));
    CHECK_ERROR(cufftXtSetJITCallback(plan, "scale", ir.data(), ir.size(), CUFFT_CB_LD_REAL, &info),
                CUFFT_INVALID_VALUE);
    CHECK(cufftXtSetJITCallback(plan, "scaled", ir.data(), 40, CUFFT_CB_LD_REAL, &info));
    CHECK_CUDA(
        cufftXtSetJITCallback(plan, "scaled", ir.data(), ir.size(), CUFFT_CB_LD_REAL, &info));
    CHECK_CUDA(cufftXtSetJITCallback(plan, nullptr, linked.data(), linked.size(),
                                     CUFFT_CB_ST_COMPLEX, nullptr));
    CHECK_ERROR(cufftMakePlan1d(plan, 4, CUFFT_C2C, 1, &work), CUFFT_INVALID_TYPE);
    CHECK_CUDA(cufftMakePlan1d(plan, 4, CUFFT_R2C, 1, &work));
    CHECK_CUDA(cufftExecR2C(plan, input, output));
    CHECK_SYNC();
    CHECK(output[0].x == 12 && output[1].x == 100 && output[2].x == 200);
    CHECK_CUDA(cufftDestroy(plan));
    return check_result();
}
