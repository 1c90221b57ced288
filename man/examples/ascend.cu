/* Runs a block of 2048 threads, written in Ascend's dialect. */
__simt_vf__ int block_sum(int value, __ubuf__ int *total)
{
    value = asc_reduce_add(value);
    if (laneid() == 0)
        asc_atomic_add(total, value);
    asc_syncthreads();
    return *total;
}

__global__ __launch_bounds__(2048) void count()
{
    __ubuf__ int total;
    if (threadIdx.x == 0)
        total = 0;
    asc_syncthreads();
    int threads = block_sum(1, &total);
    if (threadIdx.x == blockDim.x - 1)
        printf("%d threads\n", threads);
}

int main()
{
    count<<<1, 2048>>>();
    printf("launch: %s\n", cudaGetErrorName(cudaGetLastError()));
    return cudaDeviceSynchronize();
}

// $ heddle-cc -arch=ascend ascend.cu -o ascend
// $ HEDDLE_DEVICES=ascend ./ascend | sort
// 2048 threads
// launch: cudaSuccess
