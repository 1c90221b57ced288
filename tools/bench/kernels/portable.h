// What lets one source be both CUDA and OpenCL C. Each name maps to that language's usual idiom.
#ifdef __OPENCL_VERSION__

#define KERNEL __kernel void
#define FUNCTION static inline
#define GLOBAL __global
#define SHARED __local
#define SHARED_POINTER __local
#define THREAD_X ((int)get_local_id(0))
#define THREAD_Y ((int)get_local_id(1))
#define BLOCK_X ((int)get_group_id(0))
#define BLOCK_Y ((int)get_group_id(1))
#define BLOCK_WIDTH ((int)get_local_size(0))
#define GLOBAL_X ((int)get_global_id(0))
#define GLOBAL_Y ((int)get_global_id(1))
#define GLOBAL_WIDTH ((int)get_global_size(0))
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define atomicAdd atomic_add
#define make_float4(x, y, z, w) ((float4)(x, y, z, w))
#define cosf cos
#define expf exp
#define fabsf fabs
#define fmaf fma
#define fmaxf fmax
#define logf log
#define rsqrtf rsqrt
#define sinf sin
#define sqrtf sqrt

// A sub-group stands in for a warp, at the size that the runtime prefers.
#if defined(cl_khr_subgroups) || defined(cl_intel_subgroups) || defined(__opencl_c_subgroups)
#define HAS_WARPS 1
#define LANE ((int)get_sub_group_local_id())
#define WARP ((int)get_sub_group_id())
#define WARP_COUNT ((int)get_num_sub_groups())
#define WARP_SIZE ((int)get_sub_group_size())
#define warp_sum sub_group_reduce_add
#else
#define HAS_WARPS 0
#endif

#else

#define KERNEL extern "C" __global__ void
#define FUNCTION static __device__ inline
#define GLOBAL
#define SHARED __shared__
#define SHARED_POINTER
#define THREAD_X ((int)threadIdx.x)
#define THREAD_Y ((int)threadIdx.y)
#define BLOCK_X ((int)blockIdx.x)
#define BLOCK_Y ((int)blockIdx.y)
#define BLOCK_WIDTH ((int)blockDim.x)
#define GLOBAL_X ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define GLOBAL_Y ((int)(blockIdx.y * blockDim.y + threadIdx.y))
#define GLOBAL_WIDTH ((int)(gridDim.x * blockDim.x))
#define SYNC() __syncthreads()

#define HAS_WARPS 1
#define LANE ((int)(threadIdx.x % 32))
#define WARP ((int)(threadIdx.x / 32))
#define WARP_COUNT ((int)(blockDim.x / 32))
#define WARP_SIZE 32

// The sum is right in lane 0.
FUNCTION float warp_sum(float value)
{
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

#endif
