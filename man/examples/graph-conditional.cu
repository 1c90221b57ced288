/* Loop inside a graph until a kernel says to stop. */
#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

__global__ void collatz(int *n, cudaGraphConditionalHandle again)
{
    *n = *n % 2 ? 3 * *n + 1 : *n / 2;
    printf(*n == 1 ? "%d\n" : "%d ", *n);
    cudaGraphSetConditional(again, *n != 1);
}

int main()
{
    int *n;
    check(cudaMallocManaged(&n, sizeof *n));
    *n = 6;

    cudaGraph_t graph;
    cudaGraphConditionalHandle again;
    check(cudaGraphCreate(&graph, 0));
    check(cudaGraphConditionalHandleCreate(&again, graph, 1,
                                           cudaGraphCondAssignDefault));

    cudaGraphNode_t loop, step;
    cudaGraphNodeParams params = {};
    params.type = cudaGraphNodeTypeConditional;
    params.conditional = {again, cudaGraphCondTypeWhile, 1, nullptr};
    check(cudaGraphAddNode(&loop, graph, nullptr, nullptr, 0, &params));

    cudaGraph_t body = params.conditional.phGraph_out[0];
    void *arguments[] = {&n, &again};
    cudaKernelNodeParams kernel = {(void *)collatz, 1,      1, 0,
                                   arguments,       nullptr};
    check(cudaGraphAddKernelNode(&step, body, nullptr, 0, &kernel));

    cudaGraphExec_t exec;
    check(cudaGraphInstantiate(&exec, graph));
    check(cudaGraphLaunch(exec, nullptr));
    check(cudaDeviceSynchronize());
    return 0;
}

// $ heddle-cc graph-conditional.cu -o graph-conditional
// $ ./graph-conditional
// 3 10 5 16 8 4 2 1
