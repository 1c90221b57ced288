/* The host process under load, failures, forks and runaway kernels. */
#include "tests/driver/support.h"

#include "core/base/lock.h"
#include "core/memory/heap.h"
#include "util/alloc.h"
#include "util/settings.h"
#include "util/text.h"

#include <dirent.h>
#include <malloc.h>
#include <unistd.h>

/* A sanitizer maps memory of its own, and makes each launch many times slower. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED true
#else
#define SANITIZED false
#endif

/* Check records every passing assertion in a file, which is too slow for the long loops. */
#define QUIETLY(call)            \
    do {                         \
        CUresult quiet = (call); \
        if (quiet)               \
            OK(quiet);           \
    } while (0)

static size_t heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static size_t entries_in(const char *path)
{
    DIR *folder = opendir(path);
    size_t count = 0;
    while (folder && readdir(folder))
        count++;
    ck_assert(folder && closedir(folder) == 0);
    return count;
}

/* The bytes in the heaps' segments, and how many mappings there are of any kind. */
static void count_mappings(size_t *segment_bytes, size_t *count)
{
    hd_text maps = {0};
    ck_assert(hd_text_read_file(&maps, "/proc/self/maps"));
    hd_lock();
    for (char *line = maps.data; *line; line = strchr(line, '\n') + 1) {
        size_t start = strtoul(line, &line, 16), end = strtoul(line + 1, &line, 16);
        if (line[1] == 'r' && hd_is_claimed((void *)start))
            *segment_bytes += end - start;
        ++*count;
    }
    hd_unlock();
    hd_text_free(&maps);
}

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 33);
}

static CUcontext common_context;

static void mix_on_host(void *word)
{
    *(uint32_t *)word = *(uint32_t *)word * 31 + 7;
}

/* One chain of updates wanders among streams. Only the ordering rules keep it in sequence. */
static void wander(uint64_t *seed)
{
    session where = {0};
    CUstream stream = CU_STREAM_PER_THREAD;
    OK(cuModuleLoad(&where.module, kernels_path()));
    CUfunction mix = kernel_of(where, "mix");
    _Atomic uint32_t *word = new_words(1);
    uint32_t expected = 0;
    for (int step = 0; step < 60; step++) {
        uint32_t choice = next_random(seed) % 6, value = next_random(seed);
        CUdeviceptr spare;
        if (choice == 0) {
            CUevent event = new_event(0);
            CUstream next = new_stream(value % 2);
            QUIETLY(cuEventRecord(event, stream));
            QUIETLY(cuStreamWaitEvent(next, event, 0));
            QUIETLY(cuEventDestroy(event));
            if (stream != CU_STREAM_PER_THREAD)
                QUIETLY(cuStreamDestroy(stream));
            stream = next;
        } else if (choice == 1) {
            QUIETLY(cuLaunchHostFunc(stream, mix_on_host, (void *)word));
            expected = expected * 31 + 7;
        } else if (choice == 2) {
            QUIETLY(cuMemAllocAsync(&spare, 4 << value % 4, stream));
            QUIETLY(cuMemcpyAsync(spare, ADDRESS(word), 4, stream));
            QUIETLY(run(mix, stream, spare, value));
            QUIETLY(cuMemcpyAsync(ADDRESS(word), spare, 4, stream));
            QUIETLY(cuMemFreeAsync(spare, stream));
            expected = expected * 31 + value;
        } else if (choice == 3) {
            QUIETLY(cuMemAlloc(&spare, 1 + value % (3 * MIB)));
            QUIETLY(cuMemsetD8Async(spare, 1, 1, value % 2 ? stream : NULL));
            QUIETLY(cuMemFree(spare));
        } else {
            QUIETLY(run(mix, stream, ADDRESS(word), value));
            expected = expected * 31 + value;
        }
    }
    OK(cuModuleUnload(where.module));
    OK(cuStreamSynchronize(stream));
    ck_assert_uint_eq(*word, expected);
}

