/* Building, inspecting, cloning and launching graphs. */
#include "tests/graph/support.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

START_TEST(runs_in_dependency_order)
{
    int *value = hd_new_ints(1);
    cudaGraph_t graph = hd_new_graph();
    cudaGraphNode_t last = hd_add_kernel(graph, NULL, "digit", value, 3);
    cudaGraphNode_t first = hd_add_kernel(graph, NULL, "digit", value, 1);
    cudaGraphNode_t middle = hd_add_kernel(graph, first, "digit", value, 2);
    OK(cudaGraphAddDependencies(graph, &middle, &last, NULL, 1));
    cudaGraphExec_t exec = hd_instantiate(graph);
    OK(cudaGraphDestroy(graph));

    /* Launches wait for their streams and for each other, and outlive the executable graph. */
    cudaStream_t held = hd_new_stream(0), other = hd_new_stream(0);
    sem_t gate;
    hd_close_gate(&gate, held);
    OK(hd_launch("digit", value, 9, held));
    OK(cudaGraphLaunch(exec, held));
    OK(cudaGraphLaunch(exec, other));
    OK(hd_launch("digit", value, 8, other));
    OK(cudaGraphExecDestroy(exec));
    FAILS(cudaGraphLaunch(exec, held), cudaErrorInvalidValue);
    hd_open_gate(&gate);
    OK(cudaStreamSynchronize(other));
    ck_assert_int_eq(*value, 91231238);
}
END_TEST

static void meet(void *barrier)
{
    pthread_barrier_wait(barrier);
}

START_TEST(branches_overlap)
{
    pthread_barrier_t barrier;
    OK(pthread_barrier_init(&barrier, NULL, 3));
    cudaGraph_t graph = hd_new_graph();
    cudaGraphNode_t node;
    for (int i = 0; i < 2; i++)
        OK(cudaGraphAddHostNode(&node, graph, NULL, 0,
                                &(struct cudaHostNodeParams){meet, &barrier}));
    OK(cudaGraphLaunch(hd_instantiate(graph), NULL));
    meet(&barrier);
    OK(cudaDeviceSynchronize());
}
END_TEST

START_TEST(copies_and_fills_read_back_and_run)
{
    int source = 0, result[2] = {0}, *device;
    OK(cudaMalloc((void **)&device, sizeof result));
    cudaGraph_t graph = hd_new_graph();
    cudaGraphNode_t fill, in, out;
    struct cudaMemsetParams clear = {device, 0, 70000, 4, 2, 1}, clear_again;
    OK(cudaGraphAddMemsetNode(&fill, graph, NULL, 0, &clear));
    OK(cudaGraphAddMemcpyNode1D(&in, graph, &fill, 1, device, &source, 4, cudaMemcpyHostToDevice));
    OK(cudaGraphAddMemcpyNode1D(&out, graph, &in, 1, result, device, 8, cudaMemcpyDeviceToHost));
    FAILS(cudaGraphAddMemcpyNode1D(&out, graph, NULL, 0, result, device, 9, cudaMemcpyDefault),
          cudaErrorInvalidValue);
    clear.elementSize = 3;
    FAILS(cudaGraphMemsetNodeSetParams(fill, &clear), cudaErrorInvalidValue);

    struct cudaMemcpy3DParms copy;
    OK(cudaGraphMemcpyNodeGetParams(out, &copy));
    ck_assert_ptr_eq(copy.dstPtr.ptr, result);
    ck_assert_int_eq(copy.kind, cudaMemcpyDeviceToHost);
    ck_assert_uint_eq(copy.extent.width, 8);
    OK(cudaGraphMemsetNodeGetParams(fill, &clear_again));
    ck_assert_uint_eq(clear_again.elementSize, 4);
    FAILS(cudaGraphMemsetNodeGetParams(out, &clear_again), cudaErrorInvalidValue);

    cudaGraphExec_t exec = hd_instantiate(graph);
    source = 5;
    hd_run(exec);
    ck_assert_int_eq(result[0], 5);
    ck_assert_int_eq(result[1], 70000);
}
END_TEST

