/* One kernel in plain C, loaded as a native module and as PTX. */
#ifdef MODULE
#include <heddle/kernel.h>
#endif

struct line {
    float slope, intercept;
};

#ifdef MODULE

/* Adds up the line's heights at 0 to n - 1. */
HEDDLE_KERNEL(integrate, (float *, total), (struct line, line, "ff"),
              (int, n))
{
    float *warp_sums = heddle_shared();
    int x = (int)heddle_global_index();
    float sum = x < n ? line.slope * (float)x + line.intercept : 0;
    for (int distance = 16; distance; distance /= 2)
        sum += heddle_shuffle_down(HEDDLE_ALL_LANES, sum, distance);
    if (heddle_lane() == 0)
        warp_sums[heddle_thread_index().x / 32] = sum;
    heddle_sync_block();
    if (heddle_thread_index().x == 0)
        heddle_atomic_add(total, warp_sums[0] + warp_sums[1]);
}

#else

#include <cuda.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    CUcontext context;
    CUmodule module;
    CUfunction integrate;
    CUdeviceptr total;
    struct line line = {2, 1};
    int n = 1000;
    float result;
    void *arguments[] = {&total, &line, &n};
    if (argc != 2 || cuInit(0) || cuCtxCreate(&context, NULL, 0, 0) ||
        cuModuleLoad(&module, argv[1]) ||
        cuModuleGetFunction(&integrate, module, "integrate") ||
        cuMemAlloc(&total, sizeof result) || cuMemsetD32(total, 0, 1) ||
        cuLaunchKernel(integrate, 16, 1, 1, 64, 1, 1, 2 * sizeof(float),
                       NULL, arguments, NULL) ||
        cuMemcpyDtoH(&result, total, sizeof result))
        return 1;
    printf("%s: %.0f\n", argv[1], result);
    return cuCtxDestroy(context);
}

#endif
// $ cc -shared -fPIC -DMODULE $(pkg-config --cflags heddle) kernel.c -o kernel.so
// $ heddle-cc -ptx -DMODULE kernel.c -o kernel.ptx
// $ heddle-cc kernel.c -o program -lcuda
// $ ./program kernel.so && ./program kernel.ptx
// kernel.so: 1000000
// kernel.ptx: 1000000
