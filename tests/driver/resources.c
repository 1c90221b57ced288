/* The host's descriptors, mappings and threads stay the host's, and waiting is not running. */
#include "tests/driver/support.h"

#include "util/system.h"
#include "util/text.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 256, MANY_EVENTS = 2000 };

static const unsigned int interprocess = CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING;

static bool is_open(int fd)
{
    return fcntl(fd, F_GETFD) >= 0;
}

static int open_descriptors(void)
{
    int count = 0;
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
        count += is_open(fd);
    return count;
}

static int mappings_of(const char *name)
{
    hd_text maps = {0};
    int count = 0;
    ck_assert(hd_text_read_file(&maps, "/proc/self/maps"));
    for (const char *at = maps.data; (at = strstr(at, name)); at++)
        count++;
    hd_text_free(&maps);
    return count;
}

static void compile_without_cache(void)
{
    setenv("HEDDLE_JIT", "always", 1);
    setenv("HEDDLE_CACHE_DIR", "/dev/null/none", 1);
}

/* Each size of block is compiled anew, and its code counts just that many threads. */
static void run_block_of(CUfunction count_threads, unsigned int threads)
{
    _Atomic uint32_t *word = new_words(1);
    OK(cuLaunchKernel(count_threads, 1, 1, 1, threads, 1, 1, 0, NULL, (void *[]){(void *)&word},
                      NULL));
    OK(cuCtxSynchronize());
    ck_assert_uint_eq(*word, threads);
}

START_TEST(kernels_hold_no_descriptor_and_leave_standard_streams_closed)
{
    compile_without_cache();
    close_range(0, STDERR_FILENO, 0);
    CUfunction count = kernel_of(start("1"), "count_threads");
    new_event(interprocess);
    run_block_of(count, 1);
    int before = open_descriptors();
    for (unsigned int threads = 2; threads <= 4; threads++)
        run_block_of(count, threads);
    ck_assert_int_eq(open_descriptors(), before);
    ck_assert(!is_open(STDIN_FILENO) && !is_open(STDOUT_FILENO) && !is_open(STDERR_FILENO));
}
END_TEST

START_TEST(descriptors_that_the_program_takes_over_are_left_alone)
{
    compile_without_cache();
    divert(STDERR_FILENO);
    int ends[2], taken = 0;
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    bool ours[MOST_DESCRIPTORS];
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
        ours[fd] = is_open(fd);
    session where = start("1");
    CUevent event = new_event(interprocess);
    run_block_of(kernel_of(where, "count_threads"), 1);
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
        if (!ours[fd] && is_open(fd))
            taken += ours[fd] = dup2(ends[0], fd) == fd;
    ck_assert_int_ge(taken, 2);

    run_block_of(kernel_of(where, "count_threads"), 2);
    CUipcEventHandle handle;
    FAILS(cuIpcGetEventHandle(&handle, event), OPERATING_SYSTEM);
    OK(cuIpcGetEventHandle(&handle, new_event(interprocess)));
    OK(cuEventDestroy(event));
    OK(cuCtxDestroy(where.context));
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
        ck_assert(!ours[fd] || is_open(fd));
    char byte;
    ck_assert_int_eq(read(ends[1], &byte, 1), -1);
}
END_TEST

/* The first handle is of a destroyed event, and the last of the only one that is pending. */
static void import_many_events(int socket)
{
    static CUipcEventHandle handles[MANY_EVENTS];
    for (size_t i = 0; i < MANY_EVENTS; i++)
        receive_message(socket, &handles[i], sizeof handles[i]);
    divert(STDERR_FILENO);
    start("1");
    int before = open_descriptors();
    CUevent event;
    FAILS(cuIpcOpenEventHandle(&event, handles[0]), INVALID_HANDLE);
    for (size_t i = 1; i < MANY_EVENTS; i++) {
        OK(cuIpcOpenEventHandle(&event, handles[i]));
        ck_assert_int_eq(cuEventQuery(event), i == MANY_EVENTS - 1 ? CUDA_ERROR_NOT_READY : 0);
    }
    ck_assert_int_eq(open_descriptors(), before + 1);
    ck_assert_int_eq(mappings_of("heddle-event"), 1);
}

START_TEST(interprocess_events_share_one_descriptor_and_one_mapping)
{
    static CUevent events[MANY_EVENTS];
    static CUipcEventHandle handles[MANY_EVENTS];
    partner other = start_partner(import_many_events);
    start("1");
    _Atomic uint32_t *gate = hold(NULL);
    int before = open_descriptors();
    for (size_t i = 0; i < MANY_EVENTS; i++)
        OK(cuIpcGetEventHandle(&handles[i], events[i] = new_event(interprocess)));
    ck_assert_int_eq(open_descriptors(), before + 1);
    ck_assert_int_eq(mappings_of("heddle-event"), 1);
    OK(cuEventDestroy(events[0]));
    OK(cuEventRecord(events[MANY_EVENTS - 1], NULL));
    for (size_t i = 0; i < MANY_EVENTS; i++)
        send_message(other.socket, &handles[i], sizeof handles[i], -1);
    finish_partner(other);
    *gate = 1;
    OK(cuCtxSynchronize());
    for (size_t i = 1; i < MANY_EVENTS; i++)
        OK(cuEventDestroy(events[i]));
    ck_assert_int_eq(mappings_of("heddle-event"), 0);
}
END_TEST