static void work_at_random(size_t index)
{
    uint64_t seed = index;
    for (int round = 0; round < 3; round++) {
        CUcontext own = NULL;
        if (next_random(&seed) % 2)
            OK(cuCtxCreate(&own, NULL, 0, (CUdevice)(index % 2)));
        else
            OK(cuCtxSetCurrent(common_context));
        wander(&seed);
        if (own)
            OK(cuCtxDestroy(own));
    }
}

START_TEST(sixty_four_threads_keep_their_order)
{
    common_context = start("2").context;
    run_threads(64, work_at_random);
}
END_TEST

static session victim;

/* Every call may fail here, but only because its context has gone. */
static void race_with_destruction(size_t index)
{
    CUfunction empty;
    CUstream stream;
    CUmodule module;
    CUdeviceptr address;
    CUresult status = cuCtxSetCurrent(victim.context);
    for (int round = 0; !status; round++) {
        if (index == 0 && round == 5)
            OK(cuCtxDestroy(victim.context));
        if ((status = cuStreamCreate(&stream, 0)) ||
            (status = cuModuleLoad(&module, kernels_path())) ||
            (status = cuModuleGetFunction(&empty, module, "empty")) ||
            (status = run(empty, stream, 0, 0)) || (status = cuMemAlloc(&address, MIB)) ||
            (status = cuMemsetD8Async(address, 0, MIB, stream)) ||
            (status = cuModuleUnload(module)) || (status = cuStreamSynchronize(stream)))
            break;
        status = cuMemFree(address);
    }
    ck_assert_msg(status == CUDA_ERROR_CONTEXT_IS_DESTROYED ||
                      status == CUDA_ERROR_INVALID_CONTEXT || status == CUDA_ERROR_INVALID_HANDLE ||
                      status == CUDA_ERROR_INVALID_VALUE,
                  "error %d", status);
}

START_TEST(a_context_may_be_destroyed_under_other_threads)
{
    start("1");
    size_t before = free_memory();
    for (int round = 0; round < 10; round++) {
        victim = open_device(0);
        OK(cuCtxPopCurrent(NULL));
        run_threads(4, race_with_destruction);
    }
    ck_assert_uint_eq(free_memory(), before);
}
END_TEST

START_TEST(ten_thousand_streams_run_at_once)
{
    CUfunction count = kernel_of(start("1"), "count_threads");
    CUevent opened = new_event(0);
    _Atomic uint32_t *word = new_words(1), *gate = hold(NULL);
    OK(cuEventRecord(opened, NULL));
    for (int i = 0; i < 10000; i++) {
        CUstream stream;
        QUIETLY(cuStreamCreate(&stream, (unsigned int)i % 2));
        QUIETLY(cuStreamWaitEvent(stream, opened, 0));
        QUIETLY(run(count, stream, ADDRESS(word), 0));
    }
    ck_assert_uint_eq(*word, 0);
    *gate = 1;
    OK(cuCtxSynchronize());
    ck_assert_uint_eq(*word, 10000);
}
END_TEST

static const struct {
    uint32_t streams, launches, most_queued;
} floods[] = {{1, SANITIZED ? 60000 : 1000000, 40000}, {100, 170000, 160000}};

static struct {
    CUcontext context;
    CUfunction count;
    CUstream streams[100];
    size_t kind;
    _Atomic uint32_t *done, *gate, queued;
} flood;

static void flood_or_watch(size_t index)
{
    OK(cuCtxSetCurrent(flood.context));
    if (index) {
        /* The stream is held until the other thread has stopped getting anywhere. */
        for (uint32_t seen = 0; seen < 10000 || seen != flood.queued; usleep(50000))
            seen = flood.queued;
        *flood.gate = 1;
        return;
    }
    while (flood.queued < floods[flood.kind].launches) {
        CUstream stream = flood.streams[flood.queued % floods[flood.kind].streams];
        QUIETLY(run(flood.count, stream, ADDRESS(flood.done), 0));
        if (++flood.queued - *flood.done > floods[flood.kind].most_queued)
            ck_abort_msg("the queue grew without bound");
    }
}

