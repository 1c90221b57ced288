// Correct programs that look suspicious. heddle check must find nothing in any of them.
#include "tests/sim/cases.cuh"

#define FULL 0xFFFFFFFFu

__global__ void last_byte(char *out, const char *in)
{
    *out = in[15];
}

CASE(byte_at_the_end)
{
    last_byte<<<1, 1>>>(Device<char>(1), Device<char>(16));
}

__global__ void neighbouring_bytes(char *out)
{
    out[blockIdx.x * blockDim.x + threadIdx.x] += threadIdx.x;
}

CASE(bytes_of_one_word)
{
    neighbouring_bytes<<<3, 33>>>(Device<char>(99));
}

__global__ void set_component(float *vectors, int component)
{
    vectors[threadIdx.x * 4 + component] = component;
}

__global__ void move_vectors(float4 *out, const float4 *in)
{
    out[threadIdx.x] = in[threadIdx.x];
}

CASE(vector_by_components)
{
    Device<float4> first(8, false), second(8, false);
    for (int component = 0; component < 2; component++)
        set_component<<<1, 8>>>((float *)first.data, component);
    move_vectors<<<1, 8>>>(second, first);
    for (int component = 2; component < 4; component++)
        set_component<<<1, 8>>>((float *)second.data, component);
    REQUIRE(second.at(7).y == 1 && second.at(7).w == 3);
}

__global__ void add_by_cas(unsigned long long *total)
{
    unsigned long long old = *total, assumed;
    do {
        assumed = old;
        old = atomicCAS(total, assumed, __double_as_longlong(__longlong_as_double(assumed) + 1));
    } while (old != assumed);
}

CASE(read_that_seeds_cas)
{
    Device<double> total(1);
    add_by_cas<<<3, 64>>>((unsigned long long *)total.data);
    REQUIRE(total.at(0) == 192);
}

__global__ void raise_maximum(int *maximum)
{
    int mine = blockIdx.x * 100 + threadIdx.x;
    if (mine > *maximum)
        atomicMax(maximum, mine);
}

CASE(peek_before_atomic)
{
    Device<int> maximum(1);
    raise_maximum<<<3, 64>>>(maximum);
    REQUIRE(maximum.at(0) == 263);
}

__global__ void all_set_flag(int *found, int *out)
{
    __shared__ volatile int base;
    base = blockIdx.x;
    *found = 1;
    out[blockIdx.x * blockDim.x + threadIdx.x] = base;
}

CASE(same_value_from_all)
{
    Device<int> found(1, false);
    all_set_flag<<<2, 96>>>(found, Device<int>(192));
    REQUIRE(found.at(0) == 1);
}

struct Padded {
    char tag;
    double value;
    short kind;
};

__global__ void set_members(Padded *out)
{
    out[threadIdx.x].tag = 1;
    out[threadIdx.x].value = 2;
    out[threadIdx.x].kind = 3;
}

__global__ void copy_structs(Padded *out, const Padded *in, int *matches)
{
    __shared__ Padded tile[8];
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    Padded item = tile[7 - threadIdx.x];
    out[threadIdx.x] = item;
    if (item.tag == 1 && item.kind == 3)
        atomicAdd(matches, 1);
}

CASE(struct_padding)
{
    Device<Padded> first(8, false), second(8, false);
    Device<int> matches(1);
    Padded host[8], *managed;
    cudaMallocManaged(&managed, sizeof host);
    set_members<<<1, 8>>>(first);
    copy_structs<<<1, 8>>>(second, first, matches);
    copy_structs<<<1, 8>>>(managed, first, matches);
    cudaMemcpy(host, second, sizeof host, cudaMemcpyDeviceToHost);
    REQUIRE(host[7].kind == 3 && first.at(2).value == 2 && matches.at(0) == 16);
    cudaFree(managed);
}

__global__ void from_lane_zero(int *out, const int *unset)
{
    int value = unset[threadIdx.x];
    if (threadIdx.x == 0)
        value = 7;
    out[threadIdx.x] = __shfl_sync(FULL, value, 0);
}

CASE(unset_lanes)
{
    Device<int> out(32, false);
    from_lane_zero<<<1, 32>>>(out, Device<int>(32, false));
    REQUIRE(out.at(31) == 7);
}

__global__ void leave_early(int *out)
{
    __shared__ int tile[11];
    if (threadIdx.x > 10) {
        out[threadIdx.x] = -1;
        return;
    }
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile[10 - threadIdx.x] + __shfl_sync(FULL, 100, 0);
}

CASE(exited_threads)
{
    Device<int> out(64, false);
    leave_early<<<1, 64>>>(out);
    REQUIRE(out.at(0) == 110 && out.at(63) == -1);
}

__global__ void uneven_strides(int *out, unsigned count)
{
    for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
        __syncthreads();
        int first = __shfl_sync(FULL, i, 0);
        if (i % 2)
            out[i] = first;
    }
}

CASE(threads_that_run_out_of_work)
{
    Device<int> out(100);
    uneven_strides<<<1, 64>>>(out, 100);
    REQUIRE(out.at(99) == 96);
}

