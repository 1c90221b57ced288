/* When copies return, and how they are ordered with the work of two devices. */
#include "tests/runtime/support.h"

#include <unistd.h>

enum { BYTES = sizeof(int) };

#define ADDRESS(pointer) ((CUdeviceptr)(uintptr_t)(pointer))

static void store_late(void *word)
{
    usleep(10000);
    *(int *)word = 7;
}

static int *new_pinned(void)
{
    void *memory;
    OK(cudaMallocHost(&memory, BYTES));
    return memset(memory, 0, BYTES);
}

static int *new_on_device(int device)
{
    void *memory;
    OK(cudaSetDevice(device));
    OK(cudaMalloc(&memory, BYTES));
    OK(cudaMemset(memory, 0, BYTES));
    return memory;
}

static int read_int(const int *pointer)
{
    int value;
    OK(cudaMemcpy(&value, pointer, BYTES, cudaMemcpyDefault));
    return value;
}

static struct cudaPitchedPtr pitched(void *pointer)
{
    return (struct cudaPitchedPtr){pointer, BYTES, BYTES, 1};
}

static cudaError_t copy_batch(void *to, const void *from, enum cudaMemcpySrcAccessOrder order,
                              cudaStream_t stream)
{
    return cudaMemcpyBatchAsync(&to, &from, &(size_t){BYTES}, 1,
                                &(struct cudaMemcpyAttributes){.srcAccessOrder = order},
                                &(size_t){0}, 1, stream);
}

enum { ASYNC_FORMS = 6 };

static int copy_asynchronously(int form, int *to, int *from, cudaStream_t stream)
{
    struct cudaMemcpy3DParms box = {.srcPtr = pitched(from),
                                    .dstPtr = pitched(to),
                                    .extent = {BYTES, 1, 1},
                                    .kind = cudaMemcpyDefault};
    struct cudaMemcpy3DBatchOp op = {
        .src = {.type = cudaMemcpyOperandTypePointer, .op.ptr.ptr = from},
        .dst = {.type = cudaMemcpyOperandTypePointer, .op.ptr.ptr = to},
        .extent = {BYTES, 1, 1},
        .srcAccessOrder = cudaMemcpySrcAccessOrderStream};
    switch (form) {
    case 0: return cudaMemcpyAsync(to, from, BYTES, cudaMemcpyDefault, stream);
    case 1: return cudaMemcpy2DAsync(to, BYTES, from, BYTES, BYTES, 1, cudaMemcpyDefault, stream);
    case 2: return cudaMemcpy3DAsync(&box, stream);
    case 3: return cuMemcpyAsync(ADDRESS(to), ADDRESS(from), BYTES, stream);
    case 4: return copy_batch(to, from, cudaMemcpySrcAccessOrderStream, stream);
    default: return cudaMemcpy3DBatchAsync(1, &op, 0, stream);
    }
}

