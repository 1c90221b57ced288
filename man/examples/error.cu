/* Tell a refused launch from a kernel's fault, and recover from both. */
#include <stdio.h>

__global__ void store(int *where)
{
    *where = 1;
}

static void show(const char *what, cudaError_t error)
{
    printf("%s: %s\n", what, cudaGetErrorName(error));
}

int main()
{
    store<<<1, 2000>>>(nullptr);
    show("too many threads", cudaGetLastError());
    show("asking again", cudaGetLastError());

    int *memory;
    store<<<1, 1>>>(nullptr);
    show("null pointer", cudaDeviceSynchronize());
    show("the next call", cudaMalloc(&memory, sizeof *memory));
    cudaDeviceReset();
    show("after a reset", cudaMalloc(&memory, sizeof *memory));
    return 0;
}

// $ heddle-cc error.cu -o error
// $ ./error
// too many threads: cudaErrorInvalidConfiguration
// asking again: cudaSuccess
// null pointer: cudaErrorIllegalAddress
// the next call: cudaErrorIllegalAddress
// after a reset: cudaSuccess
