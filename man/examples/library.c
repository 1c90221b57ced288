/* Load one library, and count its launches on each of two devices. */
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

static const char ptx[] = ".version 7.0\n"
                          ".target sm_75\n"
                          ".address_size 64\n"
                          ".visible .global .u32 threads;\n"
                          ".visible .entry count() {\n"
                          "    red.global.add.u32 [threads], 1;\n"
                          "    ret;\n"
                          "}\n";

int main(void)
{
    cudaLibrary_t library;
    cudaKernel_t count;
    check(cudaLibraryLoadData(&library, ptx, NULL, NULL, 0, NULL, NULL,
                              0));
    check(cudaLibraryGetKernel(&count, library, "count"));

    for (int device = 0; device < 2; device++) {
        dim3 grid = {1, 1, 1}, block = {10 * (device + 1), 1, 1};
        void *variable;
        unsigned threads;
        check(cudaSetDevice(device));
        check(cudaLaunchKernel(count, grid, block, NULL, 0, NULL));
        check(
            cudaLibraryGetGlobal(&variable, NULL, library, "threads"));
        check(cudaMemcpy(&threads, variable, sizeof threads,
                         cudaMemcpyDefault));
        printf("device %d ran %u threads\n", device, threads);
    }
    check(cudaLibraryUnload(library));
    return 0;
}

// $ heddle-cc library.c -o library
// $ HEDDLE_DEVICES=2 ./library
// device 0 ran 10 threads
// device 1 ran 20 threads
