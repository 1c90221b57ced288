/* Stream-ordered allocation and virtual memory. */
#include "tests/driver/support.h"

static const CUmemLocation first_device = {CU_MEM_LOCATION_TYPE_DEVICE, 0};

static cuuint64_t pool_attribute(CUmemoryPool pool, CUmemPool_attribute which)
{
    cuuint64_t value;
    OK(cuMemPoolGetAttribute(pool, which, &value));
    return value;
}

START_TEST(a_stream_reuses_what_it_has_freed)
{
    CUfunction mix = kernel_of(start("sm_80:memory=64M"), "mix");
    CUstream stream = new_stream(0), other = new_stream(0);
    _Atomic uint32_t *results = new_words(10), *gate = hold(stream);
    CUdeviceptr address;
    for (uint32_t i = 0; i < 10; i++) {
        OK(cuMemAllocAsync(&address, 40 * MIB, stream));
        OK(cuMemsetD32Async(address, i, 1, stream));
        OK(run(mix, stream, address, 1));
        OK(cuMemcpyDtoHAsync((void *)&results[i], address, 4, stream));
        OK(cuMemFreeAsync(address, stream));
    }
    FAILS(cuMemFreeAsync(address, stream), INVALID_VALUE);
    FAILS(cuMemAllocAsync(&address, 40 * MIB, other), OUT_OF_MEMORY);
    *gate = 1;
    OK(cuMemAllocAsync(&address, 50 * MIB, stream));
    OK(cuStreamSynchronize(stream));
    for (uint32_t i = 0; i < 10; i++)
        ck_assert_uint_eq(results[i], 31 * i + 1);
    OK(cuMemFree(address));
    ck_assert_uint_eq(free_memory(), 64 * MIB);
}
END_TEST

START_TEST(pools_keep_accounts)
{
    start("2");
    CUmemoryPool pool, initial, current;
    CUdeviceptr address, more;
    CUmemPoolProps properties = {
        .allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = first_device, .maxSize = 8 * MIB};
    OK(cuMemPoolCreate(&pool, &properties));
    FAILS(cuDeviceSetMemPool(1, pool), INVALID_VALUE);
    OK(cuDeviceSetMemPool(0, pool));
    OK(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &(cuuint64_t){4 * MIB}));
    OK(cuMemAllocAsync(&address, 8 * MIB, NULL));
    FAILS(cuMemAllocAsync(&more, 1, NULL), OUT_OF_MEMORY);
    ck_assert_uint_eq(pool_attribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT), 8 * MIB);
    OK(cuMemFreeAsync(address, NULL));
    ck_assert_uint_eq(pool_attribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT), 8 * MIB);
    OK(cuCtxSynchronize());
    ck_assert_uint_eq(pool_attribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT), 0);
    ck_assert_uint_eq(pool_attribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH), 8 * MIB);
    ck_assert_uint_eq(pool_attribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT), 4 * MIB);
    OK(cuMemPoolTrimTo(pool, 0));
    ck_assert_uint_eq(pool_attribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT), 0);

    OK(cuMemAllocFromPoolAsync(&address, 4, pool, NULL));
    OK(cuMemPoolDestroy(pool));
    OK(cuMemsetD32(address, 3, 1));
    ck_assert_uint_eq(read_word(address), 3);
    OK(cuMemFree(address));
    OK(cuDeviceGetDefaultMemPool(&initial, 0));
    OK(cuDeviceGetMemPool(&current, 0));
    ck_assert_ptr_eq(current, initial);
    FAILS(cuMemPoolDestroy(initial), INVALID_VALUE);
    FAILS(cuMemPoolTrimTo(pool, 0), INVALID_VALUE);
}
END_TEST

START_TEST(physical_memory_maps_anywhere)
{
    start("sm_80:memory=8M");
    const CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                            .location = first_device};
    CUmemAccessDesc access = {first_device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle twice, once, again;
    CUdeviceptr base;
    size_t unit;
    OK(cuMemGetAllocationGranularity(&unit, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    FAILS(cuMemCreate(&once, unit + 1, &properties, 0), INVALID_VALUE);
    FAILS(cuMemCreate(&once, 8 * MIB + unit, &properties, 0), OUT_OF_MEMORY);
    OK(cuMemCreate(&twice, unit, &properties, 0));
    OK(cuMemCreate(&once, unit, &properties, 0));
    OK(cuMemAddressReserve(&base, 3 * unit, 0, 0, 0));
    OK(cuMemMap(base, unit, 0, twice, 0));
    OK(cuMemMap(base + unit, unit, 0, once, 0));
    OK(cuMemMap(base + 2 * unit, unit, 0, twice, 0));
    FAILS(cuMemMap(base, unit, 0, once, 0), INVALID_VALUE);
    FAILS(cuMemMap(base + 3 * unit, unit, 0, once, 0), INVALID_VALUE);
    OK(cuMemRelease(twice));
    FAILS(cuMemRelease(twice), INVALID_VALUE);
    FAILS(cuMemsetD8(base, 0, 1), INVALID_VALUE);

    OK(cuMemSetAccess(base, 3 * unit, &access, 1));
    OK(cuMemsetD32(base + unit - 4, 7, 2));
    ck_assert(read_word(base + 3 * unit - 4) == 7 && read_word(base + unit) == 7);
    ck_assert_uint_eq(read_word(base), 0);
    access.flags = CU_MEM_ACCESS_FLAGS_PROT_READ;
    OK(cuMemSetAccess(base + unit, unit, &access, 1));
    FAILS(cuMemsetD8(base + unit, 0, 1), INVALID_VALUE);
    FAILS(cuMemsetD32(base + unit - 4, 0, 2), INVALID_VALUE);
    OK(cuMemRetainAllocationHandle(&again, (void *)(uintptr_t)(base + 8)));
    ck_assert_uint_eq(again, twice);

    FAILS(cuMemAddressFree(base, 3 * unit), INVALID_VALUE);
    FAILS(cuMemUnmap(base, unit / 2), INVALID_VALUE);
    OK(cuMemUnmap(base, 3 * unit));
    FAILS(cuMemcpy(ADDRESS(&unit), base, 4), INVALID_VALUE);
    OK(cuMemAddressFree(base, 3 * unit));
    OK(cuMemRelease(again));
    OK(cuMemRelease(once));
    ck_assert_uint_eq(free_memory(), 8 * MIB);
}
END_TEST

void add_pool_tests(Suite *suite)
{
    ADD_TESTS(suite, "pool", a_stream_reuses_what_it_has_freed, pools_keep_accounts,
              physical_memory_maps_anywhere);
}
