/* Ways of using graphs, each at two sizes, whose instructions growth.sh counts. */
#include "util/base.h"

#include <cuda.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

enum { SMALL = 200, LARGE = 10 * SMALL };

#define OK(...) require((__VA_ARGS__) == CUDA_SUCCESS, __LINE__)
#define REQUIRE(condition) require(condition, __LINE__)

static CUcontext context;
static CUgraph graph; /* a new one for each piece of work */
static CUgraphNode nodes[LARGE];
static CUdeviceptr addresses[LARGE];

static void require(bool holds, int line)
{
    if (!holds) {
        fprintf(stderr, "line %d failed\n", line);
        exit(1);
    }
}

/* `after` may be null in these three. */
static CUgraphNode add_empty(CUgraph to, CUgraphNode after)
{
    CUgraphNode node;
    OK(cuGraphAddEmptyNode(&node, to, &after, after != NULL));
    return node;
}

static CUgraphNode add_allocation(CUgraphNode after, size_t bytes, CUdeviceptr *address)
{
    CUDA_MEM_ALLOC_NODE_PARAMS parameters = {
        .poolProps = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                      .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE}},
        .bytesize = bytes};
    CUgraphNode node;
    OK(cuGraphAddMemAllocNode(&node, graph, &after, after != NULL, &parameters));
    *address = parameters.dptr;
    return node;
}

static CUgraphNode add_free(CUgraph to, CUgraphNode after, CUdeviceptr address)
{
    CUgraphNode node;
    OK(cuGraphAddMemFreeNode(&node, to, &after, after != NULL, address));
    return node;
}

static void run(CUgraph source)
{
    CUgraphExec exec;
    CUgraphExecUpdateResultInfo info;
    OK(cuGraphInstantiate(&exec, source, 0));
    OK(cuGraphExecUpdate(exec, source, &info));
    OK(cuGraphLaunch(exec, NULL));
    OK(cuStreamSynchronize(NULL));
    OK(cuGraphExecDestroy(exec));
}

static void chain_destroyed_from_the_front(size_t count)
{
    for (size_t i = 0; i < count; i++)
        nodes[i] = add_empty(graph, i ? nodes[i - 1] : NULL);
    for (size_t i = 0; i < count; i++) {
        size_t left, roots = 1;
        CUgraphNode root;
        OK(cuGraphGetNodes(graph, NULL, &left));
        REQUIRE(left == count - i);
        OK(cuGraphGetEdges(graph, NULL, NULL, NULL, &left));
        REQUIRE(left == count - i - 1);
        OK(cuGraphGetRootNodes(graph, &root, &roots));
        REQUIRE(root == nodes[i]);
        OK(cuGraphDestroyNode(root));
    }
}

static void fan_edited(size_t count)
{
    CUgraphNode first = add_empty(graph, NULL), last;
    for (size_t i = 0; i < count; i++)
        nodes[i] = add_empty(graph, first);
    OK(cuGraphAddEmptyNode(&last, graph, nodes, count));
    run(graph);
    for (size_t i = 0; i < count; i++) {
        size_t left;
        OK(cuGraphNodeGetDependentNodes(first, NULL, NULL, &left));
        REQUIRE(left == count - i);
        OK(cuGraphRemoveDependencies(graph, &first, &nodes[i], NULL, 1));
        OK(cuGraphAddDependencies(graph, &first, &last, NULL, 1));
        OK(cuGraphRemoveDependencies(graph, &first, &last, NULL, 1));
        OK(cuGraphDestroyNode(nodes[i]));
    }
}

static void clone_searched(size_t count)
{
    CUgraph clone;
    CUgraphNode copy;
    for (size_t i = 0; i < count; i++)
        nodes[i] = add_empty(graph, NULL);
    OK(cuGraphClone(&clone, graph));
    for (size_t i = 0; i < count; i++)
        OK(cuGraphNodeFindInClone(&copy, nodes[i], clone));
    OK(cuGraphDestroy(clone));
}

static void children_updated(size_t count)
{
    CUgraph child;
    CUgraphExec exec;
    OK(cuGraphCreate(&child, 0));
    add_empty(child, NULL);
    for (size_t i = 0; i < count; i++)
        OK(cuGraphAddChildGraphNode(&nodes[i], graph, NULL, 0, child));
    OK(cuGraphInstantiate(&exec, graph, 0));
    for (size_t i = 0; i < count; i++)
        OK(cuGraphExecChildGraphNodeSetParams(exec, nodes[i], child));
    OK(cuGraphExecDestroy(exec));
    OK(cuGraphDestroy(child));
}

static void conditional_nodes(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        CUgraphNodeParams parameters = {
            .type = CU_GRAPH_NODE_TYPE_CONDITIONAL,
            .conditional = {.type = CU_GRAPH_COND_TYPE_IF, .size = 1, .ctx = context}};
        OK(cuGraphConditionalHandleCreate(&parameters.conditional.handle, graph, context, 0, 0));
        OK(cuGraphAddNode(&nodes[i], graph, NULL, NULL, 0, &parameters));
    }
    run(graph);
}

