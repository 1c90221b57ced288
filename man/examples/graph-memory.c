/* Give a graph scratch memory of its own. */
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

static void show_reserved(const char *when)
{
    unsigned long long bytes;
    check(cudaDeviceGetGraphMemAttribute(
        0, cudaGraphMemAttrReservedMemCurrent, &bytes));
    printf("%s: %llu MiB\n", when, bytes >> 20);
}

int main(void)
{
    cudaStream_t stream = cudaStreamPerThread;
    cudaGraph_t graph;
    void *scratch;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    check(cudaMallocAsync(&scratch, 32 << 20, stream));
    check(cudaMemsetAsync(scratch, 0, 4096, stream));
    check(cudaFreeAsync(scratch, stream));
    check(cudaStreamEndCapture(stream, &graph));

    cudaGraphExec_t exec;
    check(cudaGraphInstantiate(&exec, graph, 0));
    show_reserved("instantiated");
    check(cudaGraphLaunch(exec, stream));
    check(cudaStreamSynchronize(stream));
    show_reserved("launched");
    check(cudaDeviceGraphMemTrim(0));
    show_reserved("trimmed");
    return 0;
}

// $ heddle-cc graph-memory.c -o graph-memory
// $ ./graph-memory
// instantiated: 0 MiB
// launched: 32 MiB
// trimmed: 0 MiB
