/* Scale one vector and add it to another: a first program. */
#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

__global__ void saxpy(int count, float a, const float *x, float *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] += a * x[i];
}

int main()
{
    const int count = 100000;
    float *x, *y;
    check(cudaMallocManaged(&x, count * sizeof *x));
    check(cudaMallocManaged(&y, count * sizeof *y));
    for (int i = 0; i < count; i++) {
        x[i] = i;
        y[i] = 1;
    }
    saxpy<<<(count + 255) / 256, 256>>>(count, 2, x, y);
    check(cudaDeviceSynchronize());
    printf("y[0] = %g, y[%d] = %g\n", y[0], count - 1, y[count - 1]);
    return 0;
}

// $ heddle-cc saxpy.cu -o saxpy
// $ ./saxpy
// y[0] = 1, y[99999] = 199999
