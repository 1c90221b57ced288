// Dynamic parallelism: nesting, each kind of stream, events, copies and errors.
// flags: -rdc=true
#include "tests/harness/check.cuh"

#define MUST(call) DEVICE_CHECK((call) == cudaSuccess)

struct Log {
    int length, entries[63];
};

// Slow for small `entry`, so that a launch that should have waited would get ahead.
__global__ void append(Log *log, int entry)
{
    for (long long start = clock64(); entry < 3 && clock64() - start < 2000000;) {
    }
    log->entries[atomicAdd(&log->length, 1)] = entry;
}

static void check_log(Log *log, int length)
{
    CHECK_SYNC();
    CHECK_EQ(log->length, length);
    CHECK_EACH(log->entries, length, i + 1);
    log->length = 0;
}

struct Mixed {
    char tag;
    double scale;
    short offsets[3];
};

__global__ void fill_row(char bias, Mixed mixed, float *row, long long width)
{
    extern __shared__ float reversed[];
    int t = threadIdx.y * blockDim.x + threadIdx.x, count = blockDim.x * blockDim.y;
    int i = blockIdx.x * count + t;
    reversed[t] = row[i];
    __syncthreads();
    if (i < width)
        row[i] = float(reversed[count - 1 - t] * mixed.scale + bias + mixed.offsets[2] + mixed.tag);
}

// Every thread writes a row, then launches a child that must see it.
__global__ void fill_rows(float *rows)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = 0; i < 48; i++)
        rows[row * 48 + i] = float(i);
    Mixed mixed = {1, 2.0, {0, 0, short(row)}};
    fill_row<<<2, dim3(8, 3), 24 * sizeof(float)>>>(-3, mixed, rows + row * 48, 48);
    MUST(cudaGetLastError());
}

__global__ void branch(int *leaves, int depth)
{
    if (depth)
        branch<<<1, 3>>>(leaves, depth - 1);
    else
        atomicAdd(leaves, 1);
}

__global__ void descend(int *deepest, int depth, int limit)
{
    *deepest = depth;
    if (depth < limit)
        descend<<<1, 1>>>(deepest, depth + 1, limit);
}

__global__ void nested_append(Log *log, int entry)
{
    append<<<1, 1>>>(log, entry);
}

__global__ void use_block_stream(Log *log)
{
    for (int turn = 0; turn < 4; turn++) {
        if (threadIdx.x == 63 - 20 * turn)
            nested_append<<<1, 1>>>(log, turn + 1);
        __syncthreads();
    }
}