/* Copies of one kernel stand in for thousands of kernels: they share one entry of the cache. */
static void launch_copies(int count)
{
    for (int i = 0; i < count; i++) {
        CUmodule module;
        CUfunction copy;
        if (cuModuleLoadData(&module, PTX_HEADER ".entry copy() { ret; }") ||
            cuModuleGetFunction(&copy, module, "copy") || run(copy, NULL, 0, 0) ||
            cuCtxSynchronize())
            ck_abort_msg("copy %d failed", i);
    }
}

START_TEST(past_thousands_of_kernels_idle_code_is_unloaded)
{
    setenv("HEDDLE_JIT", "always", 1);
    CUfunction count = kernel_of(start("1"), "count_threads");
    launch_copies(2048);
    int without = mappings_of("/kernel-");
    run_block_of(count, 5);
    ck_assert_int_gt(mappings_of("/kernel-"), without);
    launch_copies(1025);
    while (mappings_of("/kernel-") > without) /* another thread unloads it */
        hd_sleep_ns(1000000);
    run_block_of(count, 5);
}
END_TEST

/* Counts the calls that succeed. Between them they read files, compile, log and print. */
static void *call_while_cancelled(void *argument)
{
    int *succeeded = argument;
    CUcontext context;
    CUmodule module;
    CUfunction greet;
    pthread_cancel(pthread_self());
    *succeeded += !cuInit(0);
    *succeeded += !cuDevicePrimaryCtxRetain(&context, 0) && !cuCtxSetCurrent(context);
    *succeeded += cuModuleLoadData(&module, "nonsense") == CUDA_ERROR_INVALID_PTX;
    *succeeded += !cuModuleLoad(&module, kernels_path());
    *succeeded += !cuModuleGetFunction(&greet, module, "greet");
    *succeeded += !cuLaunchKernel(greet, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
    *succeeded += !cuCtxSynchronize();
    pthread_testcancel();
    return NULL;
}

START_TEST(cancelling_a_thread_waits_until_its_call_returns)
{
    compile_without_cache();
    divert(STDOUT_FILENO);
    divert(STDERR_FILENO);
    pthread_t thread;
    void *result;
    int succeeded = 0;
    ck_assert_int_eq(pthread_create(&thread, NULL, call_while_cancelled, &succeeded), 0);
    ck_assert_int_eq(pthread_join(thread, &result), 0);
    ck_assert_ptr_eq(result, PTHREAD_CANCELED);
    ck_assert_int_eq(succeeded, 7);
    run_block_of(kernel_of(open_device(0), "count_threads"), 1);
}
END_TEST

/* Short grids wait for one worker, and take turns on it, for about twice the timeout. */
START_TEST(a_timeout_counts_no_queueing)
{
    setenv("HEDDLE_TIMEOUT", "0.3", 1);
    setenv("HEDDLE_THREADS", "1", 1);
    CUfunction count = kernel_of(start("1"), "count_threads");
    _Atomic uint32_t *word = new_words(1), *gate = hold(NULL);
    void *arguments[] = {(void *)&word};
    CUstream first = new_stream(CU_STREAM_NON_BLOCKING);
    uint64_t quickest = UINT64_MAX;
    for (int trial = 0; trial < 4; trial++) {
        uint64_t began = hd_now_ns();
        OK(cuLaunchKernel(count, 256, 1, 1, 1024, 1, 1, 0, first, arguments, NULL));
        OK(cuStreamSynchronize(first));
        quickest = HD_MIN(quickest, hd_now_ns() - began);
    }
    uint32_t grids = (uint32_t)(600000000 / quickest);
    for (uint32_t i = 0; i < grids; i++)
        OK(cuLaunchKernel(count, 256, 1, 1, 1024, 1, 1, 0, new_stream(0), arguments, NULL));
    *gate = 1;
    OK(cuCtxSynchronize());
    ck_assert_uint_eq(*word, (grids + 4) * 256 * 1024);
}
END_TEST

START_TEST(a_timeout_counts_no_compiling)
{
    compile_without_cache();
    setenv("HEDDLE_TIMEOUT", "0.02", 1);
    run_block_of(kernel_of(start("1"), "count_threads"), 1);
}
END_TEST

void add_resource_tests(Suite *suite)
{
    ADD_TESTS(suite, "resources", kernels_hold_no_descriptor_and_leave_standard_streams_closed,
              descriptors_that_the_program_takes_over_are_left_alone,
              interprocess_events_share_one_descriptor_and_one_mapping,
              past_thousands_of_kernels_idle_code_is_unloaded,
              cancelling_a_thread_waits_until_its_call_returns, a_timeout_counts_no_queueing,
              a_timeout_counts_no_compiling);
}
