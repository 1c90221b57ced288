// Threads that wait for each other: lanes, warps, blocks, streams, devices and the host.
// env: HEDDLE_DEVICES=2
#include "tests/harness/check.cuh"

#include <initializer_list>

__device__ void await(const volatile int *word, int value)
{
    while (*word != value) {
    }
    __threadfence_system();
}

__device__ void publish(volatile int *word, int value)
{
    __threadfence_system();
    *word = value;
}

__global__ void count_under_lock(int *lock, volatile int *count)
{
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    *count = *count + 1;
    __threadfence();
    atomicExch(lock, 0);
}

// Tickets are served in order, so a holder that is not scheduled stops everybody.
__global__ void count_by_ticket(int *next, int *serving, volatile int *count)
{
    int ticket = atomicAdd(next, 1);
    await(serving, ticket);
    *count = *count + 1;
    publish(serving, ticket + 1);
}

// The last thread of the grid goes first, and each waits for the one after it.
__global__ void count_down(int *turn, int *order)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    int position = gridDim.x * blockDim.x - 1 - index;
    await(turn, position);
    order[position] = index;
    publish(turn, position + 1);
}

// Thread t passes values to thread t ^ partner, one at a time.
__global__ void pass_values(int partner, int *sums)
{
    __shared__ volatile int slots[64];
    int t = threadIdx.x, sum = 0;
    slots[t] = 0;
    __syncthreads();
    for (int value = 1; value <= 10; value++) {
        if (t & partner) {
            await(&slots[t], 0);
            slots[t] = value * t;
        } else {
            while (!slots[t ^ partner]) {
            }
            sum += slots[t ^ partner];
            slots[t ^ partner] = 0;
        }
    }
    sums[t] = sum;
}

// A chained scan: far more blocks than are resident, each waiting for the one that began before.
__global__ void chain_blocks(int *tickets, int *sums)
{
    __shared__ int index;
    if (threadIdx.x == 0)
        index = atomicAdd(tickets, 1);
    __syncthreads();
    if (threadIdx.x == 33) {
        volatile int *before = &sums[index];
        while (index && !*before) {
        }
        publish(&sums[index + 1], *before + index + 1);
    }
    __syncthreads();
}

// Every resident block meets every other, at a barrier made by hand.
__global__ void rotate(int *arrivals, volatile int *values, int rounds)
{
    for (int step = 0; step < 2 * rounds; step++) {
        __shared__ int next;
        if (threadIdx.x == 0) {
            if (step % 2)
                values[blockIdx.x] = next;
            else
                next = values[(blockIdx.x + 1) % gridDim.x];
            __threadfence();
            atomicAdd(arrivals, 1);
            while (atomicAdd(arrivals, 0) < (step + 1) * int(gridDim.x)) {
            }
            __threadfence();
        }
        __syncthreads();
    }
}

__global__ void play(int *ball, int side, int strokes)
{
    for (int stroke = side; stroke < strokes; stroke += 2) {
        await(ball, stroke);
        publish(ball, stroke + 1);
    }
}

__global__ void all_await(const int *flag, int *count)
{
    while (!*(const volatile int *)flag)
        __nanosleep(200);
    atomicAdd(count, 1);
}

static void check_lanes_and_warps()
{
    check::Array<int> words(3), out(256);
    count_under_lock<<<6, 70>>>(words, words + 1);
    CHECK_SYNC();
    CHECK_EQ(words[1], 420);
    words.clear();
    count_by_ticket<<<3, 50>>>(words, words + 1, words + 2);
    CHECK_SYNC();
    CHECK_EQ(words[2], 150);
    words.clear();
    count_down<<<4, 40>>>(words, out);
    CHECK_SYNC();
    CHECK_EACH(out, 160, 159 - i);
    for (int partner : {1, 16, 32}) {
        pass_values<<<1, 64>>>(partner, out);
        CHECK_SYNC();
        CHECK_EACH(out, 64, i & partner ? 0 : 55 * (i ^ partner));
    }
}

static void check_blocks()
{
    check::Array<int> counter(1), sums(2001);
    chain_blocks<<<2000, 64>>>(counter, sums);
    CHECK_SYNC();
    CHECK_EACH(sums, 2001, i * (i + 1) / 2);

    int per_sm, sms, rounds = 3;
    CHECK_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, rotate, 64, 0));
    CHECK_CUDA(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
    int blocks = per_sm * sms;
    check::Array<int> values(blocks);
    for (int i = 0; i < blocks; i++)
        values[i] = i;
    counter.clear();
    rotate<<<blocks, 64>>>(counter, values, rounds);
    CHECK_SYNC();
    CHECK_EACH(values, blocks, (i + rounds) % blocks);
}

// Where there is a second device, the second player is on it.
static void check_streams_and_devices(int *mapped, int second_device)
{
    cudaStream_t streams[2];
    cudaFuncAttributes loaded;
    *mapped = 0;
    for (int side = 0; side < 2; side++) {
        CHECK_CUDA(cudaSetDevice(side ? second_device : 0));
        CHECK_CUDA(cudaStreamCreateWithFlags(&streams[side], cudaStreamNonBlocking));
        CHECK_CUDA(cudaFuncGetAttributes(&loaded, play));
    }
    for (int side = 0; side < 2; side++) {
        CHECK_CUDA(cudaSetDevice(side ? second_device : 0));
        play<<<1, 1, 0, streams[side]>>>(mapped, side, 40);
    }
    for (cudaStream_t stream : streams) {
        CHECK_CUDA(cudaStreamSynchronize(stream));
        CHECK_CUDA(cudaStreamDestroy(stream));
    }
    CHECK_CUDA(cudaSetDevice(0));
    CHECK_EQ(*mapped, 40);
}

// Blocks that poll on every worker hold up neither a copy nor the host.
static void check_host(int *mapped)
{
    cudaStream_t waiting, other;
    int *scratch, value = 0;
    check::Array<int> count(1);
    CHECK_CUDA(cudaMalloc(&scratch, sizeof(int)));
    CHECK_CUDA(cudaStreamCreateWithFlags(&waiting, cudaStreamNonBlocking));
    CHECK_CUDA(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    *mapped = 0;
    all_await<<<500, 64, 0, waiting>>>(mapped, count);
    CHECK_CUDA(cudaMemsetAsync(scratch, 1, sizeof(int), other));
    CHECK_CUDA(cudaMemcpyAsync(&value, scratch, sizeof(int), cudaMemcpyDeviceToHost, other));
    CHECK_CUDA(cudaStreamSynchronize(other));
    CHECK_EQ(value, 0x01010101);
    CHECK_ERROR(cudaStreamQuery(waiting), cudaErrorNotReady);
    __atomic_store_n(mapped, 1, __ATOMIC_RELEASE);
    CHECK_CUDA(cudaStreamSynchronize(waiting));
    CHECK_EQ(count[0], 500 * 64);
    CHECK_CUDA(cudaFree(scratch));
}

int main()
{
    int *mapped, devices;
    CHECK_CUDA(cudaHostAlloc(&mapped, sizeof(int), cudaHostAllocPortable | cudaHostAllocMapped));
    CHECK_CUDA(cudaGetDeviceCount(&devices));
    check_lanes_and_warps();
    check_blocks();
    check_streams_and_devices(mapped, 0);
    check_streams_and_devices(mapped, devices - 1);
    check_host(mapped);
    CHECK_CUDA(cudaFreeHost(mapped));
    return check_result();
}
