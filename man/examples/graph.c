/* Build a graph in which two fills come before a host function. */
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

int main(void)
{
    char *text;
    check(cudaMallocHost((void **)&text, 9));
    text[8] = '\0';

    cudaGraph_t graph;
    cudaGraphNode_t fills[2], last;
    check(cudaGraphCreate(&graph, 0));
    for (int i = 0; i < 2; i++) {
        struct cudaMemsetParams fill = {.dst = text + 4 * i,
                                        .value = 'a' + i,
                                        .elementSize = 1,
                                        .width = 4,
                                        .height = 1};
        check(cudaGraphAddMemsetNode(&fills[i], graph, NULL, 0, &fill));
    }
    struct cudaHostNodeParams call = {show, text};
    check(cudaGraphAddHostNode(&last, graph, fills, 2, &call));
    check(cudaGraphDebugDotPrint(graph, "graph.dot", 0));

    cudaGraphExec_t exec;
    check(cudaGraphInstantiate(&exec, graph, 0));
    check(cudaGraphLaunch(exec, NULL));
    check(cudaDeviceSynchronize());
    return 0;
}

// $ heddle-cc graph.c -o graph
// $ ./graph
// aaaabbbb
// $ grep -o 'node_.*->.*' graph.dot
// node_0 -> graph_1_node_2;
// node_1 -> graph_1_node_2;
