/* Updating executable graphs, and the memory that graphs own. */
#include "tests/graph/support.h"

#include <unistd.h>

static cudaGraph_t chain(int *value, const char *digits, cudaGraphNode_t *last)
{
    cudaGraph_t graph = hd_new_graph();
    for (*last = NULL; *digits; digits++)
        *last = hd_add_kernel(graph, *last, "digit", value, *digits - '0');
    return graph;
}

static cudaError_t set_digit(cudaGraphExec_t exec, cudaGraphNode_t node, int *value, int digit)
{
    struct cudaKernelNodeParams params = {hd_kernel("digit"),         {1, 1, 1}, {1, 1, 1}, 0,
                                          (void *[]){&value, &digit}, NULL};
    return cudaGraphExecKernelNodeSetParams(exec, node, &params);
}

START_TEST(changes_reach_only_later_launches)
{
    int *value = hd_new_ints(1);
    cudaGraphNode_t last, other;
    cudaGraphExecUpdateResultInfo info;
    cudaGraphExec_t exec = hd_instantiate(chain(value, "12", &last));
    sem_t gate;
    hd_close_gate(&gate, NULL);
    OK(cudaGraphLaunch(exec, NULL));
    OK(set_digit(exec, last, value, 3));
    OK(cudaGraphLaunch(exec, NULL));

    unsigned int enabled;
    OK(cudaGraphNodeSetEnabled(exec, last, 0));
    OK(cudaGraphExecUpdate(exec, chain(value, "45", &other), &info));
    OK(cudaGraphNodeGetEnabled(exec, last, &enabled));
    ck_assert_uint_eq(enabled, 0);
    OK(cudaGraphLaunch(exec, NULL));
    FAILS(set_digit(exec, other, value, 9), cudaErrorInvalidValue);
    OK(cudaGraphNodeSetEnabled(exec, last, 1));
    OK(cudaGraphLaunch(exec, NULL));
    hd_open_gate(&gate);
    OK(cudaDeviceSynchronize());
    ck_assert_int_eq(*value, 1213445);
}
END_TEST

static void expect_refusal(cudaGraphExec_t exec, cudaGraph_t graph,
                           enum cudaGraphExecUpdateResult result, cudaGraphNode_t node)
{
    cudaGraphExecUpdateResultInfo info;
    FAILS(cudaGraphExecUpdate(exec, graph, &info), cudaErrorGraphExecUpdateFailure);
    ck_assert_int_eq(info.result, result);
    ck_assert_ptr_eq(info.errorNode, node);
}

START_TEST(refused_updates_say_why)
{
    hd_use_devices("2");
    int *value = hd_new_ints(1);
    cudaGraphNode_t last, added;
    cudaGraphExec_t exec = hd_instantiate(chain(value, "12", &last));
    expect_refusal(exec, chain(value, "345", &last), cudaGraphExecUpdateErrorTopologyChanged, NULL);

    cudaGraph_t graph = chain(value, "3", &last);
    added = hd_add_kernel(graph, NULL, "digit", value, 4);
    expect_refusal(exec, graph, cudaGraphExecUpdateErrorTopologyChanged, added);

    graph = chain(value, "3", &last);
    OK(cudaGraphAddEmptyNode(&added, graph, &last, 1));
    expect_refusal(exec, graph, cudaGraphExecUpdateErrorNodeTypeChanged, added);

    graph = chain(value, "34", &last);
    OK(cudaGraphKernelNodeSetAttribute(last, cudaKernelNodeAttributeCooperative,
                                       &(cudaKernelNodeAttrValue){.cooperative = 1}));
    expect_refusal(exec, graph, cudaGraphExecUpdateErrorAttributesChanged, last);

    graph = chain(value, "3", &last);
    OK(cudaSetDevice(1));
    added = hd_add_kernel(graph, last, "digit", value, 4);
    expect_refusal(exec, graph, cudaGraphExecUpdateErrorUnsupportedFunctionChange, added);
    hd_run(exec);
    ck_assert_int_eq(*value, 12);
}
END_TEST

