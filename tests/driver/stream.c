/* Streams, events and callbacks. */
#include "tests/driver/support.h"

#include <dlfcn.h>
#include <unistd.h>

START_TEST(a_launch_returns_before_its_kernel_ends)
{
    session where = start("1");
    CUstream waiting = new_stream(0), setting = new_stream(0);
    _Atomic uint32_t *flags = new_words(2);
    OK(run(kernel_of(where, "await"), waiting, ADDRESS(&flags[0]), 0));
    FAILS(cuStreamQuery(waiting), NOT_READY);
    flags[0] = 1;
    OK(cuStreamSynchronize(waiting));
    OK(cuStreamQuery(waiting));
    /* These two end only if they overlap. */
    OK(run(kernel_of(where, "await"), waiting, ADDRESS(&flags[1]), 0));
    OK(run(kernel_of(where, "count_threads"), setting, ADDRESS(&flags[1]), 0));
    OK(cuCtxSynchronize());
}
END_TEST

START_TEST(the_legacy_stream_orders_blocking_streams)
{
    CUfunction mix = kernel_of(start("1"), "mix");
    CUstream before = new_stream(0), after = new_stream(0),
             apart = new_stream(CU_STREAM_NON_BLOCKING);
    _Atomic uint32_t *word = new_words(1), *gate = hold(before);
    OK(run(mix, before, ADDRESS(word), 2));
    FAILS(cuStreamQuery(NULL), NOT_READY);
    OK(run(mix, NULL, ADDRESS(word), 3));
    OK(run(mix, after, ADDRESS(word), 4));
    OK(run(mix, apart, ADDRESS(word), 1));
    OK(cuStreamSynchronize(apart));
    ck_assert_uint_eq(*word, 1);
    *gate = 1;
    OK(cuStreamSynchronize(after));
    ck_assert_uint_eq(*word, ((31 + 2) * 31 + 3) * 31 + 4);
}
END_TEST

static CUcontext shared_context;

static void use_own_default_stream(size_t index)
{
    (void)index;
    OK(cuCtxSetCurrent(shared_context));
    OK(cuMemsetD32Async(ADDRESS(new_words(1)), 1, 1, CU_STREAM_PER_THREAD));
    OK(cuStreamSynchronize(CU_STREAM_PER_THREAD));
}

START_TEST(each_thread_has_a_default_stream)
{
    shared_context = start("1").context;
    CUresult (*get_id)(CUstream, unsigned long long *) = dlsym(RTLD_DEFAULT, "cuStreamGetId_ptsz");
    unsigned long long legacy, own, implied;
    OK(get_id(NULL, &implied));
    OK(cuStreamGetId(NULL, &legacy));
    OK(cuStreamGetId(CU_STREAM_PER_THREAD, &own));
    ck_assert(implied == own && own != legacy);
    _Atomic uint32_t *gate = hold(CU_STREAM_PER_THREAD);
    run_threads(2, use_own_default_stream);
    FAILS(cuStreamQuery(CU_STREAM_LEGACY), NOT_READY);
    *gate = 1;
    OK(cuStreamSynchronize(NULL));
    OK(cuStreamQuery(CU_STREAM_PER_THREAD));
}
END_TEST

START_TEST(streams_keep_their_properties)
{
    session where = start("1");
    CUstream stream;
    CUcontext context;
    int lowest, highest, priority;
    OK(cuCtxGetStreamPriorityRange(&lowest, &highest));
    ck_assert_int_lt(highest, lowest);
    OK(cuStreamCreateWithPriority(&stream, 0, highest - 1));
    OK(cuStreamGetPriority(stream, &priority));
    ck_assert_int_eq(priority, highest);
    OK(cuStreamGetCtx(stream, &context));
    ck_assert_ptr_eq(context, where.context);
    OK(cuStreamDestroy(stream));
    new_stream(0);
    FAILS(cuStreamDestroy(stream), INVALID_HANDLE);
    FAILS(cuStreamDestroy(NULL), INVALID_HANDLE);
    FAILS(cuStreamQuery((CUstream)new_event(0)), INVALID_HANDLE);
    FAILS(cuStreamQuery((CUstream)&stream), INVALID_HANDLE);
    FAILS(cuStreamCreate(&stream, 2), INVALID_VALUE);
}
END_TEST

START_TEST(events_order_devices_and_outlive_their_handles)
{
    CUfunction first_mix = kernel_of(start("2"), "mix");
    CUstream first = new_stream(0);
    CUevent event = new_event(0);
    _Atomic uint32_t *word = new_words(1), *gate = hold(first);
    OK(cuEventQuery(event));
    OK(run(first_mix, first, ADDRESS(word), 1));
    OK(cuEventRecord(event, first));
    FAILS(cuEventQuery(event), NOT_READY);
    CUfunction second_mix = kernel_of(open_device(1), "mix");
    FAILS(cuEventRecord(event, NULL), INVALID_HANDLE);
    OK(cuStreamWaitEvent(NULL, event, 0));
    OK(run(second_mix, NULL, ADDRESS(word), 2));
    OK(cuEventDestroy(event));
    OK(cuStreamDestroy(first));
    FAILS(cuStreamQuery(NULL), NOT_READY);
    *gate = 1;
    ck_assert_uint_eq(read_word(ADDRESS(word)), 33);
}
END_TEST

START_TEST(events_span_whole_contexts)
{
    session first = start("2");
    CUevent event = new_event(0);
    _Atomic uint32_t *gate = hold(new_stream(CU_STREAM_NON_BLOCKING));
    OK(cuCtxRecordEvent(first.context, event));
    OK(cuCtxWaitEvent(open_device(1).context, event));
    CUstream later = new_stream(CU_STREAM_NON_BLOCKING);
    OK(cuStreamWriteValue32(later, ADDRESS(gate), 2, 0));
    FAILS(cuStreamQuery(later), NOT_READY);
    *gate = 1;
    OK(cuStreamSynchronize(later));
    OK(cuEventQuery(event));
    ck_assert_uint_eq(*gate, 2);
}
END_TEST

