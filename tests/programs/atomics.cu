// Atomics in global and shared memory: totals, old values, and algorithms that are built on them.
// engines: always never check
#include "tests/harness/check.cuh"

using check::mix;
using Wide = unsigned long long;

constexpr unsigned blocks = 24, threads = 100, total = blocks * threads;

struct Cells {
    unsigned sum, difference, least, greatest, conjunction, disjunction, parity, up, down, product;
    int least_signed, greatest_signed;
    float float_sum;
    Wide wide_sum, wide_greatest;
    long long wide_least_signed;
    double double_sum;
};

__host__ __device__ Cells initial_cells()
{
    return {0, 0, ~0u, 0, ~0u, 0, 0, 0, 0, 1, 0, INT32_MIN, 0, 0, 0, 0, 0};
}

__host__ __device__ Wide wide(unsigned id)
{
    return Wide(mix(id)) << 32 | mix(~id);
}

// Not inlined, so that the pointer is a generic one, into either space.
__device__ __noinline__ void update(Cells *cells, unsigned id)
{
    unsigned value = mix(id);
    atomicAdd(&cells->sum, value);
    atomicSub(&cells->difference, id);
    atomicMin(&cells->least, value);
    atomicMax(&cells->greatest, value);
    atomicAnd(&cells->conjunction, ~(1u << id % 29));
    atomicOr(&cells->disjunction, 1u << id % 27);
    atomicXor(&cells->parity, value);
    atomicInc(&cells->up, 16);
    atomicDec(&cells->down, 36);
    atomicMin(&cells->least_signed, int(value));
    atomicMax(&cells->greatest_signed, int(value));
    atomicAdd(&cells->float_sum, float(id % 8) / 4);
    atomicAdd(&cells->wide_sum, wide(id));
    atomicMax(&cells->wide_greatest, wide(id));
    atomicMin(&cells->wide_least_signed, (long long)wide(id));
    atomicAdd(&cells->double_sum, double(value));
    // A plain read seeds the loop, as is usual.
    for (unsigned seen = cells->product, assumed = ~seen; seen != assumed;) {
        assumed = seen;
        seen = atomicCAS(&cells->product, assumed, assumed * (value | 1));
    }
}

__global__ void update_both_spaces(Cells *whole, Cells *per_block)
{
    __shared__ Cells cells;
    if (threadIdx.x == 0)
        cells = initial_cells();
    __syncthreads();
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
    // Within one call, half of the lanes are in each space.
    update(id % 2 ? whole : &cells, id);
    update(id % 2 ? &cells : whole, id);
    __syncthreads();
    if (threadIdx.x == 0)
        per_block[blockIdx.x] = cells;
}

template <class T> static void keep_least(T &cell, T value)
{
    cell = value < cell ? value : cell;
}

template <class T> static void keep_greatest(T &cell, T value)
{
    cell = value > cell ? value : cell;
}

static void check_cells(const Cells &seen, unsigned first, unsigned count)
{
    CHECK_CONTEXT("threads %u to %u", first, first + count - 1);
    Cells cells = initial_cells();
    for (unsigned id = first; id < first + count; id++) {
        unsigned value = mix(id);
        cells.sum += value;
        cells.difference -= id;
        keep_least(cells.least, value);
        keep_greatest(cells.greatest, value);
        cells.parity ^= value;
        cells.product *= value | 1;
        keep_least(cells.least_signed, int(value));
        keep_greatest(cells.greatest_signed, int(value));
        cells.float_sum += float(id % 8) / 4;
        cells.wide_sum += wide(id);
        keep_greatest(cells.wide_greatest, wide(id));
        keep_least(cells.wide_least_signed, (long long)wide(id));
        cells.double_sum += value;
    }
    cells.conjunction = ~0u << 29;
    cells.disjunction = (1u << 27) - 1;
    cells.up = count % 17;
    cells.down = (37 - count % 37) % 37;
#define SAME(field) CHECK_EQ(seen.field, cells.field)
    SAME(sum), SAME(difference), SAME(least), SAME(greatest), SAME(conjunction), SAME(disjunction);
    SAME(parity), SAME(up), SAME(down), SAME(product), SAME(least_signed), SAME(greatest_signed);
    SAME(float_sum), SAME(wide_sum), SAME(wide_greatest), SAME(wide_least_signed), SAME(double_sum);
}