START_TEST(children_and_copies_update)
{
    int *value = hd_new_ints(1), results[2] = {0}, *device;
    OK(cudaMalloc((void **)&device, sizeof *device));
    cudaGraph_t graph = hd_new_graph();
    cudaGraphNode_t last, child, copy;
    OK(cudaGraphAddChildGraphNode(&child, graph, NULL, 0, chain(value, "12", &last)));
    OK(cudaGraphAddMemcpyNode1D(&copy, graph, &child, 1, results, value, 4, cudaMemcpyDefault));
    cudaGraphExec_t exec = hd_instantiate(graph);
    hd_run(exec);

    FAILS(cudaGraphExecChildGraphNodeSetParams(exec, child, chain(value, "5", &last)),
          cudaErrorInvalidValue);
    OK(cudaGraphExecChildGraphNodeSetParams(exec, child, chain(value, "34", &last)));
    FAILS(cudaGraphExecMemcpyNodeSetParams1D(exec, copy, device, value, 4, cudaMemcpyDefault),
          cudaErrorInvalidValue);
    OK(cudaGraphExecMemcpyNodeSetParams1D(exec, copy, results + 1, value, 4, cudaMemcpyDefault));
    FAILS(cudaGraphNodeSetEnabled(exec, child, 0), cudaErrorInvalidValue);
    hd_run(exec);
    ck_assert_int_eq(results[0], 12);
    ck_assert_int_eq(results[1], 1234);
}
END_TEST

/* Allocates and clears one int, then adds 5 to it. */
static int *add_allocation(cudaGraph_t graph, size_t bytes, cudaGraphNode_t *last)
{
    struct cudaMemAllocNodeParams params = {
        .poolProps = {.allocType = cudaMemAllocationTypePinned,
                      .location = {cudaMemLocationTypeDevice, 0}},
        .bytesize = bytes};
    cudaGraphNode_t allocation, fill;
    OK(cudaGraphAddMemAllocNode(&allocation, graph, NULL, 0, &params));
    OK(cudaGraphAddMemsetNode(&fill, graph, &allocation, 1,
                              &(struct cudaMemsetParams){params.dptr, 0, 0, 4, 1, 1}));
    *last = hd_add_kernel(graph, fill, "add", params.dptr, 5);
    return params.dptr;
}

static unsigned long long statistic(enum cudaGraphMemAttributeType attribute)
{
    unsigned long long bytes;
    OK(cudaDeviceGetGraphMemAttribute(0, attribute, &bytes));
    return bytes;
}

START_TEST(memory_freed_in_its_graph)
{
    cudaGraph_t graph = hd_new_graph(), clone;
    cudaGraphNode_t last, copy, freeing;
    int *scratch = add_allocation(graph, 1 << 20, &last), result = 0;
    OK(cudaGraphAddMemcpyNode1D(&copy, graph, &last, 1, &result, scratch, 4, cudaMemcpyDefault));
    FAILS(cudaGraphAddMemFreeNode(&freeing, graph, NULL, 0, scratch), cudaErrorInvalidValue);
    FAILS(cudaGraphAddMemFreeNode(&freeing, graph, &copy, 1, hd_new_ints(1)),
          cudaErrorInvalidValue);
    OK(cudaGraphAddMemFreeNode(&freeing, graph, &copy, 1, scratch));
    FAILS(cudaGraphAddMemFreeNode(&last, graph, &copy, 1, scratch), cudaErrorInvalidValue);
    FAILS(cudaGraphAddMemFreeNode(&last, hd_new_graph(), NULL, 0, scratch), cudaErrorInvalidValue);
    FAILS(cudaGraphClone(&clone, graph), cudaErrorNotSupported);
    FAILS(cudaGraphDestroyNode(copy), cudaErrorInvalidValue);

    cudaGraphExec_t exec = hd_instantiate(graph), second;
    FAILS(cudaGraphInstantiate(&second, graph, 0), cudaErrorNotSupported);
    for (int i = 0; i < 20; i++)
        OK(cudaGraphLaunch(exec, NULL));
    OK(cudaDeviceSynchronize());
    ck_assert_int_eq(result, 5);
    FAILS(cudaFree(scratch), cudaErrorInvalidValue);
    ck_assert_uint_eq(statistic(cudaGraphMemAttrUsedMemCurrent), 0);
    ck_assert_uint_eq(statistic(cudaGraphMemAttrUsedMemHigh), 1 << 20);
    ck_assert_uint_eq(statistic(cudaGraphMemAttrReservedMemCurrent), 1 << 20);
    OK(cudaDeviceGraphMemTrim(0));
    ck_assert_uint_eq(statistic(cudaGraphMemAttrReservedMemCurrent), 0);
}
END_TEST