START_TEST(kernel_nodes_keep_their_parameters)
{
    int *value = hd_new_ints(1);
    cudaGraph_t graph = hd_new_graph();
    cudaGraphNode_t node = hd_add_kernel(graph, NULL, "add", value, 7);
    cudaGraphNode_t other = hd_add_kernel(graph, NULL, "add", value, 0);
    cudaKernelNodeAttrValue attribute = {.priority = -2};
    OK(cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributePriority, &attribute));

    struct cudaKernelNodeParams params;
    OK(cudaGraphKernelNodeGetParams(node, &params));
    ck_assert_int_eq(*(int *)params.kernelParams[1], 7);
    params.blockDim.x = 1025;
    FAILS(cudaGraphKernelNodeSetParams(node, &params), cudaErrorInvalidConfiguration);
    params.blockDim.x = 6;
    OK(cudaGraphKernelNodeSetParams(node, &params));
    void **arguments = params.kernelParams;
    OK(cudaGraphKernelNodeGetParams(node, &params));
    ck_assert_ptr_eq(params.kernelParams, arguments);
    OK(cudaGraphKernelNodeCopyAttributes(other, node));
    attribute.priority = 0;
    OK(cudaGraphKernelNodeGetAttribute(other, cudaKernelNodeAttributePriority, &attribute));
    ck_assert_int_eq(attribute.priority, -2);
    hd_run(hd_instantiate(graph));
    ck_assert_int_eq(*value, 42);
}
END_TEST

START_TEST(edges_are_checked)
{
    cudaGraph_t graph = hd_new_graph();
    cudaGraphNode_t nodes[3], foreign, found[4];
    OK(cudaGraphAddEmptyNode(&foreign, hd_new_graph(), NULL, 0));
    for (size_t i = 0; i < 3; i++)
        OK(cudaGraphAddEmptyNode(&nodes[i], graph, nodes, i));
    FAILS(cudaGraphAddEmptyNode(found, graph, &foreign, 1), cudaErrorInvalidValue);
    FAILS(cudaGraphAddEmptyNode(found, graph, NULL, 1), cudaErrorInvalidValue);
    FAILS(cudaGraphAddEmptyNode(found, graph, (cudaGraphNode_t[]){nodes[0], nodes[0]}, 2),
          cudaErrorInvalidValue);
    FAILS(cudaGraphAddDependencies(graph, nodes, nodes, NULL, 1), cudaErrorInvalidValue);
    cudaGraphNode_t from[] = {nodes[2], nodes[0]}, to[] = {nodes[0], nodes[1]};
    FAILS(cudaGraphAddDependencies(graph, from, to, NULL, 2), cudaErrorInvalidValue);
    FAILS(cudaGraphRemoveDependencies(graph, from, to, NULL, 2), cudaErrorInvalidValue);
    hd_expect_shape(graph, 3, 3);

    size_t count = 4;
    OK(cudaGraphNodeGetDependentNodes(nodes[0], found, NULL, &count));
    ck_assert_uint_eq(count, 2);
    ck_assert_ptr_eq(found[1], nodes[2]);
    ck_assert_ptr_null(found[3]);

    cudaGraphExec_t exec;
    cudaGraphInstantiateParams params = {0};
    OK(cudaGraphAddDependencies(graph, from, to, NULL, 1));
    FAILS(cudaGraphInstantiateWithParams(&exec, graph, &params), cudaErrorInvalidValue);
    ck_assert_int_eq(params.result_out, cudaGraphInstantiateInvalidStructure);
    OK(cudaGraphDestroyNode(nodes[0]));
    FAILS(cudaGraphDestroyNode(nodes[0]), cudaErrorInvalidValue);
    hd_expect_shape(graph, 2, 1);
    OK(cudaGraphGetRootNodes(graph, found, &count));
    ck_assert_uint_eq(count, 1);
    ck_assert_ptr_eq(found[0], nodes[1]);
}
END_TEST

