// Each case has one planted bug. A comment "@CASE KIND [OPTIONS]" marks the line that must be
// reported, and a comment "@CASE" another that the finding must name.
#include "tests/sim/cases.cuh"

#include <cuda.h>

#define FULL 0xFFFFFFFFu

__global__ void fill(int *out, int value)
{
    out[threadIdx.x] = value; // @race_streams @race_graph race
}

__global__ void copy(int *out, const int *in)
{
    int value = in[threadIdx.x]; // @read_past_end out-of-bounds
    out[threadIdx.x] = value;    // @write_past_end out-of-bounds
}

// Out of bounds.

CASE(read_past_end)
{
    copy<<<1, 33>>>(Device<int>(33), Device<int>(32));
}

CASE(write_past_end)
{
    copy<<<1, 33>>>(Device<int>(32), Device<int>(33));
}

__global__ void increment(int *data, int offset)
{
    data[(int)threadIdx.x + offset] += 1; // @underrun @null @host_pointer @no_peer out-of-bounds
}

CASE(underrun)
{
    increment<<<1, 8>>>(Device<int>(8), -1);
}

CASE(null)
{
    increment<<<1, 8>>>(nullptr, 0);
}

CASE(host_pointer)
{
    static int on_host[8];
    increment<<<1, 8>>>(on_host, 0);
    cudaDeviceSynchronize();
    REQUIRE(on_host[0] == 0);
}

CASE(no_peer)
{
    Device<int> data(8);
    REQUIRE(cudaSetDevice(1) == cudaSuccess);
    increment<<<1, 8>>>(data, 0);
    cudaDeviceSynchronize();
}

__global__ void clear_first(int *data)
{
    *data = 0; // @other_context out-of-bounds
}

CASE(other_context)
{
    Device<int> data(1);
    CUcontext context;
    REQUIRE(cuCtxCreate(&context, nullptr, 0, 0) == CUDA_SUCCESS);
    clear_first<<<1, 1>>>(data);
    cuCtxSynchronize();
    cuCtxDestroy(context);
}

__global__ void load_quads(float *out, const float4 *in)
{
    float4 quad = in[threadIdx.x]; // @vector_tail out-of-bounds @misaligned_vector misaligned
    out[threadIdx.x] = quad.x + quad.y + quad.z + quad.w;
}

CASE(vector_tail)
{
    load_quads<<<1, 8>>>(Device<float>(8), (float4 *)Device<float>(30).data);
}

__global__ void two_tiles(int *out)
{
    __shared__ int first[32], second[33];
    second[threadIdx.x] = 1;
    first[threadIdx.x] = 2; // @shared_neighbour out-of-bounds
    __syncthreads();
    out[threadIdx.x] = first[threadIdx.x / 2] + second[threadIdx.x / 2];
}

CASE(shared_neighbour)
{
    two_tiles<<<1, 33>>>(Device<int>(33));
}

__global__ void dynamic_tile()
{
    extern __shared__ int tile[];
    tile[threadIdx.x] = 1; // @dynamic_shared out-of-bounds
}

CASE(dynamic_shared)
{
    dynamic_tile<<<1, 32, 32>>>();
}

__global__ void local_table(int *out, int index)
{
    volatile int table[8];
    for (int i = 0; i < 8; i++)
        table[i] = i;
    *out = table[index]; // @local_array out-of-bounds
}

CASE(local_array)
{
    local_table<<<1, 1>>>(Device<int>(1), 8);
}

__constant__ int weights[4] = {1, 2, 3, 4}, biases[4] = {5, 6, 7, 8};
__device__ int counters[4];

__global__ void weigh(int *out)
{
    out[threadIdx.x] = weights[threadIdx.x] + biases[0]; // @constant_array out-of-bounds
}

CASE(constant_array)
{
    weigh<<<1, 5>>>(Device<int>(5));
}

__global__ void count()
{
    atomicAdd(&counters[threadIdx.x], 1); // @global_variable out-of-bounds
}