START_TEST(memory_freed_elsewhere)
{
    cudaGraph_t graph = hd_new_graph(), freeing = hd_new_graph();
    cudaGraphNode_t last, other;
    int *kept = add_allocation(graph, 4096, &last), result = 0;
    OK(cudaGraphAddMemFreeNode(&other, freeing, NULL, 0, kept));
    FAILS(cudaGraphAddMemFreeNode(&other, graph, &last, 1, kept), cudaErrorInvalidValue);
    cudaGraphExec_t allocate = hd_instantiate(graph), release = hd_instantiate(freeing);
    FAILS(cudaGraphLaunch(release, NULL), cudaErrorInvalidValue);

    sem_t gate;
    hd_close_gate(&gate, NULL);
    OK(cudaGraphLaunch(allocate, NULL));
    FAILS(cudaGraphLaunch(allocate, NULL), cudaErrorInvalidValue);
    OK(cudaGraphLaunch(release, NULL));
    OK(cudaGraphLaunch(allocate, NULL));
    OK(cudaFreeAsync(kept, NULL));
    OK(cudaGraphLaunch(allocate, NULL));
    hd_open_gate(&gate);

    OK(cudaGraphExecDestroy(allocate));
    OK(cudaGraphExecDestroy(release));
    OK(cudaGraphDestroy(graph));
    OK(cudaGraphDestroy(freeing));
    OK(cudaMemcpy(&result, kept, sizeof result, cudaMemcpyDeviceToHost));
    ck_assert_int_eq(result, 5);
    OK(cudaFree(kept));
    ck_assert_uint_eq(statistic(cudaGraphMemAttrReservedMemCurrent), 0);
}
END_TEST

/* Its one word of scratch memory gets 5, which is then copied out. */
static cudaGraph_t scratch_graph(int *result)
{
    cudaGraph_t graph = hd_new_graph();
    cudaGraphNode_t last, copy;
    int *scratch = add_allocation(graph, 4096, &last);
    OK(cudaGraphAddMemcpyNode1D(&copy, graph, &last, 1, result, scratch, 4, cudaMemcpyDefault));
    OK(cudaGraphAddMemFreeNode(&last, graph, &copy, 1, scratch));
    return graph;
}

static cudaGraph_t conditional_graph(int *result)
{
    cudaGraph_t graph = hd_new_graph();
    struct cudaGraphNodeParams node = {.type = cudaGraphNodeTypeConditional,
                                       .conditional = {.type = cudaGraphCondTypeIf, .size = 1}};
    OK(cudaGraphConditionalHandleCreate(&node.conditional.handle, graph, 1,
                                        cudaGraphCondAssignDefault));
    OK(cudaGraphAddNode(&(cudaGraphNode_t){0}, graph, NULL, NULL, 0, &node));
    hd_add_kernel(node.conditional.phGraph_out[0], NULL, "add", result, 5);
    return graph;
}

static cudaGraph_t (*const graphs_with_state[])(int *result) = {scratch_graph, conditional_graph};

START_TEST(updates_never_make_two_graphs_share_their_state)
{
    for (size_t i = 0; i < HD_COUNT(graphs_with_state); i++) {
        int *results = hd_new_ints(2);
        cudaGraph_t own = graphs_with_state[i](results), other = graphs_with_state[i](results + 1);
        cudaGraphExec_t exec = hd_instantiate(own), rival = hd_instantiate(other);
        cudaGraphExecUpdateResultInfo info;
        OK(cudaGraphExecUpdate(exec, own, &info));
        expect_refusal(exec, other, cudaGraphExecUpdateErrorNotSupported, NULL);
        OK(cudaGraphExecDestroy(rival));
        OK(cudaGraphExecUpdate(exec, other, &info));
        FAILS(cudaGraphInstantiate(&rival, other, 0), cudaErrorNotSupported);
        hd_run(exec);
        ck_assert_int_eq(results[0], 0);
        ck_assert_int_eq(results[1], 5);
        hd_run(hd_instantiate(own));
        ck_assert_int_eq(results[0], 5);
    }
}
END_TEST

