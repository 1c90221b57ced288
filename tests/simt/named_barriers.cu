// All 16 barriers with counts, arrivals and reductions; the device runtime's grid barrier; and, on
// Heddle only, a deadlock, which would hang a GPU.
// flags: -rdc=true
#include "tests/harness/check.cuh"

__device__ void sync(int id, int threads)
{
    asm volatile("barrier.sync %0, %1;" ::"r"(id), "r"(threads) : "memory");
}

__device__ void arrive(int id, int threads)
{
    asm volatile("barrier.arrive %0, %1;" ::"r"(id), "r"(threads) : "memory");
}

#define REDUCE(instruction, finish, id, threads, predicate, result)                             \
    asm volatile("{ .reg .pred p, q; setp.ne.s32 p, %3, 0; " instruction ", %1, %2, p; " finish \
                 " }"                                                                           \
                 : "=r"(result)                                                                 \
                 : "r"(id), "r"(threads), "r"(int(predicate))                                   \
                 : "memory")

// Eight groups of three warps. In each, one warp fills a buffer that the other two empty.
__global__ void pipeline(int *sums, int items)
{
    __shared__ int buffers[8][64];
    int group = threadIdx.x / 96, t = threadIdx.x % 96, full = 2 * group, empty = full + 1, sum = 0;
    for (int item = 0; item < items; item++) {
        if (t >= 64) {
            sync(empty, 96);
            buffers[group][t - 64] = buffers[group][t - 32] = item * group + t;
            arrive(full, 96);
        } else {
            arrive(empty, 96);
            sync(full, 96);
            sum += buffers[group][t];
        }
    }
    sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

// Each half of the block reduces on its own barrier, a different number of times.
__global__ void reduce_in_halves(int *out)
{
    int half = threadIdx.x / 64, t = threadIdx.x % 64, total = 0, count, all, any;
    for (int round = 0; round < 2 + half; round++) {
        REDUCE("barrier.red.popc.u32 %0", "", 14 + half, 64, t < 10 * (round + half), count);
        total += count;
    }
    REDUCE("barrier.red.and.pred q", "selp.s32 %0, 1, 0, q;", 14 + half, 64, half || t != 63, all);
    REDUCE("barrier.red.or.pred q", "selp.s32 %0, 1, 0, q;", 14 + half, 64, !half && t == 40, any);
    out[threadIdx.x] = total * 100 + all * 10 + any;
}

// Odd and even lanes reach one barrier at different instructions.
__global__ void sync_from_branches(int *out)
{
    __shared__ int values[64];
    int t = threadIdx.x;
    if (t % 2) {
        values[t] = t;
        asm volatile("barrier.sync 3, 64; // odd" ::: "memory");
        out[t] = values[63 - t];
    } else {
        values[t] = -t;
        asm volatile("barrier.sync 3, 64; // even" ::: "memory");
        out[t] = 2 * values[63 - t];
    }
}

#ifdef __HEDDLE_CC__
extern "C" __device__ unsigned long long cudaCGGetIntrinsicHandle(cudaCGScope scope);
extern "C" __device__ cudaError_t cudaCGSynchronize(unsigned long long handle, unsigned flags);
#endif

__global__ void shift(int *values, int rounds)
{
    int count = gridDim.x * gridDim.y * blockDim.x;
    int index = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
    unsigned long long grid = cudaCGGetIntrinsicHandle(cudaCGScopeGrid);
    for (int round = 0; round < rounds; round++) {
        int value = values[(index + 77) % count];
        cudaCGSynchronize(grid, 0);
        values[index] = value;
        cudaCGSynchronize(grid, 0);
    }
}

__global__ void deadlock()
{
    sync(1 + threadIdx.x / 32, 64);
}

static void check_grid_barrier()
{
    int count = 4 * 3 * 50, rounds = 5;
    check::Array<int> values(count);
    for (int i = 0; i < count; i++)
        values[i] = i;
    int *pointer = values;
    void *arguments[] = {&pointer, &rounds};
    CHECK_CUDA(cudaLaunchCooperativeKernel((void *)shift, dim3(4, 3), 50, arguments));
    CHECK_SYNC();
    CHECK_EACH(values, count, (i + 77 * rounds) % count);
}

int main()
{
    {
        check::Array<int> out(3 * 768);
        pipeline<<<3, 768>>>(out, 10);
        CHECK_SYNC();
        CHECK_EACH(out, 3 * 768, i % 96 >= 64 ? 0 : 45 * (i % 768 / 96) + 10 * (64 + i % 32));
        reduce_in_halves<<<1, 128>>>(out);
        CHECK_SYNC();
        CHECK_EACH(out, 128, i < 64 ? 1001 : 6010);
        sync_from_branches<<<1, 64>>>(out);
        CHECK_SYNC();
        CHECK_EACH(out, 64, i % 2 ? i - 63 : 2 * (63 - i));
    }
    check_grid_barrier();
    cudaDeviceProp device;
    CHECK_CUDA(cudaGetDeviceProperties(&device, 0));
    if (strstr(device.name, "Heddle") && !getenv("HEDDLE_SIM")) {
        deadlock<<<2, 64>>>();
        CHECK_ERROR(cudaDeviceSynchronize(), cudaErrorLaunchFailure);
    }
    return check_result();
}