__global__ void halves_exchange(int *out)
{
    __shared__ int tile[32];
    unsigned half = threadIdx.x < 16 ? 0xFFFF : 0xFFFF0000;
    for (int round = 0; round <= threadIdx.x / 16; round++) {
        tile[threadIdx.x] = threadIdx.x + round;
        __syncwarp(half);
        out[threadIdx.x] = tile[threadIdx.x ^ 1];
        __syncwarp(half);
    }
}

CASE(partial_syncwarp)
{
    Device<int> out(32, false);
    halves_exchange<<<1, 32>>>(out);
    REQUIRE(out.at(0) == 1 && out.at(16) == 18);
}

__global__ void locked_add(int *lock, int *total)
{
    while (atomicCAS(lock, 0, 1))
        continue;
    __threadfence();
    *total += 1;
    __threadfence();
    atomicExch(lock, 0);
}

CASE(lock)
{
    Device<int> total(1);
    locked_add<<<4, 48>>>(Device<int>(1), total);
    REQUIRE(total.at(0) == 192);
}

__global__ void last_block_sums(int *parts, unsigned *tickets, int *total)
{
    __shared__ bool is_last;
    parts[blockIdx.x * blockDim.x + threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        is_last = atomicInc(tickets, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && threadIdx.x == 1)
        *tickets = 0;
    for (unsigned i = threadIdx.x; is_last && i < gridDim.x * blockDim.x; i += blockDim.x)
        atomicAdd(total, parts[gridDim.x * blockDim.x - 1 - i]);
}

CASE(last_block)
{
    Device<int> total(1);
    last_block_sums<<<50, 64>>>(Device<int>(3200, false), Device<unsigned>(1), total);
    REQUIRE(total.at(0) == 3200);
}

__global__ void chain(volatile int *ready, int *sums)
{
    while (blockIdx.x && !ready[blockIdx.x - 1])
        continue;
    sums[blockIdx.x] = (blockIdx.x ? sums[blockIdx.x - 1] : 0) + 1;
    __threadfence();
    ready[blockIdx.x] = 1;
}

CASE(chained_blocks)
{
    Device<int> sums(300, false);
    chain<<<300, 1>>>(Device<int>(300), sums);
    REQUIRE(sums.at(299) == 300);
}

__global__ void produce_and_consume(int *out)
{
    __shared__ int slot[32];
    for (int round = 0; round < 3; round++) {
        if (threadIdx.x < 32) {
            slot[threadIdx.x] = round;
            asm volatile("bar.arrive 1, 64;\n bar.sync 2, 64;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 64;" ::: "memory");
            out[threadIdx.x - 32] += slot[63 - threadIdx.x];
            asm volatile("bar.arrive 2, 64;" ::: "memory");
        }
    }
}

CASE(named_barriers)
{
    Device<int> out(32);
    produce_and_consume<<<1, 64>>>(out);
    REQUIRE(out.at(5) == 3);
}

__global__ void increment(int *data)
{
    data[threadIdx.x] += 1;
}

CASE(ordered_streams)
{
    Device<int> data(8);
    Stream first, second, third;
    cudaEvent_t event;
    cudaEventCreate(&event);
    increment<<<1, 8, 0, first>>>(data);
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event);
    increment<<<1, 8, 0, second>>>(data);
    cudaStreamSynchronize(second);
    increment<<<1, 8, 0, third>>>(data);
    while (cudaStreamQuery(third) == cudaErrorNotReady)
        continue;
    increment<<<1, 8>>>(data);
    cudaEventRecord(event);
    cudaEventSynchronize(event);
    cudaMemsetAsync(data, 0, 4, first);
    cudaDeviceSynchronize();
    REQUIRE(data.at(0) == 0 && data.at(1) == 4);
    cudaEventDestroy(event);
}

CASE(legacy_stream)
{
    Device<int> data(8);
    cudaStream_t blocking;
    cudaStreamCreate(&blocking);
    increment<<<1, 8, 0, blocking>>>(data);
    increment<<<1, 8>>>(data);
    increment<<<1, 8, 0, blocking>>>(data);
    REQUIRE(data.at(0) == 3);
    cudaStreamDestroy(blocking);
}

CASE(captured_graph)
{
    Device<int> data(8);
    Stream stream;
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < 3; i++)
        increment<<<1, 8, 0, stream>>>(data);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&instance, graph, 0);
    cudaGraphLaunch(instance, stream);
    cudaGraphLaunch(instance, stream);
    cudaStreamSynchronize(stream);
    REQUIRE(data.at(0) == 6);
}

CASE(peer_with_access)
{
    Device<int> data(8);
    REQUIRE(cudaSetDevice(1) == cudaSuccess && cudaDeviceEnablePeerAccess(0, 0) == cudaSuccess);
    increment<<<1, 8>>>(data);
    cudaDeviceSynchronize();
    REQUIRE(data.at(0) == 1);
}

int main(int argc, char **argv)
{
    return run_case(argc, argv);
}