START_TEST(edge_data_is_not_lost_quietly)
{
    int *value = hd_new_ints(1);
    cudaGraph_t graph = hd_new_graph();
    cudaGraphNode_t from = hd_add_kernel(graph, NULL, "add", value, 1);
    cudaGraphNode_t to = hd_add_kernel(graph, NULL, "add", value, 1);
    cudaGraphEdgeData data = {.from_port = 9}, found;
    FAILS(cudaGraphAddDependencies(graph, &from, &to, &data, 1), cudaErrorInvalidValue);
    data = (cudaGraphEdgeData){.from_port = cudaGraphKernelNodePortProgrammatic,
                               .type = cudaGraphDependencyTypeProgrammatic};
    OK(cudaGraphAddDependencies(graph, &from, &to, &data, 1));
    size_t count = 1;
    FAILS(cudaGraphGetEdges(graph, &from, &to, NULL, &count), cudaErrorLossyQuery);
    OK(cudaGraphGetEdges(graph, &from, &to, &found, &count));
    ck_assert_mem_eq(&found, &data, sizeof data);
}
END_TEST

START_TEST(clones_and_children_are_copies)
{
    int *value = hd_new_ints(1);
    cudaGraph_t inner = hd_new_graph(), outer = hd_new_graph(), clone, embedded;
    hd_add_kernel(inner, hd_add_kernel(inner, NULL, "digit", value, 2), "digit", value, 3);
    cudaGraphNode_t first = hd_add_kernel(outer, NULL, "digit", value, 1), child, twin;
    OK(cudaGraphAddChildGraphNode(&child, outer, &first, 1, inner));
    hd_add_kernel(outer, child, "digit", value, 4);
    OK(cudaGraphDestroy(inner));
    OK(cudaGraphChildGraphNodeGetGraph(child, &embedded));
    FAILS(cudaGraphDestroy(embedded), cudaErrorInvalidValue);

    OK(cudaGraphClone(&clone, outer));
    OK(cudaGraphNodeFindInClone(&twin, first, clone));
    FAILS(cudaGraphNodeFindInClone(&twin, twin, clone), cudaErrorInvalidValue);
    OK(cudaGraphDestroyNode(twin));
    hd_run(hd_instantiate(outer));
    OK(cudaGraphDestroy(outer));
    FAILS(cudaGraphGetNodes(embedded, NULL, &(size_t){0}), cudaErrorInvalidValue);
    hd_run(hd_instantiate(clone));
    ck_assert_int_eq(*value, 1234234);
}
END_TEST

START_TEST(event_nodes_reach_outside)
{
    int *value = hd_new_ints(1);
    cudaEvent_t before = hd_new_event(), after = hd_new_event();
    cudaStream_t streams[] = {hd_new_stream(0), hd_new_stream(0), hd_new_stream(0)};
    cudaGraph_t graph = hd_new_graph();
    cudaGraphNode_t node;
    OK(cudaGraphAddEventWaitNode(&node, graph, NULL, 0, before));
    cudaGraphNode_t kernel = hd_add_kernel(graph, node, "digit", value, 2);
    OK(cudaGraphAddEventRecordNode(&node, graph, &kernel, 1, after));

    sem_t gate;
    hd_close_gate(&gate, streams[0]);
    OK(hd_launch("digit", value, 1, streams[0]));
    OK(cudaEventRecord(before, streams[0]));
    OK(cudaGraphLaunch(hd_instantiate(graph), streams[1]));
    FAILS(cudaEventQuery(after), cudaErrorNotReady);
    OK(cudaStreamWaitEvent(streams[2], after, 0));
    OK(hd_launch("digit", value, 3, streams[2]));
    hd_open_gate(&gate);
    OK(cudaStreamSynchronize(streams[2]));
    ck_assert_int_eq(*value, 123);
}
END_TEST

