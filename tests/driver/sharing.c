/* Memory and events shared between processes. */
#include "tests/driver/support.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct offer {
    CUipcMemHandle small, large;
    CUipcEventHandle event;
} offer;

static void import_allocations(int socket)
{
    offer given;
    CUdeviceptr small, large, again;
    CUevent event;
    CUfunction mix = kernel_of(start("1"), "mix");
    receive_message(socket, &given, sizeof given);
    OK(cuIpcOpenMemHandle(&small, given.small, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
    OK(cuIpcOpenMemHandle(&large, given.large, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
    OK(cuIpcOpenMemHandle(&again, given.small, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
    ck_assert_uint_eq(again, small);
    ck_assert_uint_eq(read_word(large + 32 * MIB - 4), 5);
    OK(cuIpcOpenEventHandle(&event, given.event));
    FAILS(cuEventQuery(event), NOT_READY);
    OK(cuStreamWaitEvent(NULL, event, 0));
    OK(run(mix, NULL, small, 3));
    send_message(socket, "q", 1, -1);
    OK(cuEventSynchronize(event));
    FAILS(cuMemFree(small), INVALID_VALUE);
    OK(cuIpcCloseMemHandle(small));
    OK(cuIpcCloseMemHandle(small));
    FAILS(cuIpcCloseMemHandle(small), INVALID_VALUE);
}

START_TEST(allocations_and_events_cross_processes)
{
    partner other = start_partner(import_allocations);
    CUfunction mix = kernel_of(start("1"), "mix");
    CUevent event = new_event(CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING);
    CUdeviceptr small, large, unused;
    offer made;
    char queued;
    OK(cuMemAlloc(&small, 4));
    OK(cuMemAlloc(&large, 32 * MIB));
    OK(cuMemsetD32(small, 1, 1));
    OK(cuMemsetD32(large + 32 * MIB - 4, 5, 1));
    OK(cuIpcGetMemHandle(&made.small, small));
    OK(cuIpcGetMemHandle(&made.large, large));
    OK(cuIpcGetEventHandle(&made.event, event));
    FAILS(cuIpcOpenMemHandle(&unused, made.small, 0), INVALID_CONTEXT);
    FAILS(cuIpcOpenMemHandle(&unused, (CUipcMemHandle){{0}}, 0), INVALID_VALUE);
    _Atomic uint32_t *gate = hold(NULL);
    OK(run(mix, NULL, small, 2));
    OK(cuEventRecord(event, NULL));
    send_message(other.socket, &made, sizeof made, -1);
    receive_message(other.socket, &queued, 1);
    *gate = 1;
    finish_partner(other);
    ck_assert_uint_eq(read_word(small), (31 + 2) * 31 + 3);
}
END_TEST

static struct {
    session where;
    CUfunction count_up;
    CUdeviceptr counter, exported;
    _Atomic uint32_t launches;
    atomic_bool done;
} busy;

enum { STEPS = 20000, MOST_LAUNCHES = 32 };

static void allocate_counter_and_neighbours(void)
{
    OK(cuMemAlloc(&busy.counter, 4));
    OK(cuMemsetD32(busy.counter, 0, 1));
    for (int i = 0; i < 6; i++) { /* to make the move take a while */
        OK(cuMemAlloc(&busy.exported, MIB));
        OK(cuMemsetD8(busy.exported, 1, MIB));
    }
}

static void export_or_count(size_t index)
{
    OK(cuCtxSetCurrent(busy.where.context));
    if (index == 0) {
        while (busy.launches < 8)
            usleep(100);
        OK(cuIpcGetMemHandle(&(CUipcMemHandle){0}, busy.exported));
        busy.done = true;
        return;
    }
    for (CUstream stream = new_stream(0); !busy.done && busy.launches < MOST_LAUNCHES;
         busy.launches++) {
        OK(run(busy.count_up, stream, busy.counter, STEPS));
        usleep(50);
    }
}

START_TEST(an_export_loses_no_write_to_its_neighbours)
{
    static const char ptx[] =
        PTX_HEADER ".entry count_up(.param .u64 word, .param .u32 steps) {\n"
                   ".reg .u64 at; .reg .u32 left; .reg .pred more;\n"
                   "ld.param.u64 at, [word]; ld.param.u32 left, [steps];\n"
                   "again: red.global.add.u32 [at], 1; sub.u32 left, left, 1;\n"
                   "setp.ne.u32 more, left, 0; @more bra again; ret; }";
    OK(setenv("HEDDLE_JIT", "never", 1));
    for (int round = 0; round < 10; round++) {
        CUmodule module;
        busy.where = round ? open_device(0) : start("1");
        busy.launches = busy.done = false;
        OK(cuModuleLoadData(&module, ptx));
        OK(cuModuleGetFunction(&busy.count_up, module, "count_up"));
        allocate_counter_and_neighbours();
        run_threads(2, export_or_count);
        ck_assert_uint_eq(read_word(busy.counter), busy.launches * STEPS);
        OK(cuCtxDestroy(busy.where.context));
    }
}
END_TEST

/* ThreadSanitizer takes the export's copy and mapping for a race with this: it cannot see that the
 * page's protection orders them. */
__attribute__((no_sanitize("thread"))) static void count_on_host(void)
{
    *(volatile uint32_t *)(uintptr_t)busy.counter += 1;
}

static void export_or_write(size_t index)
{
    if (index == 0) {
        OK(cuCtxSetCurrent(busy.where.context));
        while (!busy.launches)
            usleep(100);
        OK(cuIpcGetMemHandle(&(CUipcMemHandle){0}, busy.exported));
        busy.done = true;
        return;
    }
    for (; !busy.done; busy.launches++)
        count_on_host();
}

START_TEST(an_export_loses_no_write_of_the_hosts)
{
    for (int round = 0; round < 10; round++) {
        busy.where = round ? open_device(0) : start("1");
        busy.launches = busy.done = false;
        allocate_counter_and_neighbours();
        run_threads(2, export_or_write);
        ck_assert_uint_eq(read_word(busy.counter), busy.launches);
        OK(cuCtxDestroy(busy.where.context));
    }
}
END_TEST

static void write_by_stream(void)
{
    OK(cuStreamWriteValue32(NULL, busy.counter, busy.launches + 1, 0));
}

static void write_by_loading(void)
{
    CUmodule module;
    OK(cuModuleLoadData(&module, PTX_HEADER ".visible .global .u32 neighbour = 5;"));
    OK(cuModuleUnload(module));
}

static void (*write_by_call)(void);

static void export_or_call(size_t index)
{
    if (index == 0) {
        export_or_write(index);
        return;
    }
    sigset_t all;
    sigfillset(&all);
    OK(pthread_sigmask(SIG_SETMASK, &all, NULL));
    OK(cuCtxSetCurrent(busy.where.context));
    for (; !busy.done; busy.launches++)
        write_by_call();
}

START_TEST(an_export_spares_a_caller_that_blocks_signals)
{
    for (int round = 0; round < 10; round++) {
        busy.where = round ? open_device(0) : start("1");
        busy.launches = busy.done = false;
        write_by_call = _i ? write_by_loading : write_by_stream;
        allocate_counter_and_neighbours();
        run_threads(2, export_or_call);
        ck_assert_uint_eq(read_word(busy.counter), _i ? 0 : busy.launches);
        OK(cuCtxDestroy(busy.where.context));
    }
}
END_TEST

static void end_the_test(int signal)
{
    _exit(signal != SIGSEGV);
}

START_TEST(a_real_fault_after_an_export_reaches_the_hosts_handler)
{
    start("1");
    allocate_counter_and_neighbours();
    volatile char *closed = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, end_the_test);
    OK(cuIpcGetMemHandle(&(CUipcMemHandle){0}, busy.exported));
    *closed = 1;
    ck_abort_msg("the write succeeded");
}
END_TEST

START_TEST(an_export_waits_for_no_blocked_stream)
{
    CUfunction mix = kernel_of(start("1"), "mix");
    CUdeviceptr word;
    OK(cuMemAlloc(&word, 4));
    OK(cuMemsetD32(word, 1, 1));
    _Atomic uint32_t *gate = hold(NULL);
    OK(run(mix, NULL, word, 2));
    OK(cuIpcGetMemHandle(&(CUipcMemHandle){0}, word));
    *gate = 1;
    ck_assert_uint_eq(read_word(word), 31 + 2);
}
END_TEST

static const CUmemAllocationHandleType by_descriptor = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
static const CUmemLocation first_device = {CU_MEM_LOCATION_TYPE_DEVICE, 0};

static CUdeviceptr map_whole(CUmemGenericAllocationHandle handle)
{
    CUdeviceptr address;
    OK(cuMemAddressReserve(&address, 2 * MIB, 0, 0, 0));
    OK(cuMemMap(address, 2 * MIB, 0, handle, 0));
    OK(cuMemSetAccess(address, 2 * MIB,
                      &(CUmemAccessDesc){first_device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}, 1));
    return address;
}

static void import_descriptors(int socket)
{
    CUmemPoolPtrExportData pointer;
    CUmemGenericAllocationHandle handle;
    CUmemoryPool pool;
    CUdeviceptr pooled, unused;
    start("1");
    intptr_t fd = receive_message(socket, &pointer, sizeof pointer);
    FAILS(cuMemImportFromShareableHandle(&handle, (void *)fd, by_descriptor), INVALID_VALUE);
    OK(cuMemPoolImportFromShareableHandle(&pool, (void *)fd, by_descriptor, 0));
    OK(cuMemPoolImportPointer(&pooled, pool, &pointer));
    FAILS(cuMemAllocFromPoolAsync(&unused, 4, pool, NULL), NOT_PERMITTED);
    fd = receive_message(socket, &pointer, sizeof pointer);
    FAILS(cuMemPoolImportPointer(&unused, pool, &pointer), INVALID_VALUE); /* another pool's */
    OK(cuMemImportFromShareableHandle(&handle, (void *)fd, by_descriptor));
    close((int)fd);
    OK(cuMemcpyDtoD(map_whole(handle), pooled, 4));
    OK(cuMemFreeAsync(pooled, NULL));
    OK(cuCtxSynchronize());
}

START_TEST(pools_and_physical_memory_cross_processes)
{
    partner other = start_partner(import_descriptors);
    start("1");
    CUmemPoolProps pool_properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .handleTypes = by_descriptor,
                                      .location = first_device};
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .requestedHandleTypes = by_descriptor,
                                      .location = first_device};
    CUmemPoolPtrExportData pointer;
    CUmemGenericAllocationHandle handle;
    CUmemoryPool pool;
    CUdeviceptr pooled;
    int fd;
    OK(cuMemPoolCreate(&pool, &pool_properties));
    OK(cuMemAllocFromPoolAsync(&pooled, 4, pool, NULL));
    OK(cuMemsetD32(pooled, 11, 1));
    OK(cuMemPoolExportToShareableHandle(&fd, pool, by_descriptor, 0));
    OK(cuMemPoolExportPointer(&pointer, pooled));
    send_message(other.socket, &pointer, sizeof pointer, fd);
    OK(cuMemCreate(&handle, 2 * MIB, &properties, 0));
    OK(cuMemExportToShareableHandle(&fd, handle, by_descriptor, 0));
    OK(cuMemPoolCreate(&pool, &pool_properties));
    OK(cuMemAllocFromPoolAsync(&pooled, 4, pool, NULL));
    OK(cuMemPoolExportPointer(&pointer, pooled));
    send_message(other.socket, &pointer, sizeof pointer, fd);
    finish_partner(other);
    ck_assert_uint_eq(read_word(map_whole(handle)), 11);
}
END_TEST

void add_sharing_tests(Suite *suite)
{
    ADD_TESTS(suite, "sharing", allocations_and_events_cross_processes,
              an_export_loses_no_write_to_its_neighbours, an_export_loses_no_write_of_the_hosts,
              a_real_fault_after_an_export_reaches_the_hosts_handler,
              an_export_waits_for_no_blocked_stream, pools_and_physical_memory_cross_processes);
    tcase_add_loop_test(hd_test_case(suite, "blocked signals"),
                        an_export_spares_a_caller_that_blocks_signals, 0, 2);
}
