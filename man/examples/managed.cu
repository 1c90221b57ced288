/* Share an array and a variable between the host and a kernel. */
#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

__managed__ int total = 1000;

__global__ void add_up(const int *values)
{
    atomicAdd(&total, values[threadIdx.x]);
}

int main()
{
    int *values;
    const size_t bytes = 10 * sizeof *values;
    check(cudaMallocManaged(&values, bytes));
    for (int i = 0; i < 10; i++)
        values[i] = i + 1;

    cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
    check(cudaMemPrefetchAsync(values, bytes, device, 0));
    add_up<<<1, 10>>>(values);
    check(cudaDeviceSynchronize());

    int location;
    check(cudaMemRangeGetAttribute(
        &location, sizeof location,
        cudaMemRangeAttributeLastPrefetchLocation, values, bytes));
    printf("total %d, last sent to device %d\n", total, location);
    return 0;
}

// $ heddle-cc managed.cu -o managed
// $ ./managed
// total 1055, last sent to device 0