__global__ void use_events(Log *log)
{
    cudaStream_t first, second;
    cudaEvent_t event;
    MUST(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
    MUST(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    MUST(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    append<<<1, 1, 0, first>>>(log, 1);
    append<<<1, 1, 0, first>>>(log, 2);
    MUST(cudaEventRecord(event, first));
    MUST(cudaStreamDestroy(first));
    MUST(cudaStreamWaitEvent(second, event, 0));
    MUST(cudaEventDestroy(event));
    append<<<1, 1, 0, second>>>(log, 3);
    MUST(cudaStreamDestroy(second));
}

__global__ void tail_with_family(Log *log)
{
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(log, 3);
    append<<<1, 1, 0, cudaStreamFireAndForget>>>(log, 2);
}

__global__ void use_tails(Log *log)
{
    tail_with_family<<<1, 1, 0, cudaStreamTailLaunch>>>(log);
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(log, 4);
    nested_append<<<1, 1, 0, cudaStreamFireAndForget>>>(log, 1);
}

__global__ void iterate(int *count, int limit)
{
    if (++*count < limit)
        iterate<<<1, 1, 0, cudaStreamTailLaunch>>>(count, limit);
}

__global__ void release(void *memory)
{
    MUST(cudaFree(memory));
}

__global__ void copy_through_heap(int *out, const int *in)
{
    int *scratch;
    MUST(cudaMalloc((void **)&scratch, 64 * sizeof(int)));
    MUST(cudaMemsetAsync(scratch, 1, 64 * sizeof(int), 0));
    MUST(cudaMemcpy2DAsync(scratch, 32, in, 16, 16, 8, cudaMemcpyDeviceToDevice, 0));
    MUST(cudaMemset2DAsync(scratch + 7, 32, 0, 4, 8, 0));
    MUST(cudaMemcpyAsync(out, scratch, 64 * sizeof(int), cudaMemcpyDeviceToDevice, 0));
    release<<<1, 1, 0, cudaStreamTailLaunch>>>(scratch);
}

// Moves a box of 2 words by 2 by 2 within volumes of 4 by 4 by 4.
__global__ void copy_box(int *out, int *in)
{
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {in, 16, 16, 4};
    copy.dstPtr = {out, 16, 16, 4};
    copy.dstPos = {4, 1, 1};
    copy.extent = {8, 2, 2};
    copy.kind = cudaMemcpyDeviceToDevice;
#ifdef __HEDDLE_CC__
    MUST(cudaMemsetAsync(out, 0, 256, 0));
#else
    MUST(cudaMemset3DAsync(copy.dstPtr, 0, cudaExtent{16, 4, 4}, 0));
#endif
    MUST(cudaMemcpy3DAsync(&copy, 0));
}

__global__ void __launch_bounds__(64) bounded() {}

__device__ void (*const bounded_address)() = bounded;

__global__ void describe_bounded(int *out)
{
    cudaFuncAttributes attributes;
    size_t stack;
    MUST(cudaFuncGetAttributes(&attributes, (const void *)bounded_address));
    MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&out[0], (const void *)bounded_address, 64,
                                                       0));
    MUST(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
    out[1] = attributes.maxThreadsPerBlock;
    out[2] = int(stack);
}

__global__ void ask_and_fail(int *out)
{
    int t = threadIdx.x;
    bounded<<<1, t % 2 ? 2000 : 1>>>();
    DEVICE_CHECK((cudaPeekAtLastError() != cudaSuccess) == t % 2);
    __syncthreads();
    cudaError_t error = cudaGetLastError();
    DEVICE_CHECK(error == (t % 2 ? cudaErrorInvalidConfiguration : cudaSuccess));
    DEVICE_CHECK(cudaGetErrorString(error)[0] == (t % 2 ? 'i' : 'n'));
    MUST(cudaGetLastError());
    if (t)
        return;
    cudaEvent_t event;
    MUST(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    DEVICE_CHECK(cudaEventRecord(event, cudaStreamTailLaunch) == cudaErrorInvalidValue);
    MUST(cudaEventDestroy(event));
    MUST(cudaGetDevice(&out[0]));
    MUST(cudaDeviceGetAttribute(&out[1], cudaDevAttrWarpSize, out[0]));
}

#ifdef __HEDDLE_CC__
// nvcc has dropped this call, which older programs use.
__global__ void sum_range(int *sums, int node, int depth)
{
    if (!depth) {
        sums[node] = node;
        return;
    }
    sum_range<<<1, 1>>>(sums, 2 * node, depth - 1);
    sum_range<<<1, 1, 0, cudaStreamFireAndForget>>>(sums, 2 * node + 1, depth - 1);
    MUST(cudaDeviceSynchronize());
    sums[node] = sums[2 * node] + sums[2 * node + 1];
}
#endif

__global__ void crash(int *nowhere)
{
    *nowhere = 1;
}

__global__ void launch_crash(Log *log)
{
    crash<<<1, 1>>>(nullptr);
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(log, 9);
}

static void check_nesting()
{
    check::Array<float> rows(80 * 48);
    fill_rows<<<2, 40>>>(rows);
    CHECK_SYNC();
    CHECK_EACH(rows, 80 * 48, 2 * (i % 48 / 24 * 24 + 23 - i % 24) - 2 + i / 48);
    check::Array<int> count(1);
    branch<<<1, 3>>>(count, 5);
    CHECK_SYNC();
    CHECK_EQ(count[0], 729);
    descend<<<1, 1>>>(count, 0, 20);
    CHECK_SYNC();
    CHECK_EQ(count[0], 20);
    count.clear();
    iterate<<<1, 1>>>(count, 1500);
    CHECK_SYNC();
    CHECK_EQ(count[0], 1500);
#ifdef __HEDDLE_CC__
    check::Array<int> sums(512);
    sum_range<<<1, 1>>>(sums, 1, 8);
    CHECK_SYNC();
    CHECK_EQ(sums[1], (256 + 511) * 128);
#endif
    // Nesting without end must stop somewhere, and harmlessly.
    descend<<<1, 1>>>(count, 0, 1 << 30);
    CHECK_SYNC();
    CHECK(count[0] >= 24 && count[0] < 1 << 30);
}

static void check_ordering()
{
    check::Array<Log> log(1);
    use_block_stream<<<1, 64>>>(log);
    append<<<1, 1>>>(log, 5);
    check_log(log, 5);
    use_events<<<1, 1>>>(log);
    check_log(log, 3);
    use_tails<<<1, 1>>>(log);
    append<<<1, 1>>>(log, 5);
    check_log(log, 5);
}

static void check_calls()
{
    check::Array<int> in(64), out(64);
    for (int i = 0; i < 32; i++)
        in[i] = i;
    copy_through_heap<<<1, 1>>>(out, in);
    CHECK_SYNC();
    CHECK_EACH(out, 64, i % 8 < 4 ? i / 8 * 4 + i % 8 : i % 8 < 7 ? 0x01010101 : 0);
    copy_box<<<1, 1>>>(out, in);
    CHECK_SYNC();
    auto inside = [](long long at) { return at % 4 == 1 || at % 4 == 2; };
    CHECK_EACH(out, 64, inside(i) && inside(i / 4) && inside(i / 16) ? i - 21 : 0);
    int blocks;
    size_t stack;
    describe_bounded<<<1, 1>>>(out);
    CHECK_SYNC();
    CHECK_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 64, 0));
    CHECK_CUDA(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
    CHECK_EACH(out, 3, i == 0 ? blocks : i == 1 ? 64 : int(stack));
    ask_and_fail<<<1, 40>>>(out);
    CHECK_SYNC();
    CHECK_EQ(out[0], 0);
    CHECK_EQ(out[1], 32);
}

int main()
{
    check_nesting();
    check_ordering();
    check_calls();
    Log *log;
    CHECK_CUDA(cudaMallocHost(&log, sizeof *log));
    log->length = 0;
    launch_crash<<<1, 1>>>(log);
    CHECK_ERROR(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
    CHECK_EQ(log->length, 0);
    return check_result();
}
