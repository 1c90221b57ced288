// Conditional nodes: if, else, while and switch, nested, and captured.
#include "tests/harness/check.cuh"

__global__ void choose(cudaGraphConditionalHandle handle, const int *value)
{
    cudaGraphSetConditional(handle, *value);
}

__global__ void append(int *digits, int digit)
{
    *digits = 10 * *digits + digit;
}

__global__ void count_down(cudaGraphConditionalHandle again, cudaGraphConditionalHandle odd,
                           int *left)
{
    cudaGraphSetConditional(odd, *left % 2);
    cudaGraphSetConditional(again, --*left > 0);
}

static cudaStream_t stream;

static cudaGraph_t new_graph()
{
    cudaGraph_t graph;
    CHECK_CUDA(cudaGraphCreate(&graph, 0));
    return graph;
}

static cudaGraphConditionalHandle new_handle(cudaGraph_t graph, unsigned initial)
{
    cudaGraphConditionalHandle handle;
    CHECK_CUDA(
        cudaGraphConditionalHandleCreate(&handle, graph, initial, cudaGraphCondAssignDefault));
    return handle;
}

// Captures one launch into the graph, after `after` unless that is null, and returns its node.
template <class Launch>
static cudaGraphNode_t add(cudaGraph_t graph, cudaGraphNode_t after, Launch launch)
{
    CHECK_CUDA(cudaStreamBeginCaptureToGraph(stream, graph, &after, nullptr, after ? 1 : 0,
                                             cudaStreamCaptureModeGlobal));
    launch();
    CHECK_CUDA(cudaGetLastError());
    cudaStreamCaptureStatus status;
    const cudaGraphNode_t *last;
    size_t count;
    CHECK_CUDA(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, nullptr, &count));
    cudaGraphNode_t node = last[0];
    CHECK_CUDA(cudaStreamEndCapture(stream, nullptr));
    return node;
}

static cudaError_t add_conditional(cudaGraph_t graph, cudaGraphNode_t *after,
                                   cudaConditionalNodeParams wanted, cudaGraph_t **bodies)
{
    cudaGraphNodeParams params = {};
    params.type = cudaGraphNodeTypeConditional;
    params.conditional = wanted;
    cudaGraphNode_t before = *after;
    cudaError_t error = cudaGraphAddNode(after, graph, &before, nullptr, before ? 1 : 0, &params);
    *bodies = params.conditional.phGraph_out;
    return error;
}

static void run(cudaGraphExec_t exec)
{
    CHECK_CUDA(cudaGraphLaunch(exec, stream));
    CHECK_CUDA(cudaStreamSynchronize(stream));
}

// Body i appends the digit i + 1, and the node after the branch appends 9.
static void test_branch(cudaGraphConditionalNodeType type, unsigned size, const int (&expected)[4])
{
    check::Array<int> state(2);
    int *choice = &state[0], *digits = &state[1];
    cudaGraph_t graph = new_graph(), *bodies;
    cudaGraphConditionalHandle handle = new_handle(graph, 0);
    cudaGraphNode_t last =
        add(graph, nullptr, [&] { choose<<<1, 1, 0, stream>>>(handle, choice); });
    CHECK_CUDA(add_conditional(graph, &last, {handle, type, size, nullptr}, &bodies));
    for (unsigned i = 0; i < size; i++)
        add(bodies[i], nullptr, [&] { append<<<1, 1, 0, stream>>>(digits, i + 1); });
    add(graph, last, [&] { append<<<1, 1, 0, stream>>>(digits, 9); });

    cudaGraphExec_t exec;
    CHECK_CUDA(cudaGraphInstantiate(&exec, graph));
    CHECK_CUDA(cudaGraphDestroy(graph));
    for (int value = 0; value < 4; value++) {
        *choice = value;
        *digits = 0;
        run(exec);
        CHECK_CONTEXT("type %d, %u bodies, value %d", type, size, value);
        CHECK_EQ(*digits, expected[value]);
    }
    CHECK_CUDA(cudaGraphExecDestroy(exec));
}

static void test_branch_in_loop()
{
    check::Array<int> state(2);
    int *left = &state[0], *digits = &state[1];
    cudaGraph_t graph = new_graph(), *loop, *branch;
    cudaGraphConditionalHandle again = new_handle(graph, 1);
    cudaGraphNode_t last = nullptr;
    CHECK_CUDA(add_conditional(graph, &last, {again, cudaGraphCondTypeWhile, 1, nullptr}, &loop));
    add(graph, last, [&] { append<<<1, 1, 0, stream>>>(digits, 0); });

    cudaGraphConditionalHandle odd = new_handle(loop[0], 0);
    last = add(loop[0], nullptr, [&] { count_down<<<1, 1, 0, stream>>>(again, odd, left); });
    CHECK_CUDA(add_conditional(loop[0], &last, {odd, cudaGraphCondTypeIf, 2, nullptr}, &branch));
    add(branch[0], nullptr, [&] { append<<<1, 1, 0, stream>>>(digits, 1); });

    cudaGraphExec_t exec;
    CHECK_CUDA(cudaGraphInstantiate(&exec, graph));
    CHECK_CONTEXT("loop");
    *left = 5;
    run(exec);
    CHECK_EQ(*digits, 1110);

    // The handle starts from its default again, and the launch outlives both graphs.
    *left = 4;
    CHECK_CUDA(cudaGraphLaunch(exec, stream));
    CHECK_CUDA(cudaGraphExecDestroy(exec));
    CHECK_CUDA(cudaGraphDestroy(graph));
    CHECK_SYNC();
    CHECK_EQ(*digits, 1110110);
}

static void do_nothing(void *) {}

static void test_misuse()
{
    cudaGraph_t graph = new_graph(), clone, *bodies;
    cudaGraphConditionalHandle handle = new_handle(graph, 0);
    cudaGraphNode_t node = nullptr;
    cudaGraphExec_t exec;
    cudaGraphInstantiateParams params = {};
    CHECK_CONTEXT("misuse");
    CHECK(cudaGraphInstantiateWithParams(&exec, graph, &params) != cudaSuccess);
    CHECK_ERROR(params.result_out, cudaGraphInstantiateConditionalHandleUnused);
    CHECK_ERROR(
        add_conditional(graph, &node, {handle, cudaGraphCondTypeWhile, 2, nullptr}, &bodies),
        cudaErrorInvalidValue);
    CHECK_ERROR(
        add_conditional(new_graph(), &node, {handle, cudaGraphCondTypeIf, 1, nullptr}, &bodies),
        cudaErrorInvalidValue);

    CHECK_CUDA(add_conditional(graph, &node, {handle, cudaGraphCondTypeIf, 1, nullptr}, &bodies));
    cudaHostNodeParams call = {do_nothing, nullptr};
    CHECK(cudaGraphAddHostNode(&node, bodies[0], nullptr, 0, &call) != cudaSuccess);
    CHECK_ERROR(cudaGraphClone(&clone, graph), cudaErrorNotSupported);
    CHECK_ERROR(add_conditional(graph, &node, {handle, cudaGraphCondTypeIf, 1, nullptr}, &bodies),
                cudaErrorInvalidValue);
}

int main()
{
    CHECK_CUDA(cudaStreamCreate(&stream));
    test_branch(cudaGraphCondTypeIf, 1, {9, 19, 19, 19});
    test_branch(cudaGraphCondTypeIf, 2, {29, 19, 19, 19});
    test_branch(cudaGraphCondTypeSwitch, 3, {19, 29, 39, 9});
    test_branch_in_loop();
    test_misuse();
    return check_result();
}
