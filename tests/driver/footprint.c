/* However many allocations a program makes, they leave the host its mappings and descriptors. */
#include "tests/driver/support.h"

#include "util/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FEW_DESCRIPTORS = 64, MANY_PIECES = 300 };

static const CUmemAllocationHandleType by_descriptor = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
static const CUmemAllocationProp exportable = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                               .requestedHandleTypes =
                                                   CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                               .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};

static size_t mapping_count(void)
{
    hd_text maps = {0};
    size_t count = 0;
    ck_assert(hd_text_read_file(&maps, "/proc/self/maps"));
    for (size_t i = 0; i < maps.length; i++)
        count += maps.data[i] == '\n';
    hd_text_free(&maps);
    return count;
}

static void lower_limit(int resource, rlim_t value)
{
    ck_assert_int_eq(setrlimit(resource, &(struct rlimit){value, value}), 0);
}

/* Freeing every other one leaves the most holes. */
START_TEST(mappings_stop_growing_with_allocations)
{
    enum { FEW = 1500, MANY = 6000 };
    static CUdeviceptr blocks[MANY];
    size_t with_few = 0;
    const session where = start("1");
    for (int i = 0; i < MANY; i++) {
        with_few = i == FEW ? mapping_count() : with_few;
        OK(cuMemAllocManaged(&blocks[i], MIB + 1, CU_MEM_ATTACH_GLOBAL));
    }
    for (int i = FEW; i < MANY; i += 2)
        OK(cuMemFree(blocks[i]));
    ck_assert_uint_lt(mapping_count(), with_few + 800);
    OK(cuMemsetD32(blocks[MANY - 1], 0, 1));
    OK(run(kernel_of(where, "mix"), NULL, blocks[MANY - 1], 5));
    ck_assert_uint_eq(read_word(blocks[MANY - 1]), 5);
}
END_TEST

START_TEST(a_graphs_allocations_share_mappings)
{
    CUdeviceptr address;
    CUgraph graph;
    start("1");
    CUstream stream = new_stream(0);
    const size_t before = mapping_count();
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    for (int i = 0; i < 2000; i++)
        OK(cuMemAllocAsync(&address, 1024, stream));
    OK(cuStreamEndCapture(stream, &graph));
    ck_assert_uint_lt(mapping_count(), before + 200);
}
END_TEST

static uint32_t *map_piece(CUmemGenericAllocationHandle handle)
{
    CUdeviceptr address;
    OK(cuMemAddressReserve(&address, 2 * MIB, 0, 0, 0));
    OK(cuMemMap(address, 2 * MIB, 0, handle, 0));
    OK(cuMemSetAccess(address, 2 * MIB,
                      &(CUmemAccessDesc){exportable.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE},
                      1));
    return (uint32_t *)(uintptr_t)address;
}

static void import_many(int socket)
{
    static uint32_t *pieces[MANY_PIECES];
    static CUdeviceptr allocations[MANY_PIECES];
    lower_limit(RLIMIT_NOFILE, FEW_DESCRIPTORS);
    start("1");
    CUipcMemHandle ticket;
    for (int i = 0; i < MANY_PIECES; i++) {
        CUmemGenericAllocationHandle handle;
        const intptr_t fd = receive_message(socket, &ticket, sizeof ticket);
        OK(cuMemImportFromShareableHandle(&handle, (void *)fd, by_descriptor));
        close((int)fd);
        pieces[i] = map_piece(handle);
        OK(cuIpcOpenMemHandle(&allocations[i], ticket, 0));
        send_message(socket, "k", 1, -1);
    }
    receive_message(socket, &ticket, sizeof ticket);
    FAILS(cuIpcOpenMemHandle(&allocations[0], ticket, 0), INVALID_HANDLE);
    for (uint32_t i = 0; i < MANY_PIECES; i++) {
        ck_assert_uint_eq(*pieces[i], i + 1);
        ck_assert_uint_eq(read_word(allocations[i]), i + 2);
    }
}

/* The exporter lets go of each piece before the other has even received it. */
START_TEST(shared_memory_takes_no_descriptor_for_each_piece)
{
    const partner other = start_partner(import_many);
    divert(STDERR_FILENO);
    lower_limit(RLIMIT_NOFILE, FEW_DESCRIPTORS);
    start("1");
    CUmemGenericAllocationHandle handle;
    CUdeviceptr allocation;
    CUipcMemHandle ticket;
    OK(cuMemCreate(&handle, 2 * MIB, &exportable, 0));
    for (uint32_t i = 0; i < MANY_PIECES; i++) {
        int fd;
        OK(cuMemCreate(&handle, 2 * MIB, &exportable, 0));
        uint32_t *word = map_piece(handle);
        *word = i + 1;
        OK(cuMemExportToShareableHandle(&fd, handle, by_descriptor, 0));
        OK(cuMemUnmap(ADDRESS(word), 2 * MIB));
        OK(cuMemRelease(handle));
        OK(cuMemAlloc(&allocation, MIB + 1));
        OK(cuIpcGetMemHandle(&ticket, allocation));
        OK(cuMemsetD32(allocation, i + 2, 1));
        send_message(other.socket, &ticket, sizeof ticket, fd);
        close(fd);
        receive_message(other.socket, &(char){0}, 1);
    }
    OK(cuMemAlloc(&allocation, MIB + 1));
    OK(cuIpcGetMemHandle(&ticket, allocation));
    OK(cuMemFree(allocation));
    send_message(other.socket, &ticket, sizeof ticket, -1);
    finish_partner(other);
}
END_TEST

