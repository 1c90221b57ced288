/* Contexts: the stack, primary contexts, limits, peers and faults. */
#include "tests/driver/support.h"

#include <unistd.h>

static CUdevice current_device(void)
{
    CUdevice device;
    OK(cuCtxGetDevice(&device));
    return device;
}

START_TEST(contexts_form_a_stack)
{
    session first = start("2"), second = open_device(1);
    CUcontext context;
    CUdeviceptr address;
    ck_assert_int_eq(current_device(), 1);
    OK(cuCtxPopCurrent(&context));
    ck_assert_ptr_eq(context, second.context);
    ck_assert_int_eq(current_device(), 0);
    OK(cuCtxSetCurrent(second.context));
    OK(cuCtxPushCurrent(first.context));
    OK(cuCtxDestroy(first.context));
    ck_assert_int_eq(current_device(), 1);
    OK(cuCtxSetCurrent(NULL));
    FAILS(cuCtxPopCurrent(&context), INVALID_CONTEXT);
    FAILS(cuMemAlloc(&address, 1), INVALID_CONTEXT);
    FAILS(cuStreamSynchronize(NULL), INVALID_CONTEXT);
    FAILS(cuCtxPushCurrent(first.context), INVALID_CONTEXT);
    FAILS(cuCtxDestroy(first.context), INVALID_CONTEXT);
    FAILS(cuCtxSetCurrent((CUcontext)second.module), INVALID_CONTEXT);
    FAILS(cuCtxCreate(&context, NULL, CU_CTX_SCHED_SPIN | CU_CTX_SCHED_YIELD, 0), INVALID_VALUE);
    FAILS(cuCtxCreate(&context, NULL, 0, 2), INVALID_DEVICE);
}
END_TEST

static session shared_session;

static void destroy_shared_context(size_t index)
{
    (void)index;
    FAILS(cuCtxSynchronize(), INVALID_CONTEXT);
    OK(cuCtxDestroy(shared_session.context));
}

START_TEST(destroying_a_context_frees_what_it_owns)
{
    session survivor = start("1");
    size_t before = free_memory();
    shared_session = open_device(0);
    CUstream stream = new_stream(0);
    CUevent event = new_event(0);
    CUfunction function = kernel_of(shared_session, "empty");
    CUdeviceptr address;
    OK(cuMemAlloc(&address, 64 * MIB));
    ck_assert_uint_eq(free_memory(), before - 64 * MIB);
    run_threads(1, destroy_shared_context);
    FAILS(cuCtxSynchronize(), CONTEXT_IS_DESTROYED);
    OK(cuCtxSetCurrent(survivor.context));
    ck_assert_uint_eq(free_memory(), before);
    FAILS(cuStreamQuery(stream), INVALID_HANDLE);
    FAILS(cuEventQuery(event), INVALID_HANDLE);
    FAILS(cuModuleUnload(shared_session.module), INVALID_HANDLE);
    FAILS(run(function, NULL, 0, 0), INVALID_HANDLE);
    FAILS(cuMemFree(address), INVALID_VALUE);
}
END_TEST

static bool primary_is_active(void)
{
    unsigned int flags;
    int active;
    OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
    return active;
}

START_TEST(the_primary_context_is_counted_and_resets)
{
    OK(cuInit(0));
    CUcontext first, second;
    CUdeviceptr address;
    unsigned int flags;
    ck_assert(!primary_is_active());
    FAILS(cuDevicePrimaryCtxRelease(0), INVALID_CONTEXT);
    OK(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_BLOCKING_SYNC));
    OK(cuDevicePrimaryCtxRetain(&first, 0));
    OK(cuDevicePrimaryCtxRetain(&second, 0));
    ck_assert_ptr_eq(first, second);
    FAILS(cuCtxDestroy(first), INVALID_CONTEXT);
    OK(cuCtxSetCurrent(first));
    OK(cuCtxGetFlags(&flags));
    ck_assert_uint_eq(flags, CU_CTX_SCHED_BLOCKING_SYNC);
    OK(cuMemAlloc(&address, 1));
    OK(cuDevicePrimaryCtxReset(0));
    ck_assert(!primary_is_active());
    FAILS(cuMemFree(address), INVALID_VALUE);
    OK(cuMemAlloc(&address, 1));
    OK(cuDevicePrimaryCtxRelease(0));
    ck_assert(primary_is_active());
    OK(cuDevicePrimaryCtxRelease(0));
    ck_assert(!primary_is_active());
    FAILS(cuMemAlloc(&address, 1), CONTEXT_IS_DESTROYED);
}
END_TEST

static uint64_t device_malloc(session where, _Atomic uint32_t *slot, uint32_t size)
{
    OK(run(kernel_of(where, "reallocate"), NULL, ADDRESS(slot), size));
    OK(cuCtxSynchronize());
    return slot[0] | (uint64_t)slot[1] << 32;
}