CASE(global_variable)
{
    count<<<1, 5>>>();
}

CASE(host_reads_device)
{
    Device<int> data(8);
    fill<<<1, 8>>>(data, 1);
    printf("%d\n", data.data[3]); // @host_reads_device out-of-bounds --strict-host
}

// Lifetimes and alignment.

__global__ void store_one(int *out)
{
    *out = 1; // @freed @freed_async use-after-free @misaligned_int misaligned
}

CASE(freed)
{
    int *data;
    cudaMalloc(&data, 64); // @freed
    cudaFree(data);        // @freed
    Device<int> newer(16);
    store_one<<<1, 1>>>(data);
}

CASE(freed_async)
{
    int *data;
    Stream stream;
    cudaMallocAsync(&data, 64, stream);
    cudaFreeAsync(data, stream);
    cudaStreamSynchronize(stream);
    store_one<<<1, 1, 0, stream>>>(data);
}

__global__ void use_heap(int **kept, bool release)
{
    if (release)
        free(*kept = (int *)malloc(16));
    else
        **kept = 1; // @freed_heap use-after-free
}

CASE(freed_heap)
{
    Device<int *> kept(1);
    use_heap<<<1, 1>>>(kept, true);
    use_heap<<<1, 1>>>(kept, false);
}

CASE(misaligned_int)
{
    store_one<<<1, 1>>>((int *)(Device<char>(16).data + 2));
}

CASE(misaligned_vector)
{
    load_quads<<<1, 8>>>(Device<float>(8), (float4 *)(Device<float>(40).data + 1));
}

CASE(leak)
{
    void *kept, *lost;
    cudaMalloc(&kept, 100);
    cudaMalloc(&lost, 200); // @leak leak --strict
    cudaFree(kept);
}

CASE(leak_at_reset)
{
    void *lost;
    cudaMallocManaged(&lost, 200); // @leak_at_reset leak --strict
    cudaDeviceReset();
}

// Uninitialized values.

__global__ void branch_on(int *out, const int *in)
{
    int value = in[threadIdx.x]; // @unset_branch
    if (value * 3 > 10)          // @unset_branch uninitialized
        out[threadIdx.x] = 1;
}

CASE(unset_branch)
{
    branch_on<<<1, 8>>>(Device<int>(8), Device<int>(8, false));
}

__device__ __noinline__ int wrap(int index)
{
    return index & 7;
}

__global__ void gather(int *out, const int *in, const int *indices)
{
    int index = wrap(indices[threadIdx.x]); // @unset_address
    out[threadIdx.x] = in[index];           // @unset_address uninitialized
}

CASE(unset_address)
{
    Device<int> unset(8, false), copied(8);
    cudaMemcpy(copied, unset, 32, cudaMemcpyDeviceToDevice);
    gather<<<1, 8>>>(Device<int>(8), Device<int>(8), copied);
}

CASE(unset_tail)
{
    Device<int> out(33, false);
    int host[33];
    fill<<<1, 32>>>(out, 1);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost); // @unset_tail uninitialized
}

__global__ void half_a_tile(float *out)
{
    __shared__ float tile[64];
    tile[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = 2 * tile[threadIdx.x * 2]; // @unset_shared @unset_managed uninitialized
}

CASE(unset_shared)
{
    Device<float> out(32);
    float host[32];
    half_a_tile<<<1, 32>>>(out);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost); // @unset_shared
}

CASE(unset_managed)
{
    float *out;
    cudaMallocManaged(&out, 128);
    half_a_tile<<<1, 32>>>(out);
    cudaFree(out);
}

__global__ void accumulate(int *total)
{
    atomicAdd(total, 1); // @unset_total uninitialized
}

CASE(unset_total)
{
    Device<int> total(1, false);
    accumulate<<<2, 32>>>(total);
    total.at(0);
}

// Races.

__global__ void reverse(int *out)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = out[threadIdx.x];                  // @race_warps @race_lanes
    out[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x]; // @race_warps @race_lanes race
}

