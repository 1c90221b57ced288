// What the runtime does before its first call, in forked children, and at a reset; and the limits
// that a launch fixes.
// flags: -lcuda
// env: HEDDLE_DEVICES=2
// engines: never
#include "tests/harness/child.cuh"

#include <cuda.h>

__managed__ int shared_count = 5;
__device__ int device_count = 10;

__global__ void bump()
{
    shared_count++;
    device_count++;
}

__device__ __noinline__ void speak()
{
    printf("unexpected\n");
}

__global__ void may_print(bool really)
{
    if (really)
        speak();
}

__global__ void may_allocate(void **block)
{
    if (block)
        *block = malloc(1);
}

// Runs `work` in a forked child, which must pass and write no message.
static void in_child(void (*work)())
{
    FILE *errors = tmpfile();
    char message[256] = "";
    check::in_child([=] {
        CHECK_EQ(dup2(fileno(errors), STDERR_FILENO), STDERR_FILENO);
        work();
    });
    if (!CHECK_EQ(pread(fileno(errors), message, sizeof message - 1, 0), 0))
        fputs(message, stderr);
    fclose(errors);
}

static void choose_device_and_launch()
{
    int devices;
    setenv("CUDA_VISIBLE_DEVICES", "0", 1);
    shared_count *= 2;
    bump<<<1, 1>>>();
    CHECK_SYNC();
    CHECK_EQ(shared_count, 11);
    CHECK_CUDA(cudaGetDeviceCount(&devices));
    CHECK_EQ(devices, 1);
}

static void begin_with_the_driver()
{
    unsigned int managed = 0;
    CHECK_CUDA(cuInit(0));
    CHECK_CUDA(cuPointerGetAttribute(&managed, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                     (CUdeviceptr)&shared_count));
    CHECK_EQ(managed, 1u);
    CHECK_EQ(shared_count, 5);
}

static int read_device_count()
{
    int value;
    CHECK_CUDA(cudaMemcpyFromSymbol(&value, device_count, sizeof value));
    return value;
}

static void test_reset_in_a_created_context()
{
    CUcontext own;
    int *kept, value = 7;
    bump<<<1, 1>>>();
    CHECK_CUDA(cuCtxCreate(&own, nullptr, 0, 0));
    CHECK_CUDA(cudaMalloc(&kept, sizeof value));
    CHECK_CUDA(cudaMemcpy(kept, &value, sizeof value, cudaMemcpyDefault));
    bump<<<1, 1>>>();
    CHECK_CUDA(cudaDeviceReset());
    CHECK_EQ(read_device_count(), 10);
    bump<<<1, 1>>>();
    CHECK_EQ(read_device_count(), 11);
    value = 0;
    CHECK_CUDA(cudaMemcpy(&value, kept, sizeof value, cudaMemcpyDeviceToHost));
    CHECK_EQ(value, 7);
    CHECK_CUDA(cuCtxDestroy(own));
    CHECK_EQ(read_device_count(), 11);
}

static void test_limits_that_a_launch_fixes()
{
    const size_t size = 4 << 20;
    CHECK_CUDA(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, size));
    may_print<<<1, 1>>>(false);
    CHECK_ERROR(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 2 * size), cudaErrorInvalidValue);
    CHECK_CUDA(cudaDeviceSetLimit(cudaLimitMallocHeapSize, size));
    may_allocate<<<1, 1>>>(nullptr);
    CHECK_ERROR(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 2 * size), cudaErrorInvalidValue);
    CHECK_CUDA(cudaDeviceReset());
    CHECK_CUDA(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 2 * size));
    CHECK_CUDA(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 2 * size));
}

__device__ __noinline__ int descend(int depth)
{
    volatile int frame[16];
    frame[depth % 16] = depth;
    return depth ? descend(depth - 1) + frame[depth % 16] : 0;
}

__global__ void recurse(int *sum, int depth)
{
    *sum = descend(depth);
}

static void test_queued_kernels_keep_their_stack()
{
    check::Array<int> sum(1);
    CHECK_CUDA(cudaDeviceSetLimit(cudaLimitStackSize, 64 << 10));
    CHECK_CUDA(cudaLaunchHostFunc(nullptr, [](void *) { usleep(100000); }, nullptr));
    recurse<<<1, 1>>>(sum, 200);
    CHECK_CUDA(cudaDeviceSetLimit(cudaLimitStackSize, 1024));
    CHECK_SYNC();
    CHECK_EQ(sum[0], 200 * 201 / 2);
}

int main()
{
    in_child(choose_device_and_launch);
    in_child(begin_with_the_driver);
    test_reset_in_a_created_context();
    in_child([] {});
    test_limits_that_a_launch_fixes();
    test_queued_kernels_keep_their_stack();
    return check_result();
}
