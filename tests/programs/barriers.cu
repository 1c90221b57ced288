// Barriers in loops, in callees, after early returns, with reductions, and among part of a block.
// engines: always never check
#include "tests/harness/check.cuh"

using check::mix;

// Each round passes every value to a thread of another warp.
__global__ void rotate(unsigned *out, int rounds)
{
    extern __shared__ unsigned ring[];
    unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    unsigned rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    unsigned value = mix(rank + blockIdx.x);
    for (int round = 0; round < rounds + int(blockIdx.x); round++) {
        ring[rank] = value;
        __syncthreads();
        value = ring[(rank + 37) % threads] + round;
        __syncthreads();
    }
    out[blockIdx.x * threads + rank] = value;
}

static void test_loop(dim3 block)
{
    unsigned threads = block.x * block.y * block.z;
    CHECK_CONTEXT("a loop, %u threads", threads);
    check::Array<unsigned> out(5 * threads);
    rotate<<<5, block, threads * sizeof(unsigned)>>>(out, 7);
    CHECK_SYNC();
    auto expected = [&](unsigned index) {
        unsigned block_index = index / threads, rounds = 7 + block_index;
        return mix((index % threads + 37 * rounds) % threads + block_index) +
               rounds * (rounds - 1) / 2;
    };
    CHECK_EACH(out, out.size(), expected(i));
}

__global__ void reverse_survivors(int *out, int survivors)
{
    __shared__ int values[256];
    if (int(threadIdx.x) >= survivors)
        return;
    values[threadIdx.x] = int(threadIdx.x) + 1;
    __syncthreads();
    out[threadIdx.x] = values[survivors - 1 - threadIdx.x];
}

// Half of the threads that are left return in each round.
__global__ void sum_and_leave(unsigned *out)
{
    __shared__ unsigned values[256];
    values[threadIdx.x] = mix(threadIdx.x);
    for (unsigned half = blockDim.x / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x >= half)
            return;
        values[threadIdx.x] += values[threadIdx.x + half];
    }
    out[blockIdx.x] = values[0];
}

// The lanes that leave are scattered, and have work of their own to do first.
__global__ void leave_late(unsigned *out)
{
    __shared__ unsigned values[96];
    values[threadIdx.x] = threadIdx.x;
    if (threadIdx.x % 3 == 1) {
        unsigned value = 0;
        for (unsigned i = 0; i < threadIdx.x; i++)
            value = mix(value);
        out[threadIdx.x] = value;
        return;
    }
    __syncthreads();
    out[threadIdx.x] = values[(threadIdx.x + 33) % 96];
}

static unsigned mixed(unsigned times)
{
    unsigned value = 0;
    while (times--)
        value = mix(value);
    return value;
}

static void test_returns()
{
    const int cases[][2] = {{64, 11}, {64, 32}, {64, 33}, {256, 1}, {256, 200}};
    for (auto [threads, count] : cases) {
        int survivors = count;
        CHECK_CONTEXT("%d of %d threads reach the barrier", survivors, threads);
        check::Array<int> out(threads);
        reverse_survivors<<<1, threads>>>(out, survivors);
        CHECK_SYNC();
        CHECK_EACH(out, threads, i < survivors ? survivors - i : 0);
    }
    CHECK_CONTEXT("returns");
    check::Array<unsigned> out(96);
    sum_and_leave<<<3, 256>>>(out);
    CHECK_SYNC();
    unsigned sum = 0;
    for (unsigned i = 0; i < 256; i++)
        sum += mix(i);
    CHECK_EACH(out, 3, sum);
    leave_late<<<1, 96>>>(out);
    CHECK_SYNC();
    CHECK_EACH(out, 96, i % 3 == 1 ? mixed(i) : (i + 33) % 96);
}