CASE(race_warps)
{
    reverse<<<1, 64>>>(Device<int>(64));
}

CASE(race_lanes)
{
    reverse<<<1, 32>>>(Device<int>(32));
}

__global__ void reuse_tile(int *out, int rounds)
{
    __shared__ int tile[64];
    int sum = 0;
    for (int round = 0; round < rounds; round++) {
        tile[threadIdx.x] = round + threadIdx.x; // @race_reuse race
        __syncthreads();
        sum += tile[63 - threadIdx.x]; // @race_reuse
    }
    out[threadIdx.x] = sum;
}

CASE(race_reuse)
{
    reuse_tile<<<1, 64>>>(Device<int>(64), 3);
}

__global__ void histogram(int *out)
{
    __shared__ int bins[32];
    if (threadIdx.x < 32)
        bins[threadIdx.x] = 0;             // @race_histogram
    atomicAdd(&bins[threadIdx.x % 32], 1); // @race_histogram race
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x % 32];
}

CASE(race_histogram)
{
    histogram<<<1, 64>>>(Device<int>(64));
}

__global__ void add_one(int *total)
{
    *total += 1; // @race_blocks @race_counter race
}

CASE(race_blocks)
{
    add_one<<<2, 1>>>(Device<int>(1));
}

CASE(race_counter)
{
    add_one<<<1, 32>>>(Device<int>(1));
}

__global__ void add_in_block(int *total)
{
    atomicAdd_block(total, 1); // @race_scope race
}

CASE(race_scope)
{
    add_in_block<<<2, 32>>>(Device<int>(1));
}

__global__ void publish(int *data, int *flag)
{
    if (blockIdx.x == 0) {
        data[0] = 42; // @race_no_fence
        atomicExch(flag, 1);
    } else {
        while (!atomicAdd(flag, 0))
            continue;
        data[1] = data[0]; // @race_no_fence race
    }
}

CASE(race_no_fence)
{
    publish<<<2, 1>>>(Device<int>(2), Device<int>(1));
}

CASE(race_streams)
{
    Device<int> data(8);
    Stream first, second;
    fill<<<1, 8, 0, first>>>(data, 1);
    fill<<<1, 8, 0, second>>>(data, 2);
}

CASE(race_graph)
{
    Device<int> data(8);
    Stream stream;
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    cudaGraphCreate(&graph, 0);
    for (int value = 1; value <= 2; value++) {
        void *arguments[] = {&data.data, &value};
        cudaKernelNodeParams node = {(void *)fill, 1, 8, 0, arguments, nullptr};
        cudaGraphNode_t added;
        cudaGraphAddKernelNode(&added, graph, nullptr, 0, &node);
    }
    REQUIRE(cudaGraphInstantiate(&instance, graph, 0) == cudaSuccess);
    cudaGraphLaunch(instance, stream);
}

__global__ void twice(int *data)
{
    data[threadIdx.x] *= 2; // @race_upload @race_download race
}

CASE(race_upload)
{
    static int host[8];
    Device<int> data(8);
    Stream copies, kernels;
    cudaMemcpyAsync(data, host, 32, cudaMemcpyHostToDevice, copies); // @race_upload
    twice<<<1, 8, 0, kernels>>>(data);
}

CASE(race_download)
{
    static int host[8];
    Device<int> data(8);
    Stream kernels;
    twice<<<1, 8, 0, kernels>>>(data);
    cudaMemcpy(host, data, 32, cudaMemcpyDeviceToHost); // @race_download
}

__global__ void old_reduction(int *out)
{
    __shared__ volatile int tile[64];
    tile[threadIdx.x] = tile[threadIdx.x + 32] = threadIdx.x;
    __syncthreads();
    for (int step = 16; step; step /= 2)
        tile[threadIdx.x] += tile[threadIdx.x + step]; // @warp_synchronous race --strict
    out[threadIdx.x] = tile[threadIdx.x];
}

CASE(warp_synchronous)
{
    old_reduction<<<1, 32>>>(Device<int>(32));
}