static void count_destruction(void *left)
{
    --*(size_t *)left;
}

static void user_objects(size_t count)
{
    static CUuserObject objects[LARGE];
    size_t left = count;
    for (size_t i = 0; i < count; i++) {
        OK(cuUserObjectCreate(&objects[i], &left, count_destruction, 1,
                              CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
        OK(cuGraphRetainUserObject(graph, objects[i], 1, CU_GRAPH_USER_OBJECT_MOVE));
    }
    run(graph);
    for (size_t i = count; i--;)
        OK(cuGraphReleaseUserObject(graph, objects[i], 1));
    REQUIRE(left == 0);
}

static void captured_allocations(size_t count)
{
    CUstream stream;
    OK(cuStreamCreate(&stream, 0));
    for (size_t i = 0; i < count; i++) {
        OK(cuStreamBeginCaptureToGraph(stream, graph, &nodes[i ? i - 1 : 0], NULL, i != 0,
                                       CU_STREAM_CAPTURE_MODE_GLOBAL));
        OK(cuMemAllocAsync(&addresses[i], 64, stream));
        OK(cuMemFreeAsync(addresses[i], stream));
        REQUIRE(addresses[i] == addresses[0]);
        CUstreamCaptureStatus status;
        const CUgraphNode *last;
        OK(cuStreamGetCaptureInfo(stream, &status, NULL, NULL, &last, NULL, NULL));
        nodes[i] = *last;
        OK(cuStreamEndCapture(stream, NULL));
    }
    OK(cuStreamDestroy(stream));
}

static void captured_fan(size_t count)
{
    CUstream stream, side;
    CUevent event;
    OK(cuStreamCreate(&stream, 0));
    OK(cuStreamCreate(&side, 0));
    OK(cuEventCreate(&event, 0));
    OK(cuStreamBeginCaptureToGraph(stream, graph, NULL, NULL, 0, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(cuEventRecord(event, stream));
    OK(cuStreamWaitEvent(side, event, 0));
    for (size_t i = 0; i < count; i++) {
        nodes[i] = add_empty(graph, NULL);
        OK(cuStreamUpdateCaptureDependencies(side, &nodes[i], NULL, 1,
                                             CU_STREAM_SET_CAPTURE_DEPENDENCIES));
        OK(cuEventRecord(event, side));
        OK(cuStreamWaitEvent(stream, event, 0));
    }
    OK(cuStreamEndCapture(stream, NULL));
    OK(cuEventDestroy(event));
    OK(cuStreamDestroy(side));
    OK(cuStreamDestroy(stream));
}

static void allocations_of_many_sizes_freed_last(size_t count)
{
    CUgraphNode last = NULL;
    for (size_t i = 0; i < count; i++)
        last = add_allocation(last, i + 1, &addresses[i]);
    for (size_t i = 0; i < count; i++)
        last = add_free(graph, last, addresses[i]);
    run(graph);
}

static void allocations_in_fans(size_t count)
{
    CUgraphNode join;
    for (size_t i = 0; i < count; i++)
        nodes[i] = add_allocation(NULL, 64, &addresses[i]);
    OK(cuGraphAddEmptyNode(&join, graph, nodes, count));
    for (size_t i = 0; i < count; i++)
        nodes[i] = add_free(graph, join, addresses[i]);
    for (size_t i = 0; i < count; i++) {
        CUdeviceptr again;
        add_allocation(nodes[i], 64, &again);
        REQUIRE(again == addresses[i]);
    }
}

static void allocations_freed_by_another_graph(size_t count)
{
    CUgraph other;
    OK(cuGraphCreate(&other, 0));
    for (size_t i = 0; i < count; i++) {
        add_allocation(NULL, 64, &addresses[i]);
        add_free(other, NULL, addresses[i]);
    }
    run(graph);
    run(other);
    OK(cuGraphDestroy(other));
}

/* growth.sh knows this by its name. */
__attribute__((noinline)) static void hd_end_piece(void)
{
    fflush(stdout);
}

int main(void)
{
    static const struct {
        const char *name;
        void (*work)(size_t count);
    } workloads[] = {
        {"a chain destroyed from the front", chain_destroyed_from_the_front},
        {"a fan that is edited", fan_edited},
        {"a clone that is searched", clone_searched},
        {"children that are updated", children_updated},
        {"conditional nodes", conditional_nodes},
        {"user objects", user_objects},
        {"captured allocations", captured_allocations},
        {"a captured fan", captured_fan},
        {"allocations of many sizes, freed last", allocations_of_many_sizes_freed_last},
        {"allocations in fans", allocations_in_fans},
        {"allocations freed by another graph", allocations_freed_by_another_graph}};
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
    hd_end_piece();
    for (size_t i = 0; i < HD_COUNT(workloads); i++) {
        puts(workloads[i].name);
        for (size_t count = SMALL; count <= LARGE; count *= 10) {
            OK(cuGraphCreate(&graph, 0));
            workloads[i].work(count);
            OK(cuGraphDestroy(graph));
            malloc_trim(0); /* or the next piece pays for tidying the heap */
            hd_end_piece();
        }
    }
    return 0;
}
