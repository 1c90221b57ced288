/* Call a driver function without linking to the driver. */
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

int main(void)
{
    int version;
    check(cudaRuntimeGetVersion(&version));
    printf("runtime %d\n", version);

    int (*get_count)(int *count);
    int count;
    check(cudaFree(NULL)); /* starts the driver */
    check(cudaGetDriverEntryPointByVersion("cuDeviceGetCount",
                                           (void **)&get_count, 12000,
                                           cudaEnableDefault, NULL));
    if (get_count && get_count(&count) == 0)
        printf("%d devices\n", count);
    return 0;
}

// $ heddle-cc version.c -o version
// $ HEDDLE_DEVICES=3 ./version
// runtime 13000
// 3 devices
