/* Pass coefficients in constant memory, and get a result from a device variable. */
#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

__constant__ int coefficients[3];
__device__ int value;

__global__ void evaluate(int x)
{
    value =
        (coefficients[0] * x + coefficients[1]) * x + coefficients[2];
}

int main()
{
    int chosen[] = {1, 2, 3}, result;
    check(cudaMemcpyToSymbol(coefficients, chosen, sizeof chosen));
    evaluate<<<1, 1>>>(10);
    check(cudaMemcpyFromSymbol(&result, value, sizeof result));
    printf("%d\n", result);
    return 0;
}

// $ heddle-cc symbol.cu -o symbol
// $ ./symbol
// 123
