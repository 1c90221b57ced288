/* Links a kernel to a device function in an archive. */
#ifdef LIBRARY

__device__ int cube(int x)
{
    return x * x * x;
}

#else

__device__ int cube(int x);
__managed__ int total;

__global__ void add_cubes()
{
    atomicAdd(&total, cube(threadIdx.x));
}

int main()
{
    add_cubes<<<1, 11>>>();
    cudaError_t status = cudaDeviceSynchronize();
    printf("%d\n", total);
    return status;
}

#endif

// $ heddle-cc -rdc=true -lib -DLIBRARY separate-compilation.cu -o libcube.a
// $ heddle-cc -rdc=true separate-compilation.cu -L. -lcube -run
// 3025
