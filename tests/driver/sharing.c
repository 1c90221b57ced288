/* Memory and events shared between processes. */
#include "tests/driver/support.h"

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
              pools_and_physical_memory_cross_processes);
}