START_TEST(a_million_launches_meet_back_pressure)
{
    session where = start("1");
    flood.context = where.context;
    flood.count = kernel_of(where, "count_threads");
    flood.done = new_words(1);
    for (size_t i = 0; i < HD_COUNT(flood.streams); i++)
        flood.streams[i] = new_stream(0);
    for (; flood.kind < HD_COUNT(floods); flood.kind++) {
        flood.queued = *flood.done = 0;
        flood.gate = hold(NULL);
        run_threads(2, flood_or_watch);
        ck_assert_uint_eq(read_word(ADDRESS(flood.done)), floods[flood.kind].launches);
    }
}
END_TEST

#define TRY(call)                \
    do {                         \
        CUresult tried = (call); \
        if (tried)               \
            return tried;        \
    } while (0)

typedef struct tour {
    CUcontext context;
    CUlibrary library;
    CUmemoryPool pool;
    CUdeviceptr pooled;
} tour;

/* The main paths. What has no context is noted in `made`, to be released by the caller. */
static CUresult take_tour(tour *made)
{
    CUkernel kernel;
    CUstream stream;
    CUevent event;
    CUdeviceptr small, large, managed;
    void *pinned;
    uint32_t value = 1;
    CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    TRY(cuCtxCreate(&made->context, NULL, 0, 0));
    TRY(cuLibraryLoadFromFile(&made->library, kernels_path(), NULL, NULL, 0, NULL, NULL, 0));
    TRY(cuLibraryGetKernel(&kernel, made->library, "mix"));
    TRY(cuStreamCreate(&stream, 0));
    TRY(cuEventCreate(&event, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING));
    TRY(cuMemAlloc(&small, 4));
    TRY(cuMemAlloc(&large, 3 * MIB));
    TRY(cuMemAllocManaged(&managed, 4, CU_MEM_ATTACH_GLOBAL));
    TRY(cuMemAllocHost(&pinned, 4));
    TRY(cuMemPoolCreate(&made->pool, &properties));
    TRY(cuMemAllocFromPoolAsync(&made->pooled, 4, made->pool, stream));
    TRY(cuMemAdvise(managed, 4, CU_MEM_ADVISE_SET_READ_MOSTLY, properties.location));
    TRY(cuMemcpyHtoDAsync(small, &value, 4, CU_STREAM_PER_THREAD));
    TRY(cuEventRecord(event, CU_STREAM_PER_THREAD));
    TRY(cuStreamWaitEvent(stream, event, 0));
    TRY(run((CUfunction)kernel, stream, small, 2));
    TRY(cuMemcpyDtoHAsync(pinned, small, 4, NULL));
    TRY(cuLaunchHostFunc(stream, mix_on_host, pinned));
    TRY(cuMemcpyHtoDAsync(large, pinned, 4, stream));
    TRY(cuMemcpyDtoH(&value, large, 4));
    if (value != 33 * 31 + 7)
        ck_abort_msg("every call succeeded, but the result is %u", value);
    return CUDA_SUCCESS;
}

static CUresult tour_and_clean_up(void)
{
    tour made = {0};
    CUresult status = take_tour(&made);
    /* This reports a kernel that ran out of memory after the tour had stopped for the same reason.
     */
    const CUresult lost = made.context ? cuCtxDestroy(made.context) : CUDA_SUCCESS;
    if (lost != status)
        QUIETLY(lost);
    if (made.pooled)
        QUIETLY(cuMemFree(made.pooled));
    if (made.pool)
        QUIETLY(cuMemPoolDestroy(made.pool));
    if (made.library)
        QUIETLY(cuLibraryUnload(made.library));
    return status;
}

