// Lanes, warps, blocks, streams and the host wait for each other, and everything finishes.
// engines: always never check
#include "tests/harness/check.cuh"

struct Guarded {
    int lock;
    volatile int count;
};

__device__ void increment_under_lock(Guarded *guarded)
{
    while (atomicCAS(&guarded->lock, 0, 1) != 0) {
    }
    __threadfence();
    guarded->count = guarded->count + 1;
    __threadfence();
    atomicExch(&guarded->lock, 0);
}

__global__ void lock_in_global(Guarded *guarded)
{
    increment_under_lock(guarded);
}

// The warp is in pieces after the lock, and must still meet at a shuffle and a barrier.
__global__ void lock_in_shared(int *out, int rounds)
{
    __shared__ Guarded guarded[3];
    if (threadIdx.x < 3) {
        guarded[threadIdx.x].lock = 0;
        guarded[threadIdx.x].count = 0;
    }
    __syncthreads();
    int value = int(threadIdx.x);
    for (int round = 0; round < rounds; round++) {
        increment_under_lock(&guarded[threadIdx.x % 3]);
        value = __shfl_xor_sync(~0u, value, 1 << round);
    }
    __syncthreads();
    out[threadIdx.x] = guarded[threadIdx.x % 3].count * 1000 + value;
}

// Threads take turns from the last to the first: the opposite of any natural schedule.
__global__ void take_turns(unsigned *turn, unsigned *order)
{
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x, mine = gridDim.x * blockDim.x - 1 - id;
    while (*(volatile unsigned *)turn != mine) {
    }
    order[mine] = id;
    __threadfence();
    atomicAdd(turn, 1);
}

// The two sides of one branch pass a ball back and forth.
__global__ void rally(int *out, int strokes)
{
    __shared__ int balls[16];
    int *ball = &balls[threadIdx.x / 2], sum = 0;
    if (threadIdx.x % 2 == 0)
        *ball = 0;
    __syncthreads();
    if (threadIdx.x % 2) {
        for (int stroke = 0; stroke < strokes; stroke += 2) {
            while (atomicAdd(ball, 0) != stroke) {
            }
            sum += atomicExch(ball, stroke + 1);
        }
    } else {
        for (int stroke = 1; stroke < strokes; stroke += 2) {
            while (atomicOr(ball, 0) != stroke)
                __nanosleep(20);
            sum -= atomicAdd(ball, 1);
        }
    }
    out[threadIdx.x] = sum;
}

// A barrier over all resident blocks, made from one counter.
__global__ void pass_between_blocks(unsigned *arrived, volatile unsigned *slots, int rounds)
{
    unsigned value = blockIdx.x;
    for (int round = 0; round < rounds; round++) {
        volatile unsigned *row = slots + round * gridDim.x;
        if (threadIdx.x == 0) {
            row[blockIdx.x] = value;
            __threadfence();
            atomicAdd(arrived, 1);
            while (*(volatile unsigned *)arrived < (round + 1) * gridDim.x) {
            }
            __threadfence();
        }
        __syncthreads();
        value = row[(blockIdx.x + 1) % gridDim.x];
    }
    if (threadIdx.x == 40)
        slots[rounds * gridDim.x + blockIdx.x] = value;
}

// A chained scan over far more blocks than are resident. Tickets give the order in which they
// start.
__global__ void chain_blocks(unsigned *tickets, unsigned *sums)
{
    if (threadIdx.x != 5)
        return;
    unsigned ticket = atomicAdd(tickets, 1), before = 0;
    while (ticket && !(before = atomicAdd(&sums[ticket - 1], 0))) {
    }
    atomicExch(&sums[ticket], before + ticket + 1);
}

__global__ void wait_for_flag(const volatile int *flag, int *out)
{
    while (!*flag) {
    }
    out[threadIdx.x] = *flag;
}

__global__ void raise_flag(int *flag, int value)
{
    atomicExch(flag, value);
}