START_TEST(spans_devices_and_notices_a_reset)
{
    hd_use_devices("2");
    int *value = hd_new_ints(1);
    cudaGraph_t graph = hd_new_graph();
    cudaGraphNode_t first = hd_add_kernel(graph, NULL, "digit", value, 1);
    OK(cudaSetDevice(1));
    hd_add_kernel(graph, first, "digit", value, 2);
    OK(cudaSetDevice(0));
    cudaGraphExec_t exec = hd_instantiate(graph);
    hd_run(exec);
    ck_assert_int_eq(*value, 12);

    OK(cudaSetDevice(1));
    OK(cudaDeviceReset());
    OK(cudaSetDevice(0));
    FAILS(cudaGraphLaunch(exec, NULL), cudaErrorContextIsDestroyed);
    OK(cudaDeviceSynchronize());
    ck_assert_int_eq(*value, 12);
}
END_TEST

START_TEST(long_chains_need_no_stack)
{
    int *value = hd_new_ints(1);
    cudaGraph_t graph = hd_new_graph();
    cudaGraphNode_t last = hd_add_kernel(graph, NULL, "digit", value, 1);
    cudaError_t error = cudaSuccess;
    for (int i = 0; i < 100000 && !error; i++) {
        cudaGraphNode_t previous = last;
        error = cudaGraphAddEmptyNode(&last, graph, &previous, 1);
    }
    OK(error);
    hd_add_kernel(graph, last, "digit", value, 2);
    hd_run(hd_instantiate(graph));
    ck_assert_int_eq(*value, 12);
}
END_TEST

START_TEST(prints_dot)
{
    cudaGraph_t graph = hd_new_graph();
    cudaGraphNode_t kernel = hd_add_kernel(graph, NULL, "digit", NULL, 1), child;
    OK(cudaGraphAddChildGraphNode(&child, graph, &kernel, 1, graph));
    char path[] = "graph-XXXXXX", text[4096] = "";
    int fd = mkstemp(path);
    cudaError_t error = cudaGraphDebugDotPrint(graph, path, cudaGraphDebugDotFlagsKernelNodeParams);
    ssize_t length = read(fd, text, sizeof text - 1);
    OK(unlink(path));
    OK(error);
    ck_assert_int_gt(length, 0);
    const char *expected[] = {"digraph", "KERNEL\\ndigit\\ngrid 1 x 1 x 1",
                              "graph_1_node_0 -> graph_1_node_1;",
                              "graph_1_node_1 -> graph_2_node_0"};
    for (size_t i = 0; i < HD_COUNT(expected); i++)
        ck_assert_msg(strstr(text, expected[i]), "no %s in:\n%s", expected[i], text);
    FAILS(cudaGraphDebugDotPrint(graph, "no/such/folder", 0), cudaErrorOperatingSystem);
}
END_TEST

static void count_call(void *count)
{
    __atomic_fetch_add((int *)count, 1, __ATOMIC_SEQ_CST);
}

START_TEST(user_objects_outlive_launches)
{
    int destroyed = 0;
    cudaUserObject_t object;
    FAILS(cudaUserObjectCreate(&object, &destroyed, count_call, 0, cudaUserObjectNoDestructorSync),
          cudaErrorInvalidValue);
    OK(cudaUserObjectCreate(&object, &destroyed, count_call, 2, cudaUserObjectNoDestructorSync));
    cudaGraph_t graph = hd_new_graph();
    FAILS(cudaGraphReleaseUserObject(graph, object, 1), cudaErrorInvalidValue);
    OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    FAILS(cudaUserObjectRelease(object, 2), cudaErrorInvalidValue);
    OK(cudaUserObjectRelease(object, 1));

    sem_t gate;
    cudaGraphExec_t exec = hd_instantiate(graph);
    hd_close_gate(&gate, NULL);
    OK(cudaGraphLaunch(exec, NULL));
    OK(cudaGraphExecDestroy(exec));
    OK(cudaGraphDestroy(graph));
    ck_assert_int_eq(destroyed, 0);
    hd_open_gate(&gate);
    while (!__atomic_load_n(&destroyed, __ATOMIC_SEQ_CST))
        sched_yield();
    FAILS(cudaUserObjectRetain(object, 1), cudaErrorInvalidValue);
}
END_TEST

