/* Loads the PTX in its first argument, and launches `k` with a block of the second's size. The
 * kernel writes a word through its parameter, which is null if there is a third argument. */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    CUcontext context;
    CUmodule module;
    CUfunction kernel;
    CUdeviceptr result, null = 0;
    int registers, blocks, word = 0;
    if (argc < 3 || cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) ||
        cuCtxSetCurrent(context) || cuModuleLoad(&module, argv[1]) ||
        cuModuleGetFunction(&kernel, module, "k") || cuMemAlloc(&result, sizeof word) ||
        cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel) ||
        cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 32, 0) ||
        cuLaunchKernel(kernel, 1, 1, 1, (unsigned)strtoul(argv[2], NULL, 10), 1, 1, 0, NULL,
                       (void *[]){argc > 3 ? &null : &result}, NULL) ||
        cuMemcpyDtoH(&word, result, sizeof word))
        return 1;
    printf("%d %d\n", word, registers);
    return 0;
}