START_TEST(events_measure_time)
{
    start("1");
    CUevent begin = new_event(0), end = new_event(0), untimed = new_event(CU_EVENT_DISABLE_TIMING);
    float milliseconds;
    FAILS(cuEventElapsedTime(&milliseconds, begin, end), INVALID_HANDLE);
    OK(cuEventRecord(begin, NULL));
    _Atomic uint32_t *gate = hold(NULL);
    OK(cuEventRecord(untimed, NULL));
    OK(cuEventRecord(end, NULL));
    FAILS(cuEventElapsedTime(&milliseconds, begin, end), NOT_READY);
    usleep(5000);
    *gate = 1;
    OK(cuEventSynchronize(end));
    OK(cuEventElapsedTime(&milliseconds, begin, end));
    ck_assert_float_ge(milliseconds, 5);
    FAILS(cuEventElapsedTime(&milliseconds, begin, untimed), INVALID_HANDLE);
    FAILS(cuEventCreate(&end, CU_EVENT_INTERPROCESS), INVALID_VALUE);
}
END_TEST

enum { MEETING_SIZE = 20 };

/* Ends only once that many callbacks are running at once. */
static void meet(void *arrived)
{
    FAILS(cuCtxSynchronize(), NOT_PERMITTED);
    for (++*(atomic_int *)arrived; *(atomic_int *)arrived < MEETING_SIZE;)
        usleep(500);
}

START_TEST(a_blocked_callback_holds_only_its_own_stream)
{
    CUfunction mix = kernel_of(start("1"), "mix");
    _Atomic uint32_t *word = new_words(1);
    atomic_int arrived = 0;
    CUstream first = new_stream(0), other = new_stream(0);
    OK(cuLaunchHostFunc(first, meet, &arrived));
    OK(run(mix, first, ADDRESS(word), 2));
    OK(run(mix, other, ADDRESS(word), 1));
    OK(cuStreamSynchronize(other));
    for (int i = 1; i < MEETING_SIZE; i++)
        OK(cuLaunchHostFunc(new_stream(0), meet, &arrived));
    ck_assert_uint_eq(read_word(ADDRESS(word)), 33);
}
END_TEST

START_TEST(memory_operations_wait_and_write)
{
    start("1");
    static const struct {
        unsigned int test;
        uint32_t value, failing, passing;
    } cases[] = {{CU_STREAM_WAIT_VALUE_GEQ, 0xFFFFFFFF, 0xFFFFFFFE, 1},
                 {CU_STREAM_WAIT_VALUE_EQ, 5, 6, 5},
                 {CU_STREAM_WAIT_VALUE_AND, 6, 9, 4},
                 {CU_STREAM_WAIT_VALUE_NOR, 0xFFFFFFFE, 1, 2}};
    _Atomic uint32_t *words = new_words(4);
    for (size_t i = 0; i < HD_COUNT(cases); i++) {
        words[0] = cases[i].failing;
        OK(cuStreamWaitValue32(NULL, ADDRESS(words), cases[i].value, cases[i].test));
        OK(cuStreamWriteValue64(NULL, ADDRESS(&words[2]), (i + 1) << 32, 0));
        FAILS(cuStreamQuery(NULL), NOT_READY);
        words[0] = cases[i].passing;
        ck_assert_uint_eq(read_word(ADDRESS(&words[3])), i + 1);
    }
    FAILS(cuStreamWriteValue64(NULL, ADDRESS(&words[1]), 0, 0), INVALID_VALUE);
    FAILS(cuStreamWaitValue32(NULL, ADDRESS(cases), 0, 0), INVALID_VALUE);
}
END_TEST

START_TEST(a_graph_that_fails_to_launch_completes_no_event_out_of_turn)
{
    const session own = start("1"), lost = open_device(0);
    CUgraph graph;
    CUgraphNode nodes[2];
    CUgraphExec exec;
    OK(cuGraphCreate(&graph, 0));
    const CUDA_KERNEL_NODE_PARAMS kernel = {kernel_of(lost, "empty"), 1, 1, 1, 1, 1, 1, .extra = 0};
    OK(cuGraphAddKernelNode(&nodes[0], graph, NULL, 0, &kernel));
    OK(cuCtxSetCurrent(own.context));
    CUstream stream = new_stream(0);
    CUevent event = new_event(0);
    OK(cuGraphAddEventRecordNode(&nodes[1], graph, nodes, 1, event));
    OK(cuGraphInstantiate(&exec, graph, 0));
    OK(cuCtxDestroy(lost.context));
    _Atomic uint32_t *gate = hold(stream);
    OK(cuEventRecord(event, stream));
    FAILS(cuGraphLaunch(exec, stream), CONTEXT_IS_DESTROYED);
    FAILS(cuEventQuery(event), NOT_READY);
    *gate = 1;
    OK(cuEventSynchronize(event));
}
END_TEST

void add_stream_tests(Suite *suite)
{
    ADD_TESTS(suite, "stream", a_launch_returns_before_its_kernel_ends,
              the_legacy_stream_orders_blocking_streams, each_thread_has_a_default_stream,
              streams_keep_their_properties, events_order_devices_and_outlive_their_handles,
              events_span_whole_contexts, events_measure_time,
              a_blocked_callback_holds_only_its_own_stream, memory_operations_wait_and_write,
              a_graph_that_fails_to_launch_completes_no_event_out_of_turn);
}