static cudaGraph_t shared_graph;
static cudaGraphExec_t shared_exec;
static int *shared_value;

static void launch_and_clone(int number)
{
    (void)number;
    cudaStream_t stream = hd_new_stream(0);
    for (int i = 0; i < 50; i++) {
        cudaGraph_t clone;
        OK(cudaGraphClone(&clone, shared_graph));
        OK(cudaGraphExecUpdate(shared_exec, clone, &(cudaGraphExecUpdateResultInfo){0}));
        OK(cudaGraphLaunch(shared_exec, stream));
        OK(cudaGraphDestroy(clone));
    }
}

static void make_shared_graph(void)
{
    shared_value = hd_new_ints(1);
    shared_graph = hd_new_graph();
    cudaGraphNode_t roots[2], child;
    roots[0] = hd_add_kernel(shared_graph, NULL, "add", shared_value, 1);
    roots[1] = hd_add_kernel(shared_graph, NULL, "add", shared_value, 2);
    OK(cudaGraphAddChildGraphNode(&child, shared_graph, roots, 2, shared_graph));
    shared_exec = hd_instantiate(shared_graph);
}

START_TEST(threads_share_a_graph)
{
    make_shared_graph();
    hd_on_threads(4, launch_and_clone);
    OK(cudaDeviceSynchronize());
    ck_assert_int_eq(*shared_value, 4 * 50 * 6);
}
END_TEST

static cudaError_t try_instantiate(void)
{
    return cudaGraphInstantiate(&shared_exec, shared_graph, 0);
}

static cudaError_t try_update(void)
{
    return cudaGraphExecUpdate(shared_exec, shared_graph, &(cudaGraphExecUpdateResultInfo){0});
}

static cudaError_t try_nest(void)
{
    cudaGraphNode_t node;
    return cudaGraphAddChildGraphNode(&node, shared_graph, NULL, 0, shared_graph);
}

static cudaError_t try_launch(void)
{
    return cudaGraphLaunch(shared_exec, NULL);
}

START_TEST(exhausted_memory_changes_nothing)
{
    make_shared_graph();
    hd_exhaust_in_turn(try_nest);
    hd_expect_shape(shared_graph, 4, 2);
    hd_exhaust_in_turn(try_instantiate);
    hd_exhaust_in_turn(try_update);

    /* Nothing runs meanwhile, so the failures all fall in the launch itself. */
    sem_t gate;
    hd_close_gate(&gate, NULL);
    hd_exhaust_in_turn(try_launch);
    hd_open_gate(&gate);
    OK(cudaDeviceSynchronize());
    ck_assert_int_eq(*shared_value, 12);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("graph");
    TCase *cases = hd_test_case(suite, "build");
    tcase_add_test(cases, runs_in_dependency_order);
    tcase_add_test(cases, branches_overlap);
    tcase_add_test(cases, copies_and_fills_read_back_and_run);
    tcase_add_test(cases, kernel_nodes_keep_their_parameters);
    tcase_add_test(cases, edges_are_checked);
    tcase_add_test(cases, edge_data_is_not_lost_quietly);
    tcase_add_test(cases, clones_and_children_are_copies);
    tcase_add_test(cases, event_nodes_reach_outside);
    tcase_add_test(cases, spans_devices_and_notices_a_reset);
    tcase_add_test(cases, long_chains_need_no_stack);
    tcase_add_test(cases, prints_dot);
    tcase_add_test(cases, user_objects_outlive_launches);
    tcase_add_test(cases, threads_share_a_graph);
    tcase_add_test(cases, exhausted_memory_changes_nothing);
    return suite;
}