START_TEST(a_child_with_memory_cannot_be_put_into_an_executable_graph)
{
    int *result = hd_new_ints(1);
    cudaGraph_t graph = hd_new_graph();
    cudaGraphNode_t child;
    struct cudaGraphNodeParams node = {
        .type = cudaGraphNodeTypeGraph,
        .graph = {scratch_graph(result), cudaGraphChildGraphOwnershipMove}};
    OK(cudaGraphAddNode(&child, graph, NULL, NULL, 0, &node));
    cudaGraphExec_t exec = hd_instantiate(graph);
    expect_refusal(hd_instantiate(scratch_graph(result)), node.graph.graph,
                   cudaGraphExecUpdateErrorNotSupported, NULL);
    node.graph.graph = scratch_graph(result);
    FAILS(cudaGraphExecNodeSetParams(exec, child, &node), cudaErrorNotSupported);
}
END_TEST

START_TEST(a_graphs_next_user_follows_the_launches_of_its_last)
{
    for (size_t round = 0; round < 2 * HD_COUNT(graphs_with_state); round++) {
        cudaGraph_t (*make)(int *) = graphs_with_state[round / 2];
        int *result = hd_new_ints(1);
        cudaStream_t held = hd_new_stream(0), idle = hd_new_stream(0);
        cudaGraph_t graph = make(result);
        cudaGraphExec_t first = hd_instantiate(graph), next;
        cudaGraphExecUpdateResultInfo info;
        sem_t gate;
        hd_close_gate(&gate, held);
        OK(cudaGraphLaunch(first, held));
        if (round % 2) {
            OK(cudaGraphExecDestroy(first));
            OK(cudaGraphExecDestroy(hd_instantiate(graph)));
            next = hd_instantiate(graph);
        } else {
            OK(cudaGraphExecUpdate(first, make(result), &info));
            next = hd_instantiate(make(result));
            OK(cudaGraphExecUpdate(next, graph, &info));
        }
        OK(cudaGraphLaunch(next, idle));
        usleep(20000);
        FAILS(cudaStreamQuery(idle), cudaErrorNotReady);
        ck_assert_int_eq(*result, 0);
        hd_open_gate(&gate);
        OK(cudaDeviceSynchronize());
        ck_assert_int_eq(*result, make == scratch_graph ? 5 : 10);
    }
}
END_TEST

START_TEST(memory_is_bounded)
{
    hd_use_devices("sm_80:memory=64M");
    cudaGraph_t graphs[] = {hd_new_graph(), hd_new_graph()};
    cudaGraphNode_t last;
    int *first = add_allocation(graphs[0], 40 << 20, &last);
    add_allocation(graphs[1], 40 << 20, &last);
    cudaGraphExec_t repeated, other = hd_instantiate(graphs[1]);
    OK(cudaGraphInstantiate(&repeated, graphs[0], cudaGraphInstantiateFlagAutoFreeOnLaunch));
    hd_run(repeated);
    hd_run(repeated);
    FAILS(cudaGraphLaunch(other, NULL), cudaErrorMemoryAllocation);
    OK(cudaFree(first));
    hd_run(other);
}
END_TEST

START_TEST(a_captured_loop_reuses_its_memory)
{
    hd_use_devices("sm_80:memory=64M");
    int *results = hd_new_ints(10), *scratch[2];
    cudaStream_t stream = hd_new_stream(0);
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 2; i++) {
            OK(cudaMallocAsync((void **)&scratch[i], 20 << 20, stream));
            OK(cudaMemsetAsync(scratch[i], round + i, 4, stream));
        }
        OK(cudaMemcpyAsync(results + round, scratch[0], 1, cudaMemcpyDefault, stream));
        for (int i = 0; i < 2; i++)
            OK(cudaFreeAsync(scratch[i], stream));
    }
    OK(cudaStreamEndCapture(stream, &graph));
    cudaGraphExec_t exec = hd_instantiate(graph);
    hd_run(exec);
    hd_run(exec);
    for (int round = 0; round < 10; round++)
        ck_assert_int_eq(results[round], round);
    ck_assert_uint_eq(statistic(cudaGraphMemAttrUsedMemHigh), 40 << 20);
    ck_assert_uint_eq(statistic(cudaGraphMemAttrUsedMemCurrent), 0);
}
END_TEST