static void test_lanes()
{
    CHECK_CONTEXT("lanes");
    check::Array<Guarded> guarded(1);
    lock_in_global<<<1, 32>>>(guarded);
    CHECK_SYNC();
    CHECK_EQ(int(guarded[0].count), 32);
    lock_in_global<<<6, 50>>>(guarded);
    CHECK_SYNC();
    CHECK_EQ(int(guarded[0].count), 332);

    check::Array<int> out(96);
    lock_in_shared<<<1, 96>>>(out, 3);
    CHECK_SYNC();
    CHECK_EACH(out, 96, 96000 + (i ^ 7));
    rally<<<1, 32>>>(out, 20);
    CHECK_SYNC();
    CHECK_EACH(out, 32, i % 2 ? 90 : -100);

    check::Array<unsigned> turn(1), order(140);
    take_turns<<<2, 70>>>(turn, order);
    CHECK_SYNC();
    CHECK_EACH(order, 140, 139 - i);
}

static void test_blocks()
{
    CHECK_CONTEXT("blocks");
    int per_sm, sms, rounds = 3;
    CHECK_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, pass_between_blocks, 256, 0));
    CHECK_CUDA(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
    int resident = per_sm * sms;
    check::Array<unsigned> arrived(1), slots((rounds + 1) * resident);
    unsigned *pointers[] = {arrived, slots};
    void *arguments[] = {&pointers[0], &pointers[1], &rounds};
    const void *kernel = (const void *)pass_between_blocks;
    CHECK_ERROR(cudaLaunchCooperativeKernel(kernel, resident + 1, 256, arguments, 0, nullptr), 720);
    CHECK_ERROR(cudaGetLastError(), cudaErrorCooperativeLaunchTooLarge);
    CHECK_CUDA(cudaLaunchCooperativeKernel(kernel, resident, 256, arguments, 0, nullptr));
    CHECK_SYNC();
    CHECK_EACH(slots + rounds * resident, resident, (i + rounds) % resident);

    check::Array<unsigned> tickets(1), sums(1000);
    chain_blocks<<<1000, 64>>>(tickets, sums);
    CHECK_SYNC();
    CHECK_EACH(sums, 1000, (i + 1) * (i + 2) / 2);
}

static void test_host_and_streams()
{
    CHECK_CONTEXT("the host and streams");
    check::Array<int> out(40);
    int *flags;
    cudaStream_t waiter, raiser;
    CHECK_CUDA(cudaHostAlloc(&flags, 3 * sizeof(int), cudaHostAllocMapped));
    CHECK_CUDA(cudaStreamCreateWithFlags(&waiter, cudaStreamNonBlocking));
    CHECK_CUDA(cudaStreamCreateWithFlags(&raiser, cudaStreamNonBlocking));
    flags[0] = flags[1] = 0;

    wait_for_flag<<<1, 40, 0, waiter>>>(&flags[0], out);
    CHECK_ERROR(cudaStreamQuery(waiter), cudaErrorNotReady);
    __atomic_store_n(&flags[0], 3, __ATOMIC_RELEASE);
    CHECK_CUDA(cudaStreamSynchronize(waiter));
    CHECK_EACH(out, 40, 3);

    // A GPU loads a kernel at its first launch, which would wait for the running one.
    raise_flag<<<1, 1, 0, raiser>>>(&flags[2], 1);
    wait_for_flag<<<1, 40, 0, waiter>>>(&flags[1], out);
    raise_flag<<<1, 1, 0, raiser>>>(&flags[1], 4);
    CHECK_CUDA(cudaDeviceSynchronize());
    CHECK_EACH(out, 40, 4);

    CHECK_CUDA(cudaStreamDestroy(waiter));
    CHECK_CUDA(cudaStreamDestroy(raiser));
    CHECK_CUDA(cudaFreeHost(flags));
}

int main()
{
    test_lanes();
    test_blocks();
    test_host_and_streams();
    return check_result();
}
