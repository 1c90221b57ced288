/* Streams, events and launches. */
#include "tests/runtime/support.h"

cudaError_t cudaStreamQuery_ptsz(cudaStream_t stream);
cudaError_t cudaMemcpy_ptds(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind);

START_TEST(streams_are_ordered_and_independent)
{
    int *value = hd_new_ints(2);
    cudaStream_t held = hd_new_stream(0), other = hd_new_stream(0);
    sem_t gate;
    hd_close_gate(&gate, held);
    for (int digit = 1; digit <= 4; digit++)
        OK(hd_launch("digit", value, digit, held));
    OK(hd_launch("add", value + 1, 1, other));
    OK(cudaStreamSynchronize(other));
    ck_assert_int_eq(value[0] * 10 + value[1], 1);
    FAILS(cudaStreamQuery(held), cudaErrorNotReady);
    OK(cudaGetLastError());

    OK(cudaStreamDestroy(held));
    FAILS(cudaStreamDestroy(held), cudaErrorInvalidResourceHandle);
    FAILS(hd_launch("add", value, 1, held), cudaErrorInvalidResourceHandle);
    hd_open_gate(&gate);
    OK(cudaDeviceSynchronize());
    ck_assert_int_eq(*value, 1234);
}
END_TEST

START_TEST(per_thread_forms_avoid_the_legacy_stream)
{
    int *value = hd_new_ints(1), copy = -1;
    sem_t gate;
    hd_close_gate(&gate, hd_new_stream(0));
    OK(hd_launch("add", value, 6, cudaStreamPerThread));
    /* The legacy stream would wait for the gate. */
    OK(cudaMemcpy_ptds(&copy, value, sizeof copy, cudaMemcpyDeviceToHost));
    ck_assert_int_eq(copy, 6);
    OK(cudaStreamQuery_ptsz(NULL));
    OK(hd_launch("add", value, 1, NULL));
    FAILS(cudaStreamQuery(NULL), cudaErrorNotReady);
    hd_open_gate(&gate);
    OK(cudaDeviceSynchronize());
}
END_TEST

START_TEST(stream_properties)
{
    int least, greatest, priority;
    unsigned int flags;
    cudaStream_t stream;
    OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    ck_assert_int_lt(greatest, least);
    OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, greatest - 100));
    OK(cudaStreamGetPriority(stream, &priority));
    OK(cudaStreamGetFlags(stream, &flags));
    ck_assert_int_eq(priority, greatest);
    ck_assert_uint_eq(flags, cudaStreamNonBlocking);
    FAILS(cudaStreamCreateWithFlags(&stream, 8), cudaErrorInvalidValue);
}
END_TEST

static void note_status(cudaStream_t stream, cudaError_t status, void *data)
{
    cudaError_t *seen = data;
    seen[0] = status;
    seen[1] = cudaStreamQuery(stream);
}

START_TEST(callbacks_see_faults_and_cannot_call)
{
    OK(setenv("HEDDLE_LOG", "off", 1));
    cudaError_t seen[2];
    cudaStream_t stream = hd_new_stream(0);
    sem_t gate;
    hd_close_gate(&gate, stream);
    OK(hd_launch("trap", NULL, 0, stream));
    OK(cudaStreamAddCallback(stream, note_status, seen, 0));
    hd_open_gate(&gate);
    FAILS(cudaStreamSynchronize(stream), cudaErrorLaunchFailure);
    FAILS(seen[0], cudaErrorLaunchFailure);
    FAILS(seen[1], cudaErrorNotPermitted);
}
END_TEST

START_TEST(events_order_devices)
{
    hd_use_devices("2");
    int *value = hd_new_ints(1);
    cudaEvent_t start = hd_new_event(), end = hd_new_event();
    float milliseconds = -1;
    sem_t gate;
    OK(cudaEventQuery(end));
    FAILS(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorInvalidResourceHandle);
    OK(cudaEventRecord(start, NULL));
    hd_close_gate(&gate, NULL);
    OK(hd_launch("digit", value, 1, NULL));
    OK(cudaEventRecord(end, NULL));
    FAILS(cudaEventQuery(end), cudaErrorNotReady);
    FAILS(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorNotReady);

    OK(cudaSetDevice(1));
    FAILS(cudaEventRecord(end, NULL), cudaErrorInvalidResourceHandle);
    OK(cudaStreamWaitEvent(NULL, end, 0));
    OK(hd_launch("digit", value, 2, NULL));
    hd_open_gate(&gate);
    OK(cudaDeviceSynchronize());
    ck_assert_int_eq(*value, 12);
    milliseconds = -1;
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    ck_assert(milliseconds >= 0);
    OK(cudaEventDestroy(end));
    FAILS(cudaEventSynchronize(end), cudaErrorInvalidResourceHandle);
}
END_TEST

static cudaError_t launch_shape(dim3 grid, dim3 block, size_t shared, int *total)
{
    return cudaLaunchKernel(hd_kernel("add"), grid, block, (void *[]){&total, &(int){1}}, shared,
                            NULL);
}