START_TEST(limits_are_kept_and_bound_the_heap)
{
    session where = start("1");
    size_t value;
    OK(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 4096));
    OK(cuCtxGetLimit(&value, CU_LIMIT_STACK_SIZE));
    ck_assert_uint_eq(value, 4096);
    FAILS(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 512 * 1024 + 1), INVALID_VALUE);
    FAILS(cuCtxSetLimit(CU_LIMIT_MAX, 1), UNSUPPORTED_LIMIT);
    OK(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, MIB));
    _Atomic uint32_t *slot = new_words(2);
    ck_assert_uint_ne(device_malloc(where, slot, MIB), 0);
    ck_assert_uint_ne(device_malloc(where, slot, MIB), 0);
    ck_assert_uint_eq(device_malloc(where, slot, MIB + 1), 0);
    FAILS(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 2 * MIB), INVALID_VALUE);
}
END_TEST

START_TEST(peers_reach_each_other)
{
    session first = start("2");
    CUdeviceptr here, there;
    OK(cuMemAlloc(&here, 4));
    session second = open_device(1);
    OK(cuMemAlloc(&there, 4));
    OK(cuMemsetD32(there, 2, 1));
    OK(cuCtxSetCurrent(first.context));
    FAILS(cuCtxDisablePeerAccess(second.context), PEER_ACCESS_NOT_ENABLED);
    OK(cuCtxEnablePeerAccess(second.context, 0));
    FAILS(cuCtxEnablePeerAccess(second.context, 0), PEER_ACCESS_ALREADY_ENABLED);
    FAILS(run(kernel_of(second, "mix"), NULL, there, 1), INVALID_HANDLE);
    OK(run(kernel_of(first, "mix"), NULL, there, 1));
    OK(cuMemcpyPeer(here, first.context, there, second.context, 4));
    ck_assert_uint_eq(read_word(here), 63);
    OK(cuCtxDisablePeerAccess(second.context));
}
END_TEST

static void note_status(CUstream stream, CUresult status, void *seen)
{
    (void)stream;
    *(CUresult *)seen = status;
}

START_TEST(a_fault_sticks_to_its_own_context)
{
    int errors = divert(STDERR_FILENO);
    session healthy = start("1");
    _Atomic uint32_t *word = new_words(1);
    session faulty = open_device(0);
    CUresult seen = CUDA_SUCCESS;
    CUdeviceptr address;
    CUfunction mix = kernel_of(faulty, "mix");
    _Atomic uint32_t *gate = hold(NULL);
    OK(run(mix, NULL, 8, 1));
    OK(run(mix, NULL, ADDRESS(word), 1));
    OK(cuStreamAddCallback(NULL, note_status, &seen, 0));
    *gate = 1;
    FAILS(cuCtxSynchronize(), ILLEGAL_ADDRESS);
    FAILS(seen, ILLEGAL_ADDRESS);
    ck_assert_uint_eq(*word, 0);
    FAILS(cuMemAlloc(&address, 1), ILLEGAL_ADDRESS);
    FAILS(run(mix, NULL, ADDRESS(word), 1), ILLEGAL_ADDRESS);
    ck_assert_ptr_nonnull(strstr(diverted_text(errors), "kernel mix"));
    OK(cuCtxDestroy(faulty.context));
    OK(run(kernel_of(healthy, "mix"), NULL, ADDRESS(word), 9));
    OK(cuCtxSynchronize());
    ck_assert_uint_eq(*word, 9);
}
END_TEST

START_TEST(output_appears_at_synchronization)
{
    int output = divert(STDOUT_FILENO);
    session where = start("1");
    _Atomic uint32_t *word = new_words(1);
    OK(run(kernel_of(where, "greet"), NULL, 0, 0));
    OK(run(kernel_of(where, "count_threads"), NULL, ADDRESS(word), 0));
    while (!*word)
        usleep(100);
    ck_assert_str_eq(diverted_text(output), "");
    OK(cuStreamSynchronize(NULL));
    ck_assert_str_eq(diverted_text(output), "kernel\n");
    OK(run(kernel_of(where, "greet"), NULL, 0, 0));
    OK(cuCtxDestroy(where.context));
    ck_assert_str_eq(diverted_text(output), "kernel\nkernel\n");
}
END_TEST

void add_context_tests(Suite *suite)
{
    ADD_TESTS(suite, "context", contexts_form_a_stack, destroying_a_context_frees_what_it_owns,
              the_primary_context_is_counted_and_resets, limits_are_kept_and_bound_the_heap,
              peers_reach_each_other, a_fault_sticks_to_its_own_context,
              output_appears_at_synchronization);
}
