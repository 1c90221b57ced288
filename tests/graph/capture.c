/* Stream capture, and the calls that are illegal during it. */
#include "tests/graph/support.h"

#include "tests/driver/mixer.h"

static cudaStream_t begin(unsigned int flags, enum cudaStreamCaptureMode mode)
{
    cudaStream_t stream = hd_new_stream(flags);
    OK(cudaStreamBeginCapture(stream, mode));
    return stream;
}

static cudaGraph_t end(cudaStream_t stream)
{
    cudaGraph_t graph;
    OK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static void follow(cudaStream_t later, cudaStream_t earlier)
{
    cudaEvent_t event = hd_new_event();
    OK(cudaEventRecord(event, earlier));
    OK(cudaStreamWaitEvent(later, event, 0));
    OK(cudaEventDestroy(event));
}

static enum cudaStreamCaptureStatus status_of(cudaStream_t stream)
{
    enum cudaStreamCaptureStatus status;
    OK(cudaStreamIsCapturing(stream, &status));
    return status;
}

/* Also checks that the stream is an ordinary one afterwards. */
static void expect_spoiled(cudaStream_t stream)
{
    cudaGraph_t graph = (cudaGraph_t)1;
    ck_assert_int_eq(status_of(stream), cudaStreamCaptureStatusInvalidated);
    FAILS(hd_launch("trap", NULL, 0, stream), cudaErrorStreamCaptureInvalidated);
    FAILS(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
    ck_assert_ptr_null(graph);
    OK(cudaStreamSynchronize(stream));
}

START_TEST(forks_and_joins_across_devices)
{
    hd_use_devices("2");
    int *values = hd_new_ints(2), results[2] = {0};
    OK(cudaSetDevice(1));
    cudaStream_t side = hd_new_stream(0);
    OK(cudaSetDevice(0));
    cudaStream_t origin = begin(0, cudaStreamCaptureModeGlobal);
    OK(cudaMemsetAsync(values, 0, sizeof results, origin));
    follow(side, origin);
    OK(hd_launch("digit", values, 1, origin));
    OK(cudaSetDevice(1));
    OK(hd_launch("digit", values + 1, 2, side));
    follow(origin, side);
    OK(cudaSetDevice(0));
    OK(cudaMemcpyAsync(results, values, sizeof results, cudaMemcpyDefault, origin));
    ck_assert_int_eq(status_of(side), cudaStreamCaptureStatusActive);
    cudaGraph_t graph = end(origin);
    ck_assert_int_eq(status_of(side), cudaStreamCaptureStatusNone);
    ck_assert_int_eq(values[0], 0);

    hd_expect_shape(graph, 4, 4);
    cudaGraphExec_t exec = hd_instantiate(graph);
    hd_run(exec);
    hd_run(exec);
    ck_assert_int_eq(results[0] * 10 + results[1], 12);
}
END_TEST

START_TEST(the_program_can_add_nodes)
{
    int *value = hd_new_ints(1);
    cudaStream_t stream = begin(0, cudaStreamCaptureModeGlobal);
    OK(hd_launch("digit", value, 1, stream));
    enum cudaStreamCaptureStatus status;
    cudaGraph_t graph;
    const cudaGraphNode_t *frontier;
    size_t count;
    OK(cudaStreamGetCaptureInfo(stream, &status, NULL, &graph, &frontier, NULL, &count));
    ck_assert_uint_eq(count, 1);
    cudaGraphNode_t node = hd_add_kernel(graph, frontier[0], "digit", value, 2);
    OK(cudaStreamUpdateCaptureDependencies(stream, &node, NULL, 1,
                                           cudaStreamSetCaptureDependencies));
    FAILS(cudaGraphDestroy(graph), cudaErrorIllegalState);
    OK(hd_launch("digit", value, 3, stream));
    OK(cudaStreamGetCaptureInfo(stream, &status, NULL, NULL, &frontier, NULL, &count));
    node = frontier[0];
    ck_assert_ptr_eq(end(stream), graph);
    FAILS(cudaStreamUpdateCaptureDependencies(stream, &node, NULL, 1, 0), cudaErrorIllegalState);

    OK(cudaStreamBeginCaptureToGraph(stream, graph, &node, NULL, 1, cudaStreamCaptureModeGlobal));
    OK(hd_launch("digit", value, 4, stream));
    OK(cudaStreamEndCapture(stream, NULL));
    hd_expect_shape(graph, 4, 3);
    hd_run(hd_instantiate(graph));
    ck_assert_int_eq(*value, 1234);
}
END_TEST

START_TEST(allocations_and_external_events_become_nodes)
{
    int *scratch, result = 0;
    cudaEvent_t event = hd_new_event();
    cudaStream_t stream = begin(0, cudaStreamCaptureModeGlobal);
    OK(cudaStreamWaitEvent(stream, event, cudaEventWaitExternal));
    OK(cudaMallocAsync((void **)&scratch, 4, stream));
    OK(cudaMemsetAsync(scratch, 1, 4, stream));
    OK(cudaMemcpyAsync(&result, scratch, 4, cudaMemcpyDeviceToHost, stream));
    OK(cudaFreeAsync(scratch, stream));
    OK(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
    cudaGraph_t graph = end(stream);

    const enum cudaGraphNodeType expected[] = {
        cudaGraphNodeTypeWaitEvent, cudaGraphNodeTypeMemAlloc, cudaGraphNodeTypeMemset,
        cudaGraphNodeTypeMemcpy,    cudaGraphNodeTypeMemFree,  cudaGraphNodeTypeEventRecord};
    cudaGraphNode_t nodes[HD_COUNT(expected)];
    OK(cudaGraphGetNodes(graph, nodes, &(size_t){HD_COUNT(nodes)}));
    for (size_t i = 0; i < HD_COUNT(nodes); i++) {
        enum cudaGraphNodeType type;
        OK(cudaGraphNodeGetType(nodes[i], &type));
        ck_assert_int_eq(type, expected[i]);
    }
    OK(cudaGraphLaunch(hd_instantiate(graph), stream));
    OK(cudaEventSynchronize(event));
    ck_assert_int_eq(result, 0x01010101);
}
END_TEST

START_TEST(beginning_and_ending_are_checked)
{
    cudaGraph_t graph;
    cudaStream_t side = hd_new_stream(0);
    FAILS(cudaStreamBeginCapture(NULL, cudaStreamCaptureModeGlobal),
          cudaErrorStreamCaptureUnsupported);
    FAILS(cudaStreamBeginCapture(side, 3), cudaErrorInvalidValue);
    FAILS(cudaStreamEndCapture(side, &graph), cudaErrorIllegalState);

    cudaStream_t origin = begin(0, cudaStreamCaptureModeGlobal);
    FAILS(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal), cudaErrorIllegalState);
    follow(side, origin);
    OK(hd_launch("trap", NULL, 0, side));
    FAILS(cudaStreamEndCapture(origin, &graph), cudaErrorStreamCaptureUnjoined);
    ck_assert_ptr_null(graph);
    OK(cudaStreamSynchronize(side));

    cudaStream_t departing = hd_new_stream(0);
    origin = begin(0, cudaStreamCaptureModeGlobal);
    follow(departing, origin);
    OK(hd_launch("trap", NULL, 0, departing));
    OK(cudaStreamDestroy(departing));
    FAILS(cudaStreamEndCapture(origin, &graph), cudaErrorStreamCaptureUnjoined);

    origin = begin(0, cudaStreamCaptureModeGlobal);
    follow(side, origin);
    FAILS(cudaStreamEndCapture(side, &graph), cudaErrorStreamCaptureUnmatched);
    expect_spoiled(origin);

    OK(cudaStreamDestroy(begin(0, cudaStreamCaptureModeGlobal)));
    OK(cudaDeviceSynchronize());
}
END_TEST

static void ignore(cudaStream_t stream, cudaError_t status, void *data)
{
    (void)stream, (void)status, (void)data;
}

START_TEST(illegal_calls_spoil_the_capture)
{
    int *value = hd_new_ints(1), copy;
    void *memory;
    cudaEvent_t outside = hd_new_event(), inside = hd_new_event();
    cudaGraphExec_t exec = hd_instantiate(hd_new_graph());
    OK(cudaEventRecord(outside, NULL));
    CUcontext other;
    OK(cuCtxCreate(&other, NULL, 0, 0));
    OK(cuCtxPopCurrent(NULL));

#define SPOILS(call, error)                                          \
    do {                                                             \
        cudaStream_t stream = begin(0, cudaStreamCaptureModeGlobal); \
        OK(cudaEventRecord(inside, stream));                         \
        FAILS(call, error);                                          \
        expect_spoiled(stream);                                      \
    } while (0)
    SPOILS(cudaStreamSynchronize(stream), cudaErrorStreamCaptureUnsupported);
    SPOILS(cudaStreamQuery(stream), cudaErrorStreamCaptureUnsupported);
    SPOILS(cudaDeviceSynchronize(), cudaErrorStreamCaptureUnsupported);
    SPOILS(cudaMalloc(&memory, 8), cudaErrorStreamCaptureUnsupported);
    SPOILS(cudaFree(value), cudaErrorStreamCaptureUnsupported);
    SPOILS(cudaStreamAddCallback(stream, ignore, NULL, 0), cudaErrorStreamCaptureUnsupported);
    SPOILS(cudaGraphLaunch(exec, stream), cudaErrorStreamCaptureUnsupported);
    SPOILS(cudaMemcpy(&copy, value, 4, cudaMemcpyDefault), cudaErrorStreamCaptureImplicit);
    SPOILS(hd_launch("add", value, 1, NULL), cudaErrorStreamCaptureImplicit);
    SPOILS(cudaEventQuery(inside), cudaErrorCapturedEvent);
    SPOILS(cudaEventSynchronize(inside), cudaErrorCapturedEvent);
    SPOILS(cudaEventElapsedTime(&(float){0}, outside, inside), cudaErrorCapturedEvent);
    SPOILS(cuCtxWaitEvent(other, inside), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    SPOILS((cudaStreamQuery(stream), cudaMemsetAsync(value, 0, 0, stream)),
           cudaErrorStreamCaptureInvalidated);
    SPOILS(cudaStreamWaitEvent(stream, outside, 0), cudaErrorStreamCaptureIsolation);
    SPOILS(
        cudaStreamWaitEvent(begin(cudaStreamNonBlocking, cudaStreamCaptureModeRelaxed), inside, 0),
        cudaErrorStreamCaptureMerge);
    ck_assert_int_eq(*value, 0);
}
END_TEST

START_TEST(other_streams_go_on)
{
    int *value = hd_new_ints(1);
    cudaStream_t stream = begin(cudaStreamNonBlocking, cudaStreamCaptureModeRelaxed);
    OK(hd_launch("digit", value, 2, stream));
    OK(hd_launch("digit", value, 1, NULL));
    OK(cudaStreamSynchronize(NULL));
    hd_new_ints(1);
    hd_run(hd_instantiate(end(stream)));
    ck_assert_int_eq(*value, 12);
}
END_TEST

static cudaStream_t capturing;
static cudaError_t seen[3];

static void interfere(int number)
{
    (void)number;
    void *memory;
    cudaGraph_t graph;
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    seen[0] = cudaStreamEndCapture(capturing, &graph);
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    seen[1] = cudaMalloc(&memory, 8);
    OK(cudaThreadExchangeStreamCaptureMode(&mode));
    seen[2] = cudaMalloc(&memory, 8);
}

START_TEST(modes_say_which_threads_are_restricted)
{
    capturing = begin(0, cudaStreamCaptureModeThreadLocal);
    hd_on_threads(1, interfere);
    FAILS(seen[0], cudaErrorStreamCaptureWrongThread);
    OK(seen[2]);
    end(capturing);

    capturing = begin(0, cudaStreamCaptureModeGlobal);
    hd_on_threads(1, interfere);
    OK(seen[1]);
    FAILS(seen[2], cudaErrorStreamCaptureUnsupported);
    expect_spoiled(capturing);
}
END_TEST

/* Things that no capture uses, and the call that is to be made on one of them. */
static struct {
    int call;
    cudaError_t result;
    cudaStream_t stream;
    cudaEvent_t event;
    cudaArray_t array;
    cudaTextureObject_t texture;
    cudaSurfaceObject_t surface;
} bystander;

enum { UNSAFE_CALLS = 6, BYSTANDER_CALLS = 10 };

static const struct cudaChannelFormatDesc one_int = {32, 0, 0, 0, cudaChannelFormatKindSigned};

static cudaError_t call_on_bystander(void)
{
    switch (bystander.call) {
    case 0: return cudaEventQuery(bystander.event);
    case 1: return cudaEventSynchronize(bystander.event);
    case 2: return cudaStreamQuery(bystander.stream);
    case 3: return cudaStreamSynchronize(bystander.stream);
    case 4: return cudaMallocArray(&(cudaArray_t){0}, &one_int, 4, 0, 0);
    case 5: return cudaFreeArray(bystander.array);
    case UNSAFE_CALLS: return cudaDestroyTextureObject(bystander.texture);
    case 7: return cudaDestroySurfaceObject(bystander.surface);
    case 8: return cudaEventRecord(bystander.event, bystander.stream);
    default: return cudaStreamDestroy(bystander.stream);
    }
}

static void make_call(int number)
{
    (void)number;
    bystander.result = call_on_bystander();
}

START_TEST(modes_say_which_calls_on_other_things_are_allowed)
{
    for (int round = 0; round < 6 * BYSTANDER_CALLS; round++) {
        enum cudaStreamCaptureMode mode = (enum cudaStreamCaptureMode)(round % 3);
        bool elsewhere = round / 3 % 2;
        bystander.call = round / 6;
        bystander.stream = hd_new_stream(cudaStreamNonBlocking);
        bystander.event = hd_new_event();
        OK(cudaMallocArray(&bystander.array, &one_int, 4, 0, cudaArraySurfaceLoadStore));
        struct cudaResourceDesc resource = {.res.array.array = bystander.array};
        OK(cudaCreateTextureObject(&bystander.texture, &resource, &(struct cudaTextureDesc){0},
                                   NULL));
        OK(cudaCreateSurfaceObject(&bystander.surface, &resource));

        cudaStream_t stream = begin(0, mode);
        if (elsewhere)
            hd_on_threads(1, make_call);
        else
            make_call(0);
        bool restricted =
            elsewhere ? mode == cudaStreamCaptureModeGlobal : mode != cudaStreamCaptureModeRelaxed;
        if (restricted && bystander.call < UNSAFE_CALLS) {
            FAILS(bystander.result, cudaErrorStreamCaptureUnsupported);
            expect_spoiled(stream);
        } else {
            OK(bystander.result);
            end(stream);
        }
    }
}
END_TEST

static int *totals;

static void capture_own(int number)
{
    for (int round = 0; round < 30; round++) {
        OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal));
        OK(hd_launch("add", totals + number, number, cudaStreamPerThread));
        OK(cudaGraphLaunch(hd_instantiate(end(cudaStreamPerThread)), cudaStreamPerThread));
    }
    OK(cudaStreamSynchronize(cudaStreamPerThread));
    ck_assert_int_eq(totals[number], 30 * number);
}

START_TEST(threads_capture_at_once)
{
    totals = hd_new_ints(5);
    hd_on_threads(5, capture_own);
}
END_TEST

/* Programs that walk a captured graph's kernels know a library's by this error. */
START_TEST(a_librarys_kernel_has_no_function)
{
    CUdeviceptr words = (uintptr_t)hd_new_ints(1);
    cudaStream_t stream = begin(0, cudaStreamCaptureModeGlobal);
    ck_assert_int_eq(mix_words(stream, words, words, 1, 1), CUDA_SUCCESS);
    cudaGraphNode_t node;
    OK(cudaGraphGetNodes(end(stream), &node, &(size_t){1}));
    ck_assert_int_eq(cudaGraphKernelNodeGetParams(node, &(struct cudaKernelNodeParams){0}),
                     cudaErrorInvalidDeviceFunction);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("graph");
    TCase *cases = hd_test_case(suite, "capture");
    tcase_add_test(cases, forks_and_joins_across_devices);
    tcase_add_test(cases, the_program_can_add_nodes);
    tcase_add_test(cases, allocations_and_external_events_become_nodes);
    tcase_add_test(cases, beginning_and_ending_are_checked);
    tcase_add_test(cases, illegal_calls_spoil_the_capture);
    tcase_add_test(cases, other_streams_go_on);
    tcase_add_test(cases, modes_say_which_threads_are_restricted);
    tcase_add_test(cases, modes_say_which_calls_on_other_things_are_allowed);
    tcase_add_test(cases, threads_capture_at_once);
    tcase_add_test(cases, a_librarys_kernel_has_no_function);
    return suite;
}
