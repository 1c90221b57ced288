/* Which memory a context's kernels may use. A refusal is sticky, so each try has a context of its
 * own, on device 0; the memory comes from others. */
#include "arch/memory.h"
#include "tests/driver/support.h"

#include <sys/mman.h>
#include <unistd.h>

#define READ_WRITE CU_MEM_ACCESS_FLAGS_PROT_READWRITE
#define READ_ONLY CU_MEM_ACCESS_FLAGS_PROT_READ
#define NOTHING CU_MEM_ACCESS_FLAGS_PROT_NONE

static const char kernels[] = PTX_HEADER
    ".entry peek(.param .u64 word) { .reg .b64 %a; .reg .b32 %v;\n"
    "  ld.param.b64 %a, [word]; ld.volatile.global.b32 %v, [%a]; ret; }\n"
    ".entry poke(.param .u64 word) { .reg .b64 %a;\n"
    "  ld.param.b64 %a, [word]; st.global.b32 [%a], 7; ret; }\n"
    /* Writes the word over and over, until the gate's second word is set. */
    ".entry keep_poking(.param .u64 word, .param .u64 gate) { .reg .b64 %a, %g; .reg .b32 %v;\n"
    "  .reg .pred %p; ld.param.b64 %a, [word]; ld.param.b64 %g, [gate];\n"
    "wait: st.volatile.global.b32 [%a], 7; st.volatile.global.b32 [%g], 1;\n"
    "  ld.volatile.global.b32 %v, [%g+4]; setp.eq.b32 %p, %v, 0; @%p bra wait; ret; }\n";

static CUmemLocation device_number(int ordinal)
{
    return (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, ordinal};
}

static session open_prober(void)
{
    session opened;
    OK(cuCtxCreate(&opened.context, NULL, 0, 0));
    OK(cuModuleLoadData(&opened.module, kernels));
    return opened;
}

static bool succeeds(session where, const char *kernel, CUdeviceptr address)
{
    OK(run(kernel_of(where, kernel), NULL, address, 0));
    const CUresult status = cuCtxSynchronize();
    ck_assert(status == CUDA_SUCCESS || status == CUDA_ERROR_ILLEGAL_ADDRESS);
    return !status;
}

/* As CUmemAccess_flags. Asking about the pointer must give the same answer as trying it. */
static unsigned rights_to(CUdeviceptr address, CUcontext peer)
{
    const session prober = open_prober();
    unsigned claimed;
    if (peer)
        OK(cuCtxEnablePeerAccess(peer, 0));
    const bool is_known =
        !cuPointerGetAttribute(&claimed, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, address);
    const unsigned rights = !succeeds(prober, "peek", address)   ? NOTHING
                            : !succeeds(prober, "poke", address) ? READ_ONLY
                                                                 : READ_WRITE;
    ck_assert(!is_known || claimed == rights);
    OK(cuCtxDestroy(prober.context));
    return rights;
}

static session start_quietly(const char *devices, CUdevice device)
{
    setenv("HEDDLE_LOG", "off", 1);
    session first = start(devices);
    return device ? open_device(device) : first;
}

START_TEST(device_memory_is_its_contexts_and_its_peers)
{
    CUdeviceptr same_device, other_device, managed;
    start_quietly("2", 0);
    OK(cuMemAlloc(&same_device, 4));
    const session other = open_device(1);
    OK(cuMemAlloc(&other_device, 4));
    OK(cuMemAllocManaged(&managed, 4, CU_MEM_ATTACH_GLOBAL));
    /* rights_to excuses a pointer that the query does not know, as the host's own are. */
    unsigned claimed;
    OK(cuPointerGetAttribute(&claimed, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, other_device));
    ck_assert_uint_eq(claimed, READ_WRITE);
    ck_assert_uint_eq(rights_to(same_device, NULL), NOTHING);
    ck_assert_uint_eq(rights_to(other_device, NULL), NOTHING);
    ck_assert_uint_eq(rights_to(other_device, other.context), READ_WRITE);
    ck_assert_uint_eq(rights_to(same_device, other.context), NOTHING);
    ck_assert_uint_eq(rights_to(managed, NULL), READ_WRITE);
    ck_assert_uint_eq(rights_to(ADDRESS(new_words(1)), NULL), READ_WRITE);
    OK(cuCtxDestroy(other.context));
    ck_assert_uint_eq(rights_to(managed, NULL), NOTHING);
}
END_TEST

static void sleep_a_little(void *unused)
{
    (void)unused;
    usleep(20000);
}

START_TEST(peer_access_ends_after_the_work_that_had_it)
{
    CUdeviceptr theirs;
    const session other = start_quietly("2", 1);
    OK(cuMemAlloc(&theirs, 4));
    const session prober = open_prober();
    OK(cuCtxEnablePeerAccess(other.context, 0));
    OK(cuLaunchHostFunc(NULL, sleep_a_little, NULL));
    OK(run(kernel_of(prober, "poke"), NULL, theirs, 0));
    OK(cuCtxDisablePeerAccess(other.context));
    OK(cuCtxSynchronize());
    ck_assert_uint_eq(read_word(theirs), 7);
    ck_assert(!succeeds(prober, "poke", theirs));
}
END_TEST

