/* Resets, and how faults are reported. */
#include "tests/graph/support.h"

#include "core/base/lock.h"
#include "core/queue/synchronize.h"

#include <unistd.h>

static void do_nothing(cudaStream_t stream, cudaError_t status, void *data)
{
    (void)stream, (void)status, (void)data;
}

/* Returns once the fault has happened, and makes no call that could report it. */
static void fault_unseen(void)
{
    hd_context *context;
    sem_t gate;
    hd_close_gate(&gate, NULL);
    OK(hd_launch("trap", NULL, 0, NULL));
    OK(cudaGetLastError());
    hd_open_gate(&gate);
    hd_lock();
    OK(hd_context_current(&context));
    hd_context_wait(context);
    hd_unlock();
}

static void take_fault(int number)
{
    (void)number;
    OK(cudaSetDevice(0));
    FAILS(cudaGetLastError(), cudaErrorLaunchFailure);
}

START_TEST(a_fault_becomes_the_last_error_once)
{
    hd_use_devices("2");
    OK(setenv("HEDDLE_LOG", "off", 1));
    for (int round = 0; round < 2; round++) {
        fault_unseen();
        FAILS(cudaPeekAtLastError(), cudaErrorLaunchFailure);
        FAILS(cudaPeekAtLastError(), cudaErrorLaunchFailure);
        FAILS(cudaGetLastError(), cudaErrorLaunchFailure);
        OK(cudaGetLastError());
        hd_on_threads(1, take_fault);
        FAILS(cudaFree(NULL), cudaErrorLaunchFailure);
        FAILS(cudaFreeHost(NULL), cudaErrorLaunchFailure);
        FAILS(cudaMalloc(&(void *){0}, 0), cudaErrorLaunchFailure);
        OK(cudaDeviceReset());
        OK(cudaGetLastError());

        unsigned int flags;
        int active;
        OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
        ck_assert_int_eq(active, 0);
        OK(round ? cudaFree(NULL) : cudaSetDevice(0));
        OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
        ck_assert_int_eq(active, 1);
    }
}
END_TEST

START_TEST(a_reset_reports_a_fault_that_no_call_has)
{
    hd_use_devices("2");
    OK(setenv("HEDDLE_LOG", "off", 1));
    fault_unseen();
    FAILS(cudaDeviceReset(), cudaErrorLaunchFailure);
    OK(cudaDeviceSynchronize());
    FAILS(cudaGetLastError(), cudaErrorLaunchFailure);

    CUcontext own;
    OK(cuCtxCreate(&own, NULL, 0, 0));
    fault_unseen();
    FAILS(cuCtxDestroy(own), CUDA_ERROR_LAUNCH_FAILED);
    FAILS(cuCtxDestroy(own), CUDA_ERROR_INVALID_CONTEXT);

    sem_t gate;
    hd_close_gate(&gate, NULL);
    OK(hd_launch("trap", NULL, 0, NULL));
    OK(cudaStreamAddCallback(NULL, do_nothing, NULL, 0));
    hd_open_gate(&gate);
    OK(cudaDeviceReset());
}
END_TEST

/* Two ways for the current device to queue work after all that device 0 has queued. */

static cudaError_t wait_for(cudaEvent_t event, int *to, const int *from)
{
    (void)to, (void)from;
    return cudaStreamWaitEvent(NULL, event, 0);
}

static cudaError_t copy_after(cudaEvent_t event, int *to, const int *from)
{
    (void)event;
    return cudaMemcpy(to, from, sizeof *to, cudaMemcpyDefault);
}

START_TEST(work_that_follows_a_fault_fails_on_any_device)
{
    hd_use_devices("3");
    OK(setenv("HEDDLE_LOG", "off", 1));
    for (int copies = 0; copies < 2; copies++) {
        cudaError_t (*follow)(cudaEvent_t, int *, const int *) = copies ? copy_after : wait_for;
        int *from, *to, *bystanders;
        sem_t gate;
        OK(cudaSetDevice(0));
        OK(cudaMalloc((void **)&from, sizeof *from));
        cudaEvent_t after = hd_new_event();
        hd_close_gate(&gate, NULL);
        OK(hd_launch("trap", NULL, 0, NULL));
        OK(cudaEventRecord(after, NULL));

        OK(cudaSetDevice(1));
        OK(cudaMalloc((void **)&to, sizeof *to));
        int *used = hd_new_ints(1);
        OK(follow(after, to, from));
        OK(hd_launch("add", used, 1, NULL));
        hd_open_gate(&gate);
        FAILS(cudaDeviceSynchronize(), cudaErrorLaunchFailure);
        ck_assert_int_eq(*used, 0);

        /* A device that comes after the fault is refused, and goes on. */
        OK(cudaSetDevice(2));
        OK(cudaMalloc((void **)&bystanders, sizeof *bystanders));
        FAILS(follow(after, bystanders, from), cudaErrorLaunchFailure);
        OK(cudaDeviceSynchronize());
        for (int device = 0; device < 2; device++) {
            OK(cudaSetDevice(device));
            OK(cudaDeviceReset());
        }
    }
}
END_TEST

