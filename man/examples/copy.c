/* Clear a rectangle of a pitched image. */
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
    char image[3][6] = {"abcde", "fghij", "klmno"}, *device;
    size_t pitch;
    check(cudaMallocPitch((void **)&device, &pitch, 6, 3));
    check(cudaMemcpy2D(device, pitch, image, 6, 6, 3,
                       cudaMemcpyHostToDevice));
    check(cudaMemset2D(device + pitch + 1, pitch, '.', 3, 2));
    check(cudaMemcpy2D(image, 6, device, pitch, 6, 3,
                       cudaMemcpyDeviceToHost));
    for (int row = 0; row < 3; row++)
        puts(image[row]);
    return 0;
}

// $ heddle-cc copy.c -o copy
// $ ./copy
// abcde
// f...j
// k...o