typedef struct resources {
    size_t heap, mapped, mappings, descriptors, device;
} resources;

static resources take_stock(void)
{
    hd_space_trim();
    resources stock = {
        .heap = heap_in_use(), .descriptors = entries_in("/proc/self/fd"), .device = free_memory()};
    count_mappings(&stock.mapped, &stock.mappings);
    return stock;
}

/* The slack is for the caches of malloc and of the core, which fill up to a bound. */
static void expect_no_leak(resources before, size_t slack)
{
    resources after = take_stock();
    ck_assert_uint_le(after.heap, before.heap + slack);
    ck_assert_uint_le(after.mapped, before.mapped);
    if (!SANITIZED) /* a thread may add a stack and a malloc arena, two mappings each */
        ck_assert_uint_le(after.mappings,
                          before.mappings + 4 * (size_t)(hd_settings_get()->threads + 4));
    ck_assert_uint_eq(after.descriptors, before.descriptors);
    ck_assert_uint_eq(after.device, before.device);
}

/* Workers start when they are first needed, and stay. So the baseline must have them all. */
static resources take_stock_when_warm(void)
{
    setenv("HEDDLE_THREADS", "2", 1);
    CUfunction empty = kernel_of(start("1"), "empty");
    OK(cuLaunchKernel(empty, 2, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    OK(cuCtxSynchronize());
    for (int cycle = 0; cycle < 20; cycle++)
        OK(tour_and_clean_up());
    return take_stock();
}

START_TEST(a_thousand_contexts_leave_nothing_behind)
{
    resources before = take_stock_when_warm();
    size_t threads = entries_in("/proc/self/task");
    for (int cycle = 0; cycle < 1000; cycle++)
        QUIETLY(tour_and_clean_up());
    while (entries_in("/proc/self/task") > threads) /* idle helpers end by themselves */
        usleep(20000);
    expect_no_leak(before, 64 * 1024);
}
END_TEST

START_TEST(every_allocation_may_fail)
{
    setenv("HEDDLE_LOG", "off", 1);
    resources before = take_stock_when_warm();
    for (int persistent = 0; persistent < 2; persistent++) {
        int64_t failures = 0;
        for (bool failed = true; failed; failures++) {
            hd_inject_failure(failures, persistent);
            CUresult status = tour_and_clean_up();
            failed = hd_injected_failure_happened();
            hd_inject_failure(-1, false);
            ck_assert_msg(!status || (failed && status == CUDA_ERROR_OUT_OF_MEMORY),
                          "failure %ld gave error %d", (long)failures, status);
        }
        ck_assert_int_gt(failures, 40);
    }
    expect_no_leak(before, 64 * 1024);
}
END_TEST

static int64_t doomed_request;

/* Starting the workers happens once in a process, so each failure there needs a new one. */
static void start_with_a_failure(int socket)
{
    OK(cuInit(0));
    hd_inject_failure(doomed_request, false);
    CUresult status = tour_and_clean_up();
    bool failed = hd_injected_failure_happened();
    hd_inject_failure(-1, false);
    ck_assert_msg(!status || (failed && status == CUDA_ERROR_OUT_OF_MEMORY),
                  "failure %ld gave error %d", (long)doomed_request, status);
    OK(tour_and_clean_up());
    send_message(socket, &failed, sizeof failed, -1);
}

START_TEST(a_failure_at_first_use_is_not_final)
{
    setenv("HEDDLE_LOG", "off", 1);
    setenv("HEDDLE_THREADS", "2", 1);
    for (bool failed = true; failed; doomed_request++) {
        partner other = start_partner(start_with_a_failure);
        receive_message(other.socket, &failed, sizeof failed);
        finish_partner(other);
    }
    ck_assert_int_gt(doomed_request, 40);
}
END_TEST

static void use_the_driver(int socket)
{
    (void)socket;
    OK(run(kernel_of(start("1"), "empty"), NULL, 0, 0));
    OK(cuCtxSynchronize());
}

static void be_refused(int socket)
{
    (void)socket;
    int errors = divert(STDERR_FILENO);
    FAILS(cuCtxSynchronize(), NOT_INITIALIZED);
    FAILS(cuInit(0), NOT_INITIALIZED);
    ck_assert_ptr_nonnull(strstr(diverted_text(errors), "forked"));
    _exit(0); /* a leak checker would miss the threads that hold the parent's memory */
}

START_TEST(a_child_works_only_if_forked_before_first_use)
{
    finish_partner(start_partner(use_the_driver));
    session where = start("1");
    _Atomic uint32_t *flag = new_words(1);
    OK(run(kernel_of(where, "await"), NULL, ADDRESS(flag), 0));
    finish_partner(start_partner(be_refused));
    *flag = 1;
    OK(cuCtxSynchronize());
}
END_TEST

static void query_while_exiting(void)
{
    if (cuStreamQuery(NULL) != CUDA_ERROR_NOT_READY)
        _exit(3);
}

static void exit_while_running(int socket)
{
    dup2(socket, STDOUT_FILENO);
    atexit(query_while_exiting);
    session where = start("1");
    _Atomic uint32_t *flags = new_words(2);
    OK(run(kernel_of(where, "greet"), NULL, 0, 0));
    OK(run(kernel_of(where, "count_threads"), NULL, ADDRESS(&flags[0]), 0));
    OK(run(kernel_of(where, "await"), NULL, ADDRESS(&flags[1]), 0));
    while (!flags[0])
        usleep(100);
}

START_TEST(a_process_may_exit_while_kernels_run)
{
    partner other = start_partner(exit_while_running);
    char output[8] = "";
    receive_message(other.socket, output, sizeof output - 1);
    ck_assert_str_eq(output, "kernel\n");
    finish_partner(other);
}
END_TEST

START_TEST(a_timeout_ends_a_runaway_kernel)
{
    setenv("HEDDLE_TIMEOUT", "0.2", 1);
    int errors = divert(STDERR_FILENO);
    session where = start("1");
    OK(run(kernel_of(where, "await"), NULL, ADDRESS(new_words(1)), 0));
    FAILS(cuCtxSynchronize(), LAUNCH_TIMEOUT);
    ck_assert_ptr_nonnull(
        strstr(diverted_text(errors), "await ran for longer than HEDDLE_TIMEOUT"));
    OK(cuCtxDestroy(where.context));
}
END_TEST

#ifndef __SANITIZE_THREAD__
START_TEST(destroying_a_context_ends_work_that_is_stuck)
{
    int errors = divert(STDERR_FILENO);
    session where = start("1");
    CUstream stream = new_stream(0);
    hold(stream);
    OK(run(kernel_of(where, "empty"), stream, 0, 0));
    FAILS(cuCtxDestroy(where.context), LAUNCH_TIMEOUT);
    ck_assert_ptr_nonnull(strstr(diverted_text(errors), "cancelling"));
}
END_TEST
#endif

void add_safety_tests(Suite *suite)
{
    ADD_TESTS(suite, "safety", sixty_four_threads_keep_their_order,
              a_context_may_be_destroyed_under_other_threads, ten_thousand_streams_run_at_once,
              a_million_launches_meet_back_pressure, a_thousand_contexts_leave_nothing_behind,
              every_allocation_may_fail, a_failure_at_first_use_is_not_final,
              a_child_works_only_if_forked_before_first_use, a_process_may_exit_while_kernels_run,
              a_timeout_ends_a_runaway_kernel);
#ifndef __SANITIZE_THREAD__ /* whose own thread might yet write the word, for all that Heddle \
                               knows */
    ADD_TESTS(suite, "stalls", destroying_a_context_ends_work_that_is_stuck);
#endif
}
