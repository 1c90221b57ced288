/* Capture the same steps with new parameters, and update instead of instantiating. */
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

static void show(void *text)
{
    puts(text);
}

static cudaGraph_t capture(char *text, int times)
{
    cudaGraph_t graph;
    check(cudaStreamBeginCapture(cudaStreamPerThread,
                                 cudaStreamCaptureModeGlobal));
    for (int i = 0; i < times; i++)
        check(cudaLaunchHostFunc(cudaStreamPerThread, show, text));
    check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    return graph;
}

int main(void)
{
    cudaGraphExec_t exec;
    cudaGraphExecUpdateResultInfo info;
    check(cudaGraphInstantiate(&exec, capture("old", 1), 0));
    check(cudaGraphLaunch(exec, NULL));
    check(cudaGraphExecUpdate(exec, capture("new", 1), &info));
    check(cudaGraphLaunch(exec, NULL));
    check(cudaDeviceSynchronize());

    cudaGraphExecUpdate(exec, capture("longer", 2), &info);
    if (info.result == cudaGraphExecUpdateErrorTopologyChanged)
        puts("a second node needs a new instantiation");
    return 0;
}

// $ heddle-cc graph-update.c -o graph-update
// $ ./graph-update
// old
// new
// a second node needs a new instantiation
