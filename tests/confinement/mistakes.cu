// Makes the mistake that its argument names, and prints the error. messages.sh reads these lines.
#include <cstdio>
#include <cstdlib>
#include <cstring>

__global__ void poke(int *out, long stride)
{
    if (blockIdx.x == 1 && threadIdx.y == 2 && threadIdx.x == 5)
        out[stride] = 7; // the stray line
}

__global__ void copy_wide(float4 *to, const float4 *from)
{
    to[threadIdx.x] = from[threadIdx.x];
}

__device__ __noinline__ int descend(int depth, volatile int *flag)
{
    return *flag ? 0 : descend(depth + 1, flag) * 3 + descend(depth + 2, flag);
}

__global__ void recurse(int *flag)
{
    flag[1] = descend(0, flag);
}

__global__ void call(void (*function)(void *), int *argument)
{
    function(argument);
}

static int *on_device(size_t bytes)
{
    int *memory = nullptr;
    cudaMalloc(&memory, bytes);
    return memory;
}

// Far more than the limit on addresses goes through, and then the host wants most of them itself.
static bool churn(void)
{
    for (size_t mib = 300; mib < 340; mib++) {
        int *memory = on_device(mib << 20);
        poke<<<2, dim3(8, 4)>>>(memory, 0);
        if (cudaFree(memory))
            return false;
    }
    void *volatile most = malloc(size_t(600) << 20);
    free(most);
    return most;
}

int main(int, char **argv)
{
    const auto is = [&](const char *name) { return !strcmp(argv[1], name); };
    const size_t large = 4 << 20;
    int *memory = on_device(large), *host = (int *)calloc(1, sizeof *host);
    cudaMemset(memory, 0, large);
    if (is("churn") && !churn())
        return 1;
    if (is("freed") || is("churn"))
        cudaFree(memory);
    if (is("reset"))
        cudaDeviceReset();
    if (is("peer"))
        cudaSetDevice(1);
    if (is("misaligned"))
        copy_wide<<<1, 32>>>((float4 *)memory, (float4 *)(memory + 1025));
    else if (is("function"))
        call<<<1, 1>>>(free, memory);
    else if (is("recursion"))
        recurse<<<1, 1>>>(memory);
    else
        poke<<<2, dim3(8, 4)>>>(is("host")   ? host
                                : is("null") ? nullptr
                                             : memory,
                                is("wild")      ? 1L << 40
                                : is("overrun") ? 3 * large / 8
                                                : 0);
    const cudaError_t error = cudaDeviceSynchronize();
    printf("error %d, host %d, address %p\n", error, *host, (void *)host);
    free(host);
}
