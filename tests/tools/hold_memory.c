/* For smi.sh: holds 24 MiB on the first device, says so, and ends when its input does. */
#include <cuda.h>
#include <stdio.h>

int main(void)
{
    CUcontext context;
    CUdeviceptr pointer;
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
        cuMemAlloc(&pointer, 24 << 20))
        return 1;
    puts("holding");
    fflush(stdout);
    return getchar() != EOF;
}
