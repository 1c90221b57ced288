/* Keep two devices' contexts on one thread's stack. */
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

static void show_current(void)
{
    CUdevice device;
    if (cuCtxGetDevice(&device) == CUDA_SUCCESS)
        printf("device %d is current\n", device);
    else
        puts("no context is current");
}

int main(void)
{
    CUcontext contexts[2];
    check(cuInit(0));
    for (int i = 0; i < 2; i++) {
        check(cuCtxCreate(&contexts[i], NULL, 0, i));
        show_current();
    }
    for (int i = 0; i < 2; i++) {
        CUcontext popped;
        check(cuCtxPopCurrent(&popped));
        check(cuCtxDestroy(popped));
        show_current();
    }
    return 0;
}

// $ heddle-cc context.c -o context -lcuda
// $ HEDDLE_DEVICES=2 ./context
// device 0 is current
// device 1 is current
// device 0 is current
// no context is current