/* Two words of host memory that CUDA knows in each way, or does not know. */
static void make_host_words(int *words[5][2])
{
    static int pageable[2], registered[2];
    OK(cudaHostRegister(registered, sizeof registered, 0));
    CUmemLocation host = {.type = CU_MEM_LOCATION_TYPE_HOST_NUMA};
    CUmemoryPool pool;
    CUdeviceptr pooled, mapped;
    OK(cuMemPoolCreate(
        &pool, &(CUmemPoolProps){.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = host}));
    OK(cuMemAllocFromPoolAsync(&pooled, 2 * sizeof(int), pool, NULL));
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = host};
    CUmemGenericAllocationHandle physical;
    size_t size;
    OK(cuMemGetAllocationGranularity(&size, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    OK(cuMemCreate(&physical, size, &properties, 0));
    OK(cuMemAddressReserve(&mapped, size, 0, 0, 0));
    OK(cuMemMap(mapped, size, 0, physical, 0));
    CUmemAccessDesc access[] = {
        {host, CU_MEM_ACCESS_FLAGS_PROT_READWRITE},
        {{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}};
    OK(cuMemSetAccess(mapped, size, access, HD_COUNT(access)));
    for (int i = 0; i < 2; i++) {
        words[0][i] = &pageable[i];
        words[1][i] = &registered[i];
        words[2][i] = new_pinned();
        words[3][i] = (int *)(uintptr_t)pooled + i;
        words[4][i] = (int *)(uintptr_t)mapped + i;
    }
}

START_TEST(copies_within_the_host_finish_before_they_return)
{
    int *words[5][2], form = 0;
    make_host_words(words);
    cudaStream_t stream = hd_new_stream(cudaStreamNonBlocking);
    for (size_t i = 0; i < HD_COUNT(words); i++) {
        for (size_t j = 0; j < HD_COUNT(words); j++, form = (form + 1) % ASYNC_FORMS) {
            int *to = words[i][0], *from = words[j][1];
            *to = *from = 0;
            OK(cudaLaunchHostFunc(stream, store_late, from));
            OK(copy_asynchronously(form, to, from, stream));
            ck_assert_msg(*to == 7, "from kind %zu to kind %zu, in form %d", j, i, form);
        }
    }
    int *on_device = new_on_device(0);
    OK(cudaMemset(on_device, 1, BYTES));
    for (size_t i = 0; i < HD_COUNT(words); i++) {
        OK(cudaLaunchHostFunc(NULL, store_late, words[i][0]));
        OK(cudaMemcpy(words[i][0], on_device, BYTES, cudaMemcpyDeviceToHost));
        ck_assert_int_eq(*words[i][0], 0x01010101);
    }
}
END_TEST

START_TEST(a_batch_reads_its_sources_when_it_is_told_to)
{
    int *to = new_on_device(0), *pinned = new_pinned(), pageable = 0;
    cudaStream_t stream = hd_new_stream(0);
    OK(cudaLaunchHostFunc(stream, store_late, &pageable));
    OK(copy_batch(to, &pageable, cudaMemcpySrcAccessOrderStream, stream));
    ck_assert_int_eq(read_int(to), 7);

    *pinned = 1;
    OK(cudaLaunchHostFunc(stream, store_late, &pageable));
    OK(copy_batch(to, pinned, cudaMemcpySrcAccessOrderDuringApiCall, stream));
    *pinned = 2;
    ck_assert_int_eq(read_int(to), 1);

    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    FAILS(copy_batch(to, &pageable, cudaMemcpySrcAccessOrderDuringApiCall, stream),
          cudaErrorStreamCaptureUnsupported);
}
END_TEST

extern __typeof__(cudaMemcpy) cudaMemcpy_ptds;

enum { ARRAY_FORMS = 10, ORDERED_FORMS = 12 };

/* From device 0 to device 1, whose array is a halfway house. */
static int copy_across(int form, int *to, int *from, cudaArray_t array)
{
    struct cudaMemcpy3DPeerParms peers = {
        .srcPtr = pitched(from), .dstPtr = pitched(to), .dstDevice = 1, .extent = {BYTES, 1, 1}};
    struct cudaMemcpy3DParms box = {.srcPtr = pitched(from),
                                    .dstPtr = pitched(to),
                                    .extent = {BYTES, 1, 1},
                                    .kind = cudaMemcpyDeviceToDevice};
    switch (form) {
    case 0: return cudaMemcpy(to, from, BYTES, cudaMemcpyDefault);
    case 1: return cudaMemcpy(to, from, BYTES, cudaMemcpyDeviceToDevice);
    case 2: return cudaMemcpy_ptds(to, from, BYTES, cudaMemcpyDefault);
    case 3: return cudaMemcpy2D(to, BYTES, from, BYTES, BYTES, 1, cudaMemcpyDefault);
    case 4: return cudaMemcpy3D(&box);
    case 5: return cudaMemcpyPeer(to, 1, from, 0, BYTES);
    case 6: return cudaMemcpy3DPeer(&peers);
    case 7: return cuMemcpy(ADDRESS(to), ADDRESS(from), BYTES);
    case 8: return cuMemcpyDtoD(ADDRESS(to), ADDRESS(from), BYTES);
    case 9: return cudaMemcpyAsync(to, from, BYTES, cudaMemcpyDefault, NULL);
    case ARRAY_FORMS:
        OK(cudaMemcpy2DToArray(array, 0, 0, from, BYTES, BYTES, 1, cudaMemcpyDefault));
        return cudaMemcpy2DFromArray(to, BYTES, array, 0, 0, BYTES, 1, cudaMemcpyDefault);
    default:
        OK(cuMemcpyDtoA((CUarray)array, 0, ADDRESS(from), BYTES));
        return cuMemcpyAtoD(ADDRESS(to), (CUarray)array, 0, BYTES);
    }
}

static void append_digit(int device, cudaStream_t stream, int *number, int digit)
{
    OK(cudaSetDevice(device));
    OK(hd_launch("digit", number, digit, stream));
}

START_TEST(copies_between_devices_are_ordered_on_both)
{
    hd_use_devices("3");
    cudaStream_t early[2], late[2];
    for (int device = 0; device < 2; device++) {
        OK(cudaSetDevice(device));
        early[device] = hd_new_stream(cudaStreamNonBlocking);
        late[device] = hd_new_stream(cudaStreamNonBlocking);
    }
    for (int round = 0; round < 3 * ORDERED_FORMS; round++) {
        int form = round / 3, current = round % 3, held = (form + current) % 2;
        int *from = new_on_device(0), *to = new_on_device(1);
        if (round % 2) {
            OK(cudaMallocAsync((void **)&from, BYTES, early[0]));
            OK(cudaMemsetAsync(from, 0, BYTES, early[0]));
        }
        cudaArray_t array;
        OK(cudaMallocArray(&array, &(struct cudaChannelFormatDesc){32, 0, 0, 0, 0}, 1, 0, 0));
        if (form >= ARRAY_FORMS) /* whose second copy stays within device 1 */
            current = 1;
        sem_t gate;
        hd_close_gate(&gate, early[held]);
        append_digit(0, early[0], from, 1);
        append_digit(1, early[1], to, 9);
        OK(cudaSetDevice(current));
        OK(copy_across(form, to, from, array));
        append_digit(0, late[0], from, 2);
        append_digit(1, form >= ARRAY_FORMS ? NULL : late[1], to, 3);
        hd_open_gate(&gate);
        for (int device = 0; device < 2; device++) {
            OK(cudaSetDevice(device));
            OK(cudaDeviceSynchronize());
        }
        ck_assert_msg(read_int(from) == 12 && read_int(to) == 13, "form %d, on device %d", form,
                      current);
    }
}
END_TEST

START_TEST(asynchronous_copies_between_devices_overlap)
{
    hd_use_devices("2");
    int *from = new_on_device(0);
    OK(cudaMemset(from, 1, BYTES));
    sem_t gate;
    hd_close_gate(&gate, hd_new_stream(0));
    int *to = new_on_device(1);
    cudaStream_t stream = hd_new_stream(0);
    for (int form = 0; form < ASYNC_FORMS; form++)
        OK(copy_asynchronously(form, to, from, stream));
    OK(cudaMemcpyPeerAsync(to, 1, from, 0, BYTES, NULL));
    ck_assert_int_eq(read_int(to), 0x01010101);

    OK(cudaSetDevice(0));
    OK(cudaMemcpy(to, from, BYTES, cudaMemcpyDefault));
    OK(cudaSetDevice(1));
    FAILS(cudaStreamQuery(NULL), cudaErrorNotReady);
    hd_open_gate(&gate);
    OK(cudaStreamSynchronize(NULL));
}
END_TEST

START_TEST(a_copy_between_devices_meets_the_faults_and_captures_of_both)
{
    hd_use_devices("2");
    OK(setenv("HEDDLE_LOG", "off", 1));
    int *from = new_on_device(0);
    cudaStream_t stream = hd_new_stream(0);
    int *to = new_on_device(1);
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    FAILS(cudaMemcpy(to, from, BYTES, cudaMemcpyDefault), cudaErrorStreamCaptureImplicit);
    FAILS(cudaStreamEndCapture(stream, &(cudaGraph_t){0}), cudaErrorStreamCaptureInvalidated);

    OK(cudaSetDevice(0));
    OK(hd_launch("trap", NULL, 0, NULL));
    FAILS(cudaDeviceSynchronize(), cudaErrorLaunchFailure);
    OK(cudaSetDevice(1));
    FAILS(cudaMemcpy(to, from, BYTES, cudaMemcpyDefault), cudaErrorLaunchFailure);
    OK(cudaDeviceSynchronize());
}
END_TEST

START_TEST(any_call_in_the_legacy_stream_orders_the_blocking_ones)
{
    cudaStream_t first = hd_new_stream(0), second = hd_new_stream(0);
    cudaEvent_t complete = hd_new_event();
    for (int call = 0; call < 3; call++) {
        int *number = hd_new_ints(1);
        sem_t gate;
        hd_close_gate(&gate, first);
        OK(hd_launch("digit", number, 1, first));
        OK(call == 0   ? cudaStreamWaitEvent(NULL, complete, 0)
           : call == 1 ? cudaStreamAttachMemAsync(NULL, number, 0, cudaMemAttachGlobal)
                       : cudaMemPrefetchAsync(
                             number, BYTES, (struct cudaMemLocation){cudaMemLocationTypeDevice, 0},
                             0, NULL));
        OK(cudaEventRecord(complete, second));
        FAILS(cudaEventQuery(complete), cudaErrorNotReady);
        OK(hd_launch("digit", number, 2, second));
        hd_open_gate(&gate);
        OK(cudaDeviceSynchronize());
        ck_assert_int_eq(*number, 12);
    }
}
END_TEST

START_TEST(only_kernels_need_a_stream_of_the_current_device)
{
    hd_use_devices("2");
    OK(setenv("HEDDLE_LOG", "off", 1));
    int *number = hd_new_ints(2), one = 1;
    cudaStream_t stream = hd_new_stream(0);
    cudaEvent_t start = hd_new_event(), stop = hd_new_event();
    OK(cudaSetDevice(1));
    cudaEvent_t local = hd_new_event();
    dim3 unit = {1, 1, 1};
    void *arguments[] = {&number, &one};
    cudaLaunchConfig_t config = {.gridDim = unit, .blockDim = unit, .stream = stream};
    FAILS(hd_launch("add", number, 1, stream), cudaErrorInvalidResourceHandle);
    FAILS(cudaLaunchCooperativeKernel(hd_kernel("add"), unit, unit, arguments, 0, stream),
          cudaErrorInvalidResourceHandle);
    FAILS(cudaLaunchKernelExC(&config, hd_kernel("add"), arguments),
          cudaErrorInvalidResourceHandle);
    FAILS(cudaGetLastError(), cudaErrorInvalidResourceHandle);
    cudaLaunchAttribute completion = {.id = cudaLaunchAttributeLaunchCompletionEvent,
                                      .val.launchCompletionEvent.event = start};
    config = (cudaLaunchConfig_t){unit, unit, 0, NULL, &completion, 1};
    FAILS(cudaLaunchKernelExC(&config, hd_kernel("add"), arguments),
          cudaErrorInvalidResourceHandle);
    OK(cudaDeviceSynchronize());

    FAILS(cudaEventRecord(local, stream), cudaErrorInvalidResourceHandle);
    OK(cudaEventRecord(local, NULL));
    OK(cudaEventRecord(start, stream));
    OK(cudaStreamWaitEvent(stream, local, 0));
    /* The driver takes the context of a library's kernel from the stream. */
    OK(cuLaunchKernel((CUfunction)hd_kernel("add"), 1, 1, 1, 1, 1, 1, 0, stream, arguments, NULL));
    OK(cudaMemcpyAsync(number + 1, number, BYTES, cudaMemcpyDefault, stream));
    OK(cudaEventRecord(stop, stream));
    OK(cudaEventSynchronize(stop));
    OK(cudaEventQuery(stop));
    ck_assert_int_eq(number[1], 1);
    OK(cudaEventElapsedTime(&(float){0}, start, stop));
    FAILS(cudaEventElapsedTime(&(float){0}, local, stop), cudaErrorInvalidResourceHandle);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("runtime");
    TCase *cases = hd_test_case(suite, "ordering");
    tcase_add_test(cases, copies_within_the_host_finish_before_they_return);
    tcase_add_test(cases, a_batch_reads_its_sources_when_it_is_told_to);
    tcase_add_test(cases, copies_between_devices_are_ordered_on_both);
    tcase_add_test(cases, asynchronous_copies_between_devices_overlap);
    tcase_add_test(cases, a_copy_between_devices_meets_the_faults_and_captures_of_both);
    tcase_add_test(cases, any_call_in_the_legacy_stream_orders_the_blocking_ones);
    tcase_add_test(cases, only_kernels_need_a_stream_of_the_current_device);
    return suite;
}