START_TEST(a_graph_fails_with_its_node_on_another_device)
{
    hd_use_devices("3");
    OK(setenv("HEDDLE_LOG", "off", 1));
    cudaGraph_t graph = hd_new_graph();
    hd_add_kernel(graph, NULL, "trap", NULL, 0);
    cudaGraphExec_t exec = hd_instantiate(graph);
    OK(cudaSetDevice(1));
    OK(cudaGraphLaunch(exec, NULL));
    FAILS(cudaStreamSynchronize(NULL), cudaErrorLaunchFailure);
    OK(cudaSetDevice(2));
    FAILS(cudaGraphLaunch(exec, NULL), cudaErrorLaunchFailure);
    OK(cudaDeviceSynchronize());
}
END_TEST

static int flag, results[2];

static void sleep_long(void *unused)
{
    (void)unused;
    usleep(5500000);
}

/* Device 0 is slow. Device 1 waits for a word, which this thread writes after that. */
static void reset_slowly(int device)
{
    OK(cudaSetDevice(device));
    OK(cudaHostRegister(&results[device], sizeof(int), cudaHostRegisterMapped));
    if (device == 0) {
        OK(cudaLaunchHostFunc(NULL, sleep_long, NULL));
    } else {
        OK(cudaHostRegister(&flag, sizeof flag, cudaHostRegisterMapped));
        OK(cuStreamWaitValue32(NULL, (CUdeviceptr)&flag, 1, CU_STREAM_WAIT_VALUE_EQ));
    }
    OK(hd_launch("add", &results[device], 7, NULL));
    OK(cudaDeviceReset());
    ck_assert_int_eq(results[device], 7);
    if (device == 0) {
        usleep(1200000); /* now nothing runs, and only this thread can end the other's wait */
        __atomic_store_n(&flag, 1, __ATOMIC_RELEASE);
    }
}

START_TEST(a_reset_waits_however_long_work_takes)
{
    hd_use_devices("2");
    hd_on_threads(2, reset_slowly);
}
END_TEST

static void pause_briefly(void *unused)
{
    (void)unused;
    usleep(30000);
}

START_TEST(a_reset_lets_a_graph_queue_the_rest_of_its_work)
{
    OK(cudaHostRegister(results, sizeof results, cudaHostRegisterMapped));
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStream_t stream = hd_new_stream(0);
    struct cudaGraphNodeParams node = {.type = cudaGraphNodeTypeConditional};
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphConditionalHandleCreate(&node.conditional.handle, graph, 1,
                                        cudaGraphCondAssignDefault));
    node.conditional.type = cudaGraphCondTypeIf;
    node.conditional.size = 1;
    OK(cudaGraphAddNode(&(cudaGraphNode_t){0}, graph, NULL, NULL, 0, &node));
    OK(cudaStreamBeginCaptureToGraph(stream, node.conditional.phGraph_out[0], NULL, NULL, 0,
                                     cudaStreamCaptureModeGlobal));
    OK(hd_launch("add", results, 7, stream));
    OK(cudaStreamEndCapture(stream, NULL));
    OK(cudaGraphInstantiate(&exec, graph, 0));
    OK(cudaLaunchHostFunc(stream, pause_briefly, NULL));
    OK(cudaGraphLaunch(exec, stream));
    OK(cudaDeviceReset());
    ck_assert_int_eq(results[0], 7);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("runtime");
    TCase *cases = hd_test_case(suite, "lifetime");
    tcase_add_test(cases, a_fault_becomes_the_last_error_once);
    tcase_add_test(cases, a_reset_reports_a_fault_that_no_call_has);
    tcase_add_test(cases, work_that_follows_a_fault_fails_on_any_device);
    tcase_add_test(cases, a_graph_fails_with_its_node_on_another_device);
    tcase_add_test(cases, a_reset_waits_however_long_work_takes);
    tcase_add_test(cases, a_reset_lets_a_graph_queue_the_rest_of_its_work);
    return suite;
}
