// Instructions that the runtime carries out are confined like plain loads and stores.
// flags: -rdc=true
#include "tests/harness/child.cuh"

#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;

enum Use {
    PRINTED_STRING,
    PRINTED_FORMAT,
    FRAGMENT_LOAD,
    FRAGMENT_STORE,
    FRAGMENT_STRIDE,
    MATRIX_ROWS,
    ASYNC_COPY,
    RUNTIME_OUTPUT,
    FLOAT_ATOMIC,
    CALLED_FUNCTION,
    USE_COUNT
};

const int words = 4096;

__device__ __noinline__ void store_one(float *to)
{
    to[threadIdx.x] = 1;
}

// `good` is device memory, and `tried` is too, or the host's own.
__global__ void use(Use how, float *good, float *tried)
{
    __shared__ __align__(16) float tile[4];
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> fragment;
    wmma::fill_fragment(fragment, 1.0f);
    unsigned row = 0;
    switch (how) {
    case PRINTED_STRING: printf("%s", (const char *)tried); break;
    case PRINTED_FORMAT: printf((const char *)tried, 0); break;
    case FRAGMENT_LOAD: wmma::load_matrix_sync(fragment, tried, 16, wmma::mem_row_major); break;
    case FRAGMENT_STORE: wmma::store_matrix_sync(tried, fragment, 16, wmma::mem_row_major); break;
    case FRAGMENT_STRIDE:
        for (unsigned stride = 16; stride <= (tried == good ? 16 : 1u << 26); stride <<= 22)
            wmma::store_matrix_sync(good, fragment, stride, wmma::mem_col_major);
        break;
    case MATRIX_ROWS:
        asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];"
                     : "=r"(row)
                     : "l"(tried == good ? tile : tried));
        break;
    case ASYNC_COPY:
        asm volatile("cp.async.ca.shared.global [%0], [%1], 16; cp.async.wait_all;" ::"r"(
                         unsigned(__cvta_generic_to_shared(tile))),
                     "l"(tried)
                     : "memory");
        row = __float_as_uint(tile[0]);
        break;
    case RUNTIME_OUTPUT: cudaGetDeviceCount((int *)tried); break;
    case FLOAT_ATOMIC: atomicAdd(tried + threadIdx.x, 1.0f); break;
    default: store_one(tried);
    }
    good[words - 1 - threadIdx.x] = fragment.x[0] + float(row);
}

__global__ void fetch(cudaTextureObject_t texture, float *out)
{
    out[threadIdx.x] = tex1Dfetch<float>(texture, int(threadIdx.x));
}

__global__ void use_array(bool writes, cudaSurfaceObject_t surface, cudaTextureObject_t texture,
                          float *out)
{
    if (writes)
        surf2Dwrite(1.0f, surface, 0, 0);
    else
        *out = tex2D<float>(texture, 0, 0);
}

__global__ void store_fragment(float *to, unsigned stride)
{
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> fragment;
    wmma::fill_fragment(fragment, 1.0f);
    wmma::store_matrix_sync(to, fragment, stride, wmma::mem_row_major);
}

__global__ void copy_part(const float *from, unsigned bytes)
{
    __shared__ __align__(16) float tile[4];
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2; cp.async.wait_all;" ::"r"(
                     unsigned(__cvta_generic_to_shared(tile))),
                 "l"(from), "r"(bytes)
                 : "memory");
}

// The device runtime's own strings are there to be read, and its copies are no way round.
__global__ void call_runtime(float *host, float *good)
{
    DEVICE_CHECK(cudaGetErrorName(cudaErrorInvalidValue)[4] == 'E');
    DEVICE_CHECK(cudaMemsetAsync(host, 1, 4) != cudaSuccess);
    DEVICE_CHECK(cudaMemcpyAsync(host, good, 4, cudaMemcpyDeviceToDevice) != cudaSuccess);
}

static float *zeros_on_device(size_t bytes)
{
    float *memory;
    CHECK_CUDA(cudaMalloc(&memory, bytes));
    CHECK_CUDA(cudaMemset(memory, 0, bytes));
    return memory;
}

static void try_host_memory(int how)
{
    alignas(64) static float host[words];
    float *good = zeros_on_device(sizeof host);
    call_runtime<<<1, 1>>>(host, good);
    use<<<1, 32>>>(Use(how), good, good);
    CHECK_SYNC();
    use<<<1, 32>>>(Use(how), good, host);
    CHECK_ERROR(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
    CHECK_EACH(host, words, 0.0f);
}

static void try_texture_over_freed_memory(int)
{
    cudaResourceDesc resource = {};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    float *out = zeros_on_device(128);
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {zeros_on_device(4 << 20), cudaCreateChannelDesc<float>(), 4 << 20};
    CHECK_CUDA(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    fetch<<<1, 32>>>(texture, out);
    CHECK_SYNC();
    CHECK_CUDA(cudaFree(resource.res.linear.devPtr));
    fetch<<<1, 32>>>(texture, out);
    CHECK_ERROR(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

static void try_another_devices_array(int writes)
{
    setenv("HEDDLE_DEVICES", "2", 1);
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {};
    cudaTextureDesc sampling = {};
    cudaSurfaceObject_t surface;
    cudaTextureObject_t texture;
    CHECK_CUDA(
        cudaMallocArray(&resource.res.array.array, &format, 8, 8, cudaArraySurfaceLoadStore));
    CHECK_CUDA(cudaSetDevice(1));
    CHECK_CUDA(cudaDeviceEnablePeerAccess(0, 0));
    CHECK_CUDA(cudaCreateSurfaceObject(&surface, &resource));
    CHECK_CUDA(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    float *out = zeros_on_device(4);
    use_array<<<1, 1>>>(writes, surface, texture, out);
    CHECK_SYNC();
    CHECK_CUDA(cudaDeviceDisablePeerAccess(0));
    use_array<<<1, 1>>>(writes, surface, texture, out);
    CHECK_ERROR(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

static void try_misaligned_fragment(int by_stride)
{
    float *good = zeros_on_device(words * sizeof *good);
    store_fragment<<<1, 32>>>(good + 8, 20);
    CHECK_SYNC();
    store_fragment<<<1, 32>>>(good + !by_stride, 16 + by_stride);
    CHECK_ERROR(cudaDeviceSynchronize(), cudaErrorMisalignedAddress);
}

static void try_misaligned_part(int bytes)
{
    float *good = zeros_on_device(64);
    copy_part<<<1, 1>>>(good, bytes);
    copy_part<<<1, 1>>>(good + 1, 0);
    CHECK_SYNC();
    copy_part<<<1, 1>>>(good + 1, bytes);
    CHECK_ERROR(cudaDeviceSynchronize(), cudaErrorMisalignedAddress);
}

// The error is sticky, so each case has a process of its own.
static void in_a_child(void (*run)(int), int which)
{
    CHECK_CONTEXT("case %d", which);
    check::in_child([=] { run(which); });
}

int main()
{
    for (int how = 0; how < USE_COUNT; how++)
        in_a_child(try_host_memory, how);
    in_a_child(try_texture_over_freed_memory, USE_COUNT);
    in_a_child(try_misaligned_part, 8);
    for (int form = 0; form < 2; form++) {
        in_a_child(try_another_devices_array, form);
        in_a_child(try_misaligned_fragment, form);
    }
    return check_result();
}