START_TEST(launch_limits)
{
    int *total = hd_new_ints(1);
    const dim3 one = {1, 1, 1};
    const dim3 wrong_grids[] = {{0, 1, 1}, {1, 65536, 1}, {1, 1, 65536}, {UINT32_C(1) << 31, 1, 1}};
    const dim3 wrong_blocks[] = {{1, 0, 1}, {1025, 1, 1}, {1, 1, 65}, {33, 32, 1}};
    for (size_t i = 0; i < HD_COUNT(wrong_grids); i++) {
        FAILS(launch_shape(wrong_grids[i], one, 0, total), cudaErrorInvalidConfiguration);
        FAILS(launch_shape(one, wrong_blocks[i], 0, total), cudaErrorInvalidConfiguration);
    }
    FAILS(launch_shape(one, one, (48 << 10) + 1, total), cudaErrorInvalidValue);
    FAILS(launch_shape(one, one, (size_t)1 << 32, total), cudaErrorInvalidValue);
    FAILS(cudaLaunchKernel(total, one, one, NULL, 0, NULL), cudaErrorInvalidDeviceFunction);
    FAILS(cudaLaunchKernel(NULL, one, one, NULL, 0, NULL), cudaErrorInvalidDeviceFunction);
    FAILS(cudaLaunchKernel(hd_kernel("add"), one, one, NULL, 0, NULL), cudaErrorInvalidValue);

    OK(launch_shape(one, (dim3){16, 1, 64}, 48 << 10, total));
    OK(cudaFuncSetAttribute(hd_kernel("add"), cudaFuncAttributeMaxDynamicSharedMemorySize,
                            163 << 10));
    OK(launch_shape(one, one, 163 << 10, total));
    OK(cudaDeviceSynchronize());
    ck_assert_int_eq(*total, 1025);
}
END_TEST

START_TEST(cooperative_launches_fit_the_occupancy)
{
    hd_use_devices("sm_80:sms=3");
    int *total = hd_new_ints(1), blocks;
    void *arguments[] = {&total, &(int){1}};
    cudaKernel_t add = hd_kernel("add");
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 512, 0));
    ck_assert_int_eq(blocks, 4);
    cudaLaunchAttribute cooperative = {.id = cudaLaunchAttributeCooperative, .val.cooperative = 1};
    cudaLaunchConfig_t config = {{13, 1, 1}, {512, 1, 1}, .attrs = &cooperative, .numAttrs = 1};
    FAILS(cudaLaunchKernelExC(&config, add, arguments), cudaErrorCooperativeLaunchTooLarge);
    FAILS(cudaLaunchCooperativeKernel(add, config.gridDim, config.blockDim, arguments, 0, NULL),
          cudaErrorCooperativeLaunchTooLarge);
    config.gridDim.x = 12;
    OK(cudaLaunchKernelExC(&config, add, arguments));
    OK(cudaDeviceSynchronize());
    ck_assert_int_eq(*total, 12 * 512);
}
END_TEST

START_TEST(kernels_describe_themselves)
{
    struct cudaFuncAttributes attributes;
    const char *name;
    size_t offset, bytes;
    OK(cudaFuncGetAttributes(&attributes, hd_kernel("digit")));
    ck_assert_int_eq(attributes.maxThreadsPerBlock, 1024);
    ck_assert_int_eq(attributes.maxDynamicSharedSizeBytes, 48 << 10);
    OK(cudaFuncGetName(&name, hd_kernel("digit")));
    ck_assert_str_eq(name, "digit");
    OK(cudaFuncGetParamInfo(hd_kernel("digit"), 1, &offset, &bytes));
    ck_assert_uint_eq(offset * 10 + bytes, 84);
    FAILS(cudaFuncGetParamInfo(hd_kernel("digit"), 2, &offset, &bytes), cudaErrorInvalidValue);
}
END_TEST

static cudaStream_t shared_stream;
static int *shared_total;

static void feed_shared_stream(int number)
{
    cudaEvent_t event = hd_new_event();
    for (int i = 0; i < 300; i++) {
        OK(hd_launch("add", shared_total, 1, shared_stream));
        OK(cudaEventRecord(event, shared_stream));
        if (i % (number + 2) == 0)
            OK(cudaEventSynchronize(event));
    }
}

START_TEST(threads_share_a_stream)
{
    shared_stream = hd_new_stream(0);
    shared_total = hd_new_ints(1);
    hd_on_threads(6, feed_shared_stream);
    OK(cudaStreamSynchronize(shared_stream));
    ck_assert_int_eq(*shared_total, 1800);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("runtime");
    TCase *cases = hd_test_case(suite, "stream");
    tcase_add_test(cases, streams_are_ordered_and_independent);
    tcase_add_test(cases, per_thread_forms_avoid_the_legacy_stream);
    tcase_add_test(cases, stream_properties);
    tcase_add_test(cases, callbacks_see_faults_and_cannot_call);
    tcase_add_test(cases, events_order_devices);
    tcase_add_test(cases, launch_limits);
    tcase_add_test(cases, cooperative_launches_fit_the_occupancy);
    tcase_add_test(cases, kernels_describe_themselves);
    tcase_add_test(cases, threads_share_a_stream);
    return suite;
}
