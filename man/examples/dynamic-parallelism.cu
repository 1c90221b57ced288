/* A quicksort whose kernel launches itself on each part, then a tail launch that prints. */
#include <cstdio>

__global__ void sort(int *keys, int count)
{
    int pivot = keys[count - 1], below = 0;
    for (int i = 0; i < count; i++) {
        int key = keys[i];
        if (key <= pivot) {
            keys[i] = keys[below];
            keys[below++] = key;
        }
    }
    if (below > 2)
        sort<<<1, 1, 0, cudaStreamFireAndForget>>>(keys, below - 1);
    if (count - below > 1)
        sort<<<1, 1, 0, cudaStreamFireAndForget>>>(keys + below,
                                                   count - below);
}

__global__ void print(const int *keys, int count)
{
    for (int i = 0; i < count; i++)
        printf("%d%c", keys[i], i + 1 < count ? ' ' : '\n');
}

__device__ int keys[] = {31, 4, 15, 9, 26, 5, 35, 8, 97, 93, 23, 84};

__global__ void sort_then_print(int count)
{
    sort<<<1, 1>>>(keys, count);
    print<<<1, 1, 0, cudaStreamTailLaunch>>>(keys, count);
}

int main()
{
    sort_then_print<<<1, 1>>>(12);
    return cudaDeviceSynchronize();
}
// $ heddle-cc -rdc=true dynamic-parallelism.cu -o sort && ./sort
// 4 5 8 9 15 23 26 31 35 84 93 97