START_TEST(freed_memory_is_lost_though_it_was_just_used)
{
    static const size_t sizes[] = {4, 2 * MIB, 320 * MIB};
    start_quietly("1", 0);
    for (size_t i = 0; i < 2 * HD_COUNT(sizes); i++) {
        const session prober = open_prober();
        CUdeviceptr memory;
        OK(i % 2 ? cuMemAllocAsync(&memory, sizes[i / 2], NULL)
                 : cuMemAlloc(&memory, sizes[i / 2]));
        ck_assert(succeeds(prober, "poke", memory));
        OK(i % 2 ? cuMemFreeAsync(memory, NULL) : cuMemFree(memory));
        ck_assert(!succeeds(prober, "poke", memory));
        OK(cuCtxDestroy(prober.context));
    }
}
END_TEST

/* The kernel's window outlives the memory, so its addresses must go to nobody else meanwhile. */
START_TEST(a_running_kernel_cannot_follow_freed_memory_to_its_next_owner)
{
    const session other = start_quietly("1", 0);
    _Atomic uint32_t *gate = new_words(2);
    CUdeviceptr doomed, gate_address = ADDRESS(gate), fresh;
    OK(cuMemAllocAsync(&doomed, 4 * MIB, NULL));
    const session prober = open_prober();
    OK(cuLaunchKernel(kernel_of(prober, "keep_poking"), 1, 1, 1, 1, 1, 1, 0, NULL,
                      (void *[]){&doomed, &gate_address}, NULL));
    while (!gate[0])
        usleep(100);
    OK(cuCtxSetCurrent(other.context));
    OK(cuMemFreeAsync(doomed, NULL));
    OK(cuCtxSynchronize());
    for (int i = 0; i < 600; i++) {
        OK(cuMemAllocAsync(&fresh, 300 * MIB, NULL));
        ck_assert(doomed - fresh >= 300 * MIB);
        OK(cuMemFreeAsync(fresh, NULL));
        OK(cuCtxSynchronize());
    }
    gate[1] = 1;
    OK(cuCtxDestroy(prober.context));
}
END_TEST

START_TEST(a_pool_and_a_mapping_give_each_device_its_own_access)
{
    static const CUmemAccess_flags steps[] = {READ_WRITE, READ_ONLY, NOTHING};
    const session other = start_quietly("2", 1);
    const CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                            .location = device_number(1)};
    CUmemGenericAllocationHandle handle;
    CUmemoryPool pool;
    CUdeviceptr pooled, mapped;
    OK(cuDeviceGetDefaultMemPool(&pool, 1));
    OK(cuMemAllocAsync(&pooled, 4, NULL));
    OK(cuMemCreate(&handle, 2 * MIB, &properties, 0));
    OK(cuMemAddressReserve(&mapped, 4 * MIB, 0, 0, 0));
    OK(cuMemMap(mapped, 2 * MIB, 0, handle, 0));
    OK(cuMemSetAccess(mapped, 2 * MIB, &(CUmemAccessDesc){device_number(1), READ_WRITE}, 1));
    ck_assert_uint_eq(rights_to(pooled, other.context), NOTHING);
    ck_assert_uint_eq(rights_to(mapped, other.context), NOTHING);
    for (size_t i = 0; i < HD_COUNT(steps); i++) {
        const CUmemAccessDesc access = {device_number(0), steps[i]};
        OK(cuMemPoolSetAccess(pool, &access, 1));
        OK(cuMemSetAccess(mapped, 2 * MIB, &access, 1));
        ck_assert_uint_eq(rights_to(pooled, NULL), steps[i]);
        ck_assert_uint_eq(rights_to(mapped + 2 * MIB - 4, NULL), steps[i]);
        ck_assert_uint_eq(rights_to(mapped + 2 * MIB, NULL), NOTHING);
    }
}
END_TEST

static CUdeviceptr captured_allocation(void)
{
    CUstream stream = new_stream(0);
    CUdeviceptr address;
    CUgraph graph;
    CUgraphExec exec;
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(cuMemAllocAsync(&address, 4, stream));
    OK(cuStreamEndCapture(stream, &graph));
    OK(cuGraphInstantiate(&exec, graph, 0));
    OK(cuGraphLaunch(exec, stream));
    OK(cuStreamSynchronize(stream));
    return address;
}

START_TEST(a_graphs_allocation_keeps_the_access_that_its_pool_had)
{
    CUmemoryPool pool;
    start_quietly("2", 1);
    const CUdeviceptr before = captured_allocation();
    OK(cuDeviceGetDefaultMemPool(&pool, 1));
    OK(cuMemPoolSetAccess(pool, &(CUmemAccessDesc){device_number(0), READ_WRITE}, 1));
    ck_assert_uint_eq(rights_to(captured_allocation(), NULL), READ_WRITE);
    ck_assert_uint_eq(rights_to(before, NULL), NOTHING);
}
END_TEST