__global__ void reduce_predicates(int *out)
{
    int rank = int(threadIdx.x), rounds = 0;
    int *mine = out + 6 * rank;
    mine[0] = __syncthreads_count(rank % 5 == 0);
    mine[1] = __syncthreads_and(rank != 76) != 0;
    mine[2] = __syncthreads_and(rank < 77) != 0;
    mine[3] = __syncthreads_or(rank == 76) != 0;
    mine[4] = __syncthreads_or(rank > 76) != 0;
    while (__syncthreads_or(rounds < rank / 4))
        rounds++;
    mine[5] = rounds;
}

__device__ __noinline__ unsigned exchange(unsigned value, unsigned source)
{
    __shared__ unsigned slots[100];
    slots[threadIdx.x] = value;
    __syncthreads();
    value = slots[source];
    __syncthreads();
    return value;
}

__device__ __noinline__ unsigned exchange_deeply(unsigned value, int depth)
{
    if (depth == 0)
        return value;
    unsigned kept = value * 3;
    return exchange(exchange_deeply(value, depth - 1), (threadIdx.x + 41) % 100) + kept;
}

__global__ void call_barriers(unsigned *out, int depth)
{
    out[threadIdx.x] = blockIdx.x ? exchange(threadIdx.x, 99 - threadIdx.x) : 0;
    out[threadIdx.x] += exchange_deeply(threadIdx.x, depth);
}

// One warp produces and two consume, through two named barriers; a fourth warp takes no part.
__global__ void hand_over(unsigned *out, int rounds)
{
    __shared__ unsigned mailbox[32];
    unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32, sum = 0;
    for (int round = 0; round < rounds && warp < 3; round++) {
        if (warp == 0) {
            mailbox[lane] = mix(round * 32 + lane);
            asm volatile("bar.arrive 1, 96;" ::: "memory");
            asm volatile("bar.sync 15, 96;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 96;" ::: "memory");
            sum += mailbox[lane ^ warp];
            asm volatile("bar.arrive 15, 96;" ::: "memory");
        }
    }
    __syncthreads();
    out[threadIdx.x] = sum;
}

// Since Volta, the threads of one warp may reach this form of barrier at different instructions.
__global__ void meet_from_two_branches(unsigned *out)
{
    __shared__ unsigned values[64];
    if (threadIdx.x % 2) {
        values[threadIdx.x] = threadIdx.x * 10;
        asm volatile("barrier.sync 0; // odd" ::: "memory");
        out[threadIdx.x] = values[63 - threadIdx.x];
    } else {
        values[threadIdx.x] = threadIdx.x * 1000;
        asm volatile("barrier.sync 0; // even" ::: "memory");
        out[threadIdx.x] = values[63 - threadIdx.x] + 1;
    }
}

int main()
{
    const dim3 blocks[] = {12, 33, {5, 7, 3}, 256, 1024};
    for (dim3 block : blocks)
        test_loop(block);
    test_returns();

    CHECK_CONTEXT("reductions");
    check::Array<int> answers(6 * 77);
    reduce_predicates<<<1, 77>>>(answers);
    CHECK_SYNC();
    const int expected[] = {16, 0, 1, 1, 0, 19};
    CHECK_EACH(answers, answers.size(), expected[i % 6]);

    CHECK_CONTEXT("calls");
    check::Array<unsigned> out(128);
    call_barriers<<<1, 100>>>(out, 2);
    CHECK_SYNC();
    CHECK_EACH(out, 100, (i + 82) % 100 + 3 * ((i + 41) % 100) + 3 * i);

    CHECK_CONTEXT("named barriers");
    hand_over<<<1, 128>>>(out, 3);
    CHECK_SYNC();
    auto consumed = [](unsigned slot) { return mix(slot) + mix(32 + slot) + mix(64 + slot); };
    CHECK_EACH(out, 128, i / 32 == 1 || i / 32 == 2 ? consumed(i % 32 ^ i / 32) : 0);

    CHECK_CONTEXT("two branches");
    meet_from_two_branches<<<1, 64>>>(out);
    CHECK_SYNC();
    CHECK_EACH(out, 64, i % 2 ? (63 - i) * 1000 : (63 - i) * 10 + 1);
    return check_result();
}
