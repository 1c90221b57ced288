/* Finds this process among the users of a device. */
#include <cuda.h>
#include <nvml.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    CUcontext context;
    CUdeviceptr pointer;
    char bus[32];
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) ||
        cuCtxSetCurrent(context) || cuMemAlloc(&pointer, 8 << 20) ||
        cuDeviceGetPCIBusId(bus, sizeof bus, 0))
        return 1;

    nvmlDevice_t device;
    nvmlProcessInfo_t processes[256];
    unsigned count = 256;
    if (nvmlInit() || nvmlDeviceGetHandleByPciBusId(bus, &device) ||
        nvmlDeviceGetComputeRunningProcesses(device, &count, processes))
        return 1;
    for (unsigned i = 0; i < count; i++)
        if (processes[i].pid == (unsigned)getpid())
            printf("holding %llu MiB\n",
                   processes[i].usedGpuMemory >> 20);
    return nvmlShutdown() || cuMemFree(pointer);
}

// $ heddle-cc nvml.c -lnvidia-ml -lcuda -run
// holding 8 MiB
