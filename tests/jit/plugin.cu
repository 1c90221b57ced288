// Built as a library, and with -DLOADER as the program that opens it. The library's constructor,
// which holds the dynamic loader's lock, waits for a kernel that a worker has to start.
#ifdef LOADER
#include <dlfcn.h>

int main(int, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW);
    return !library || *static_cast<int *>(dlsym(library, "total")) != 3;
}
#else
__global__ void add_one_slowly(int *sum)
{
    for (long long start = clock64(); clock64() - start < 100000000;)
        ;
    *sum += 1;
}

__global__ void add_two(int *sum)
{
    *sum += 2;
}

static int run_both()
{
    int *sum;
    cudaMallocManaged(&sum, sizeof *sum);
    *sum = 0;
    add_one_slowly<<<1, 1>>>(sum);
    add_two<<<1, 1>>>(sum);
    return cudaDeviceSynchronize() == cudaSuccess ? *sum : 0;
}

int total = run_both();

int main()
{
    return total != 3;
}
#endif