START_TEST(a_graphs_allocation_is_lost_between_its_launches)
{
    start_quietly("1", 0);
    CUstream stream = new_stream(0);
    CUdeviceptr address;
    CUgraph graph;
    CUgraphExec exec;
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(cuMemAllocAsync(&address, 4 << 20, stream));
    OK(cuStreamEndCapture(stream, &graph));
    OK(cuGraphInstantiate(&exec, graph, 0));
    for (int round = 0; round < 2; round++) {
        OK(cuGraphLaunch(exec, stream));
        OK(cuStreamSynchronize(stream));
        ck_assert_uint_eq(rights_to(address, NULL), READ_WRITE);
        OK(cuMemFreeAsync(address, stream));
        OK(cuStreamSynchronize(stream));
        ck_assert_uint_eq(rights_to(address, NULL), NOTHING);
    }
}
END_TEST

START_TEST(registered_memory_ends_where_the_program_said)
{
    start_quietly("1", 0);
    uint8_t *pages =
        mmap(NULL, 3 * HD_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint8_t *fixed = pages + 2 * HD_PAGE_BYTES;
    OK(cuMemHostRegister(pages + 100, 200, 0));
    ck_assert_uint_eq(rights_to(ADDRESS(pages + 100), NULL), READ_WRITE);
    ck_assert_uint_eq(rights_to(ADDRESS(pages + 296), NULL), READ_WRITE);
    ck_assert_uint_eq(rights_to(ADDRESS(pages + 96), NULL), READ_ONLY);
    ck_assert_uint_eq(rights_to(ADDRESS(pages + 300), NULL), READ_ONLY);
    ck_assert_uint_eq(rights_to(ADDRESS(pages + HD_PAGE_BYTES), NULL), NOTHING);
    OK(cuMemHostUnregister(pages + 100));
    ck_assert_uint_eq(rights_to(ADDRESS(pages + 100), NULL), NOTHING);

    ck_assert_int_eq(mprotect(fixed, HD_PAGE_BYTES, PROT_READ), 0);
    FAILS(cuMemHostRegister(pages, 3 * HD_PAGE_BYTES, 0), INVALID_VALUE);
    OK(cuMemHostRegister(pages, 3 * HD_PAGE_BYTES, CU_MEMHOSTREGISTER_READ_ONLY));
    ck_assert_uint_eq(rights_to(ADDRESS(pages), NULL), READ_ONLY);
    OK(cuMemHostUnregister(pages));
    ck_assert_int_eq(mprotect(fixed, HD_PAGE_BYTES, PROT_NONE), 0);
    FAILS(cuMemHostRegister(fixed, HD_PAGE_BYTES, CU_MEMHOSTREGISTER_READ_ONLY), INVALID_VALUE);
}
END_TEST

START_TEST(a_pageable_device_may_use_the_hosts_memory_and_no_more)
{
    static const uint32_t constant = 1;
    uint32_t word = 0;
    CUdeviceptr theirs;
    int shares;
    start_quietly("sm_80:pageable,sm_80", 0);
    OK(cuMemAlloc(&theirs, 4));
    for (CUdevice device = 0; device < 2; device++) {
        OK(cuDeviceGetAttribute(&shares, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device));
        ck_assert_int_eq(shares, !device);
        OK(cuDeviceGetAttribute(
            &shares, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES, device));
        ck_assert_int_eq(shares, !device);
    }
    ck_assert_uint_eq(rights_to(ADDRESS(&word), NULL), READ_WRITE);
    ck_assert_uint_eq(word, 7);
    ck_assert_uint_eq(rights_to(theirs, NULL), NOTHING);
    OK(cuMemPrefetchAsync(ADDRESS(&word), 4, device_number(0), 0, NULL));
    OK(cuMemAdvise(ADDRESS(&word), 4, CU_MEM_ADVISE_SET_ACCESSED_BY, device_number(0)));
    FAILS(cuMemPrefetchAsync(ADDRESS(&word), 4, device_number(1), 0, NULL), INVALID_VALUE);
    OK(cuMemHostRegister((void *)&constant, 4, 0));
    ck_assert_uint_eq(rights_to(ADDRESS(&constant), NULL), READ_ONLY);
}
END_TEST

void add_reach_tests(Suite *suite)
{
    ADD_TESTS(suite, "reach", device_memory_is_its_contexts_and_its_peers,
              peer_access_ends_after_the_work_that_had_it,
              freed_memory_is_lost_though_it_was_just_used,
              a_running_kernel_cannot_follow_freed_memory_to_its_next_owner,
              a_pool_and_a_mapping_give_each_device_its_own_access,
              a_graphs_allocation_keeps_the_access_that_its_pool_had,
              a_graphs_allocation_is_lost_between_its_launches,
              registered_memory_ends_where_the_program_said,
              a_pageable_device_may_use_the_hosts_memory_and_no_more);
}
