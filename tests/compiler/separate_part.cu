// The second file of separate.cu.

__device__ int table[4] = {10, 20, 30, 40};
__managed__ int shared_total = 10;

static __device__ int private_value = 100;
static __device__ __noinline__ int private_function()
{
    return private_value;
}

__device__ int scaled(int value)
{
    return value * private_function();
}

__global__ void add_private(int *total)
{
    *total += private_value;
}

int read_private()
{
    int value = 0;
    cudaMemcpyFromSymbol(&value, private_value, sizeof value);
    return value;
}