static size_t bytes_in_use(int fd)
{
    struct stat file;
    ck_assert_int_eq(fstat(fd, &file), 0);
    return (size_t)file.st_blocks * 512;
}

START_TEST(a_piece_is_freed_once_its_last_descriptor_is_closed)
{
    CUmemGenericAllocationHandle kept, given, again;
    int watched, fd;
    start("1");
    OK(cuMemCreate(&kept, 2 * MIB, &exportable, 0));
    OK(cuMemExportToShareableHandle(&watched, kept, by_descriptor, 0));
    OK(cuMemCreate(&given, 2 * MIB, &exportable, 0));
    OK(cuMemExportToShareableHandle(&fd, given, by_descriptor, 0));
    for (int round = 0; round < 2; round++) {
        uint32_t *words = map_piece(given);
        ck_assert_uint_eq(*words, round ? UINT32_MAX : 0);
        memset(words, 0xFF, 2 * MIB);
        OK(cuMemUnmap(ADDRESS(words), 2 * MIB));
        OK(cuMemRelease(given));
        if (!round)
            OK(cuMemImportFromShareableHandle(&given, (void *)(intptr_t)fd, by_descriptor));
    }
    ck_assert_uint_ge(bytes_in_use(watched), 2 * MIB);
    close(fd);
    OK(cuMemCreate(&again, 2 * MIB, &exportable, 0));
    ck_assert_uint_lt(bytes_in_use(watched), MIB);
}
END_TEST

/* A daemon closes what it does not know, and opens files of its own under the same numbers. */
START_TEST(a_memory_file_that_the_program_closed_is_not_mistaken_for_its_own)
{
    CUmemGenericAllocationHandle old, new;
    int fd;
    start("1");
    const int own = open("/proc/self/exe", O_RDONLY), next = dup(own);
    close(next);
    OK(cuMemCreate(&old, 2 * MIB, &exportable, 0));
    uint32_t *word = map_piece(old);
    *word = 9;
    ck_assert_int_ge(fcntl(next, F_GETFD), 0);
    ck_assert_int_eq(dup2(own, next), next);
    FAILS(cuMemExportToShareableHandle(&fd, old, by_descriptor, 0), OPERATING_SYSTEM);
    OK(cuMemCreate(&new, 2 * MIB, &exportable, 0));
    ck_assert_uint_eq(*map_piece(new), 0);
    ck_assert_uint_eq(*word, 9);
    OK(cuMemUnmap(ADDRESS(word), 2 * MIB));
    OK(cuMemRelease(old));
    ck_assert_int_ge(fcntl(next, F_GETFD), 0);
}
END_TEST

START_TEST(a_limit_on_file_sizes_refuses_memory_and_kills_nobody)
{
    CUmemGenericAllocationHandle handle;
    start("1");
    lower_limit(RLIMIT_FSIZE, 5 * MIB);
    FAILS(cuMemCreate(&handle, 6 * MIB, &exportable, 0), OUT_OF_MEMORY);
    for (int i = 0; i < 4; i++)
        OK(cuMemCreate(&handle, 2 * MIB, &exportable, 0));
}
END_TEST

static size_t address_space_in_use(void)
{
    hd_text sizes = {0};
    ck_assert(hd_text_read_file(&sizes, "/proc/self/statm"));
    size_t pages = strtoull(sizes.data, NULL, 10);
    hd_text_free(&sizes);
    return pages * (size_t)getpagesize();
}

/* The stream is held, so that another thread does the freeing. */
START_TEST(addresses_that_a_stream_has_freed_can_be_had_at_once)
{
    const size_t bytes = 300 * MIB;
    start("1");
    CUstream stream = new_stream(0);
    for (int round = 0; round < 6; round++) {
        CUdeviceptr block;
        OK(cuMemAllocAsync(&block, bytes, stream));
        OK(cuMemsetD2D8(block, 2 * MIB, 1, 1, bytes / (2 * MIB)));
        _Atomic uint32_t *gate = hold(stream);
        OK(cuMemFreeAsync(block, stream));
        if (!round)
            lower_limit(RLIMIT_AS, address_space_in_use() + bytes - 16 * MIB);
        *gate = 1;
        if (round % 2)
            OK(cuStreamSynchronize(stream));
        while (cuStreamQuery(stream) == CUDA_ERROR_NOT_READY)
            continue;
    }
}
END_TEST

void add_footprint_tests(Suite *suite)
{
    ADD_TESTS(suite, "footprint", mappings_stop_growing_with_allocations,
              a_graphs_allocations_share_mappings, shared_memory_takes_no_descriptor_for_each_piece,
              a_piece_is_freed_once_its_last_descriptor_is_closed,
              a_memory_file_that_the_program_closed_is_not_mistaken_for_its_own,
              a_limit_on_file_sizes_refuses_memory_and_kills_nobody,
              addresses_that_a_stream_has_freed_can_be_had_at_once);
}