enum { MODEL_NODES = 64 };

/* A graph, and which of its nodes follow which. Edges lead from older nodes to newer ones. */
typedef struct model {
    cudaGraph_t graph;
    cudaGraphNode_t nodes[MODEL_NODES];
    uint64_t ancestors[MODEL_NODES]; /* a bit for each */
    void *addresses[MODEL_NODES];    /* of an allocation, until another takes it over */
    int freed_by[MODEL_NODES];       /* 0 while it is not freed */
    int count;
} model;

static void add_late_edge(model *m, int from, int to)
{
    if (from >= to || m->ancestors[to] >> from & 1)
        return;
    OK(cudaGraphAddDependencies(m->graph, &m->nodes[from], &m->nodes[to], NULL, 1));
    for (int i = to; i < m->count; i++)
        if (i == to || m->ancestors[i] >> to & 1)
            m->ancestors[i] |= m->ancestors[from] | UINT64_C(1) << from;
}

static void add_random_node(model *m, unsigned *seed)
{
    const int added = m->count, target = rand_r(seed) % (added + 1);
    cudaGraphNode_t after[MODEL_NODES], *node = &m->nodes[added];
    size_t count = 0;
    uint64_t ancestors = 0;
    for (int i = 0; i < added; i++) {
        if (rand_r(seed) % (added + 1) < 2) {
            after[count++] = m->nodes[i];
            ancestors |= m->ancestors[i] | UINT64_C(1) << i;
        }
    }
    if (m->addresses[target] && !m->freed_by[target]) {
        const bool may_free = ancestors >> target & 1;
        FAILS(cudaGraphAddMemFreeNode(node, m->graph, after, count, m->addresses[target]),
              may_free ? cudaSuccess : cudaErrorInvalidValue);
        if (!may_free)
            return;
        m->freed_by[target] = added;
    } else if (rand_r(seed) % 2) {
        struct cudaMemAllocNodeParams params = {
            .poolProps = {.allocType = cudaMemAllocationTypePinned,
                          .location = {.type = cudaMemLocationTypeDevice}},
            .bytesize = 64};
        OK(cudaGraphAddMemAllocNode(node, m->graph, after, count, &params));
        for (int i = 0; i < added; i++) {
            if (m->addresses[i] == params.dptr) {
                ck_assert(m->freed_by[i] && ancestors >> m->freed_by[i] & 1);
                m->addresses[i] = NULL;
            }
        }
        m->addresses[added] = params.dptr;
    } else {
        OK(cudaGraphAddEmptyNode(node, m->graph, after, count));
    }
    m->ancestors[m->count++] = ancestors;
}

START_TEST(memory_is_freed_and_reused_only_in_order)
{
    for (unsigned round = 0; round < 50; round++) {
        unsigned seed = round;
        model m = {.graph = hd_new_graph()};
        while (m.count < MODEL_NODES) {
            add_random_node(&m, &seed);
            const int from = rand_r(&seed) % m.count;
            add_late_edge(&m, from, rand_r(&seed) % m.count);
        }
        OK(cudaGraphDestroy(m.graph));
    }
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("graph");
    TCase *cases = hd_test_case(suite, "update");
    tcase_add_test(cases, changes_reach_only_later_launches);
    tcase_add_test(cases, refused_updates_say_why);
    tcase_add_test(cases, children_and_copies_update);
    tcase_add_test(cases, memory_freed_in_its_graph);
    tcase_add_test(cases, memory_freed_elsewhere);
    tcase_add_test(cases, updates_never_make_two_graphs_share_their_state);
    tcase_add_test(cases, a_child_with_memory_cannot_be_put_into_an_executable_graph);
    tcase_add_test(cases, a_graphs_next_user_follows_the_launches_of_its_last);
    tcase_add_test(cases, memory_is_bounded);
    tcase_add_test(cases, a_captured_loop_reuses_its_memory);
    tcase_add_test(cases, memory_is_freed_and_reused_only_in_order);
    return suite;
}