__global__ void hold_many(volatile int *data)
{
    int held[120];
#pragma unroll
    for (int i = 0; i < 120; i++)
        held[i] = data[i];
#pragma unroll
    for (int i = 0; i < 120; i++)
        if (threadIdx.x == 0)
            data[120 + i] = held[i];
}

CASE(many_registers)
{
    Device<int> data(240);
    hold_many<<<1, 256>>>(data);
    void *kernel = (void *)hold_many, *arguments[] = {&data.data};
    cudaLaunchKernel(kernel, 1, 1024, arguments); // @many_registers registers --strict
}

// Barriers and masks.

__global__ void some_wait(int *out)
{
    if (threadIdx.x < 16)
        __syncthreads();  // @barrier_skipped barrier
    out[threadIdx.x] = 1; // @barrier_skipped
}

CASE(barrier_skipped)
{
    some_wait<<<1, 64>>>(Device<int>(64));
}

__global__ void uneven_rounds(int *out)
{
#pragma unroll 1
    for (unsigned round = 0; round <= threadIdx.x / 32; round++)
        __syncthreads(); // @barrier_rounds barrier
    out[threadIdx.x] = 1;
}

CASE(barrier_rounds)
{
    uneven_rounds<<<1, 64>>>(Device<int>(64));
}

__global__ void two_barriers(int *out)
{
    if (threadIdx.x % 2) {
        atomicAdd(out, 1);
        __syncthreads(); // @barrier_other barrier
        atomicOr(out, 2);
    } else {
        atomicMax(out, 3);
        __syncthreads(); // @barrier_other
        atomicXor(out, 4);
    }
}

CASE(barrier_other)
{
    two_barriers<<<1, 64>>>(Device<int>(1));
}

__global__ void named_barrier()
{
    if (threadIdx.x < 32)
        asm volatile("bar.sync 1, 64;"); // @barrier_count barrier
    __syncthreads();
}

CASE(barrier_count)
{
    named_barrier<<<1, 64>>>();
}

__global__ void vote(int *out, unsigned mask)
{
    out[threadIdx.x] = __ballot_sync(mask, threadIdx.x % 2); // @mask_without_caller mask
}

CASE(mask_without_caller)
{
    vote<<<1, 32>>>(Device<int>(32), 0xFFFF);
}

__global__ void some_shuffle(int *out)
{
    int value = threadIdx.x;
    if (threadIdx.x < 16)
        value = __shfl_sync(FULL, value, 0); // @mask_absent mask
    out[threadIdx.x] = value;
}

CASE(mask_absent)
{
    some_shuffle<<<1, 32>>>(Device<int>(32));
}

__global__ void shuffle_then_wait(int *out)
{
    if (threadIdx.x < 16)
        out[threadIdx.x] = __shfl_sync(FULL, threadIdx.x, 0); // @mask_deadlock mask
    __syncthreads();
}

CASE(mask_deadlock)
{
    shuffle_then_wait<<<1, 32>>>(Device<int>(32));
}

__global__ void ragged_sum(int *total, unsigned count)
{
    if (threadIdx.x >= count)
        return;
    int sum = 1;
    for (int step = 16; step; step /= 2)
        sum += __shfl_down_sync(FULL, sum, step); // @mask_exited_source mask
    if (threadIdx.x == 0)
        *total = sum;
}

CASE(mask_exited_source)
{
    Device<int> total(1);
    ragged_sum<<<1, 32>>>(total, 20);
    total.at(0);
}

__global__ void take_turns(int *lock, volatile int *total)
{
    while (atomicCAS(lock, 0, 1)) // @lanes_spin lockstep --devices=ascend
        continue;
    *total = *total + 1;
    __threadfence();
    atomicExch(lock, 0); // @lanes_spin
}

CASE(lanes_spin)
{
    take_turns<<<1, 32>>>(Device<int>(1), Device<int>(1));
}

int main(int argc, char **argv)
{
    return run_case(argc, argv);
}