// Each old value is returned exactly once.
__global__ void take_tickets(unsigned *counters, unsigned *taken, unsigned *exchanged,
                             unsigned *bins)
{
    __shared__ unsigned local_bins[16];
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x < 16)
        local_bins[threadIdx.x] = 0;
    __syncthreads();
    if (id % 3)
        atomicAdd(&taken[atomicAdd(&counters[0], 1)], 1);
    atomicAdd(&exchanged[atomicExch(&counters[1], id + 1)], 1);
    if (atomicCAS(&counters[2], 0, id + 1) == 0)
        atomicAdd(&counters[3], 1);
    atomicAdd(&local_bins[mix(id) % 16], 1);
    __syncthreads();
    if (threadIdx.x < 16)
        atomicAdd(&bins[threadIdx.x], local_bins[threadIdx.x]);
}

// Neighbouring halves of one word must not disturb each other.
__global__ void count_in_halves(unsigned short *halves)
{
    unsigned short *half = &halves[threadIdx.x % 4], seen = 0, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(half, assumed, (unsigned short)(assumed + 1));
    } while (seen != assumed);
}

// The block that finishes last adds up what the others wrote.
__global__ void sum_in_last_block(volatile unsigned *partial, unsigned *finished, unsigned *result)
{
    __shared__ bool last;
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = mix(blockIdx.x);
        __threadfence();
        last = atomicInc(finished, gridDim.x) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (last && threadIdx.x < gridDim.x)
        atomicAdd(result, partial[threadIdx.x]);
}

static void test_old_values()
{
    CHECK_CONTEXT("old values");
    check::Array<unsigned> counters(4), taken(total), exchanged(total + 1), bins(16);
    take_tickets<<<blocks, threads>>>(counters, taken, exchanged, bins);
    CHECK_SYNC();
    CHECK_EACH(taken, total, i < total / 3 * 2 ? 1u : 0u);
    CHECK_EACH(exchanged, total + 1, i != counters[1] ? 1u : 0u);
    CHECK_EQ(counters[3], 1u);
    unsigned expected[16] = {};
    for (unsigned id = 0; id < total; id++)
        expected[mix(id) % 16]++;
    CHECK_EACH(bins, 16, expected[i]);
}

// A counter under a lock, and one of each kind of update, with explicit orders and scopes.
__global__ void use_orders(int *cells, float *sum)
{
    int id = int(blockIdx.x * blockDim.x + threadIdx.x), *lock = &cells[0];
    for (int free = 0;
         !__nv_atomic_compare_exchange_n(lock, &free, 1, false, __NV_ATOMIC_ACQUIRE,
                                         __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);)
        free = 0;
    cells[1] += __nv_atomic_load_n(lock, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
    __nv_atomic_store_n(lock, 0, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
    __nv_atomic_fetch_max(&cells[2], id, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
    __nv_atomic_sub(&cells[3], 2, __NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_SYSTEM);
    __nv_atomic_add(&cells[5], __nv_atomic_exchange_n(&cells[4], 1, __NV_ATOMIC_ACQ_REL),
                    __NV_ATOMIC_RELAXED);
    __nv_atomic_fetch_add(sum, 0.5f, __NV_ATOMIC_RELAXED);
}

static void test_orders()
{
    CHECK_CONTEXT("orders");
    check::Array<int> cells(6);
    check::Array<float> sum(1);
    use_orders<<<2, 40>>>(cells, sum);
    CHECK_SYNC();
    const int expected[] = {0, 80, 79, -160, 1, 79};
    CHECK_EACH(cells, 6, expected[i]);
    CHECK_EQ(sum[0], 40.0f);
}

int main()
{
    check::Array<Cells> whole(1), per_block(blocks);
    whole[0] = initial_cells();
    update_both_spaces<<<blocks, threads>>>(whole, per_block);
    CHECK_SYNC();
    check_cells(whole[0], 0, total);
    for (unsigned block = 0; block < blocks; block++)
        check_cells(per_block[block], block * threads, threads);
    test_old_values();
    test_orders();

    CHECK_CONTEXT("algorithms");
    check::Array<unsigned short> halves(4);
    count_in_halves<<<blocks, threads>>>(halves);
    CHECK_SYNC();
    CHECK_EACH(halves, 4, total / 4);

    check::Array<unsigned> partial(blocks), finished(1), result(1);
    sum_in_last_block<<<blocks, threads>>>(partial, finished, result);
    CHECK_SYNC();
    unsigned sum = 0;
    for (unsigned block = 0; block < blocks; block++)
        sum += mix(block);
    CHECK_EQ(result[0], sum);
    return check_result();
}
