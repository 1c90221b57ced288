/* Read device 1's memory from a kernel on device 0. */
#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

__global__ void show(const int *value)
{
    printf("device 0 read %d\n", *value);
}

int main()
{
    int *remote, value = 42;
    check(cudaSetDevice(1));
    check(cudaMalloc(&remote, sizeof value));
    check(cudaMemcpy(remote, &value, sizeof value,
                     cudaMemcpyHostToDevice));
    check(cudaDeviceSynchronize());

    check(cudaSetDevice(0));
    check(cudaDeviceEnablePeerAccess(1, 0));
    show<<<1, 1>>>(remote);
    check(cudaDeviceSynchronize());
    return 0;
}

// $ heddle-cc peer.cu -o peer
// $ HEDDLE_DEVICES=2 ./peer
// device 0 read 42
