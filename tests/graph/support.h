/* Short ways to build and run graphs. Each fails the test on any error. */
#ifndef HD_TESTS_GRAPH_SUPPORT_H
#define HD_TESTS_GRAPH_SUPPORT_H

#include "tests/runtime/support.h"

static inline cudaGraph_t hd_new_graph(void)
{
    cudaGraph_t graph;
    OK(cudaGraphCreate(&graph, 0));
    return graph;
}

/* One thread of one of hd_kernel's kernels. `after` may be null. */
static inline cudaGraphNode_t hd_add_kernel(cudaGraph_t graph, cudaGraphNode_t after,
                                            const char *name, int *pointer, int value)
{
    struct cudaKernelNodeParams params = {
        hd_kernel(name), {1, 1, 1}, {1, 1, 1}, 0, (void *[]){&pointer, &value}, NULL};
    cudaGraphNode_t node;
    OK(cudaGraphAddKernelNode(&node, graph, &after, after ? 1 : 0, &params));
    return node;
}

static inline cudaGraphExec_t hd_instantiate(cudaGraph_t graph)
{
    cudaGraphExec_t exec;
    OK(cudaGraphInstantiate(&exec, graph, 0));
    return exec;
}

static inline void hd_run(cudaGraphExec_t exec)
{
    OK(cudaGraphLaunch(exec, NULL));
    OK(cudaStreamSynchronize(NULL));
}

static inline void hd_expect_shape(cudaGraph_t graph, size_t nodes, size_t edges)
{
    size_t count;
    OK(cudaGraphGetNodes(graph, NULL, &count));
    ck_assert_uint_eq(count, nodes);
    OK(cudaGraphGetEdges(graph, NULL, NULL, NULL, &count));
    ck_assert_uint_eq(count, edges);
}

#endif
