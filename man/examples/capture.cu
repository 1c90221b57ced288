/* Capture work that forks into two streams, and replay it. */
#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

__global__ void add(int *value, int amount)
{
    *value += amount;
}

int main()
{
    int *values;
    cudaStream_t first, second;
    cudaEvent_t event;
    check(cudaMallocManaged(&values, 2 * sizeof *values));
    values[0] = values[1] = 0;
    check(cudaStreamCreate(&first));
    check(cudaStreamCreate(&second));
    check(cudaEventCreate(&event));

    cudaGraph_t graph;
    check(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    check(cudaEventRecord(event, first));
    check(cudaStreamWaitEvent(second, event));
    add<<<1, 1, 0, first>>>(&values[0], 1);
    add<<<1, 1, 0, second>>>(&values[1], 10);
    check(cudaEventRecord(event, second));
    check(cudaStreamWaitEvent(first, event));
    check(cudaStreamEndCapture(first, &graph));
    printf("captured: %d %d\n", values[0], values[1]);

    cudaGraphExec_t exec;
    check(cudaGraphInstantiate(&exec, graph));
    for (int i = 0; i < 3; i++)
        check(cudaGraphLaunch(exec, first));
    check(cudaStreamSynchronize(first));
    printf("replayed: %d %d\n", values[0], values[1]);
    return 0;
}

// $ heddle-cc capture.cu -o capture
// $ ./capture
// captured: 0 0
// replayed: 3 30
