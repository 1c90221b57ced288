/* A kernel that only a GPU would run cannot go missing from a program's results unnoticed. */
#include "tests/runtime/registering.h"
#include "tests/runtime/support.h"

typedef enum flaw { NO_PTX, BAD_MODULE, REFUSED_KERNEL, FOR_ANOTHER_GPU } flaw;
#define HEDDLES_FLAWS 3

static const cudaError_t errors[] = {cudaErrorNoKernelImageForDevice, cudaErrorInvalidPtx,
                                     cudaErrorInvalidPtx, cudaErrorNoKernelImageForDevice};

#define CUB_KERNEL "_ZN3cub6detail10ScanKernelIiEEvv"
#define CUB_PROBE "_ZN3cub6detail11EmptyKernelIvEEvv"

/* Returns the stub of a kernel that cannot be loaded. */
static const void *flawed(flaw how, const char *name)
{
    static struct {
        hd_text fatbin;
        fatbin_wrapper wrapper;
    } images[2], *next = images;
    hd_text ptx = {0};
    hd_text_printf(&ptx, GENERATED_HEADER ".visible .entry %s() { .reg .b16 r; %s; }\n", name,
                   how == BAD_MODULE ? "frobnicate" : "popc.b16 r, r");
    if (how == NO_PTX || how == FOR_ANOTHER_GPU)
        add_entry(&next->fatbin, MACHINE_CODE_ENTRY, how == NO_PTX ? 80 : 90, RAW, "machine code");
    else
        add_entry(&next->fatbin, PTX_ENTRY, 75, RAW, ptx.data);
    hd_text_free(&ptx);
    next->wrapper = (fatbin_wrapper){WRAPPER_MAGIC, 1, next->fatbin.data, NULL};
    void **handle = __cudaRegisterFatBinary(&next->wrapper);
    register_kernel(handle, (const char *)next, name);
    __cudaRegisterFatBinaryEnd(handle);
    return next++;
}

static int *on_device(void)
{
    void *memory;
    OK(cudaMalloc(&memory, sizeof(int)));
    return memory;
}

/* These two clear the last error, as CUB does. */
static cudaError_t launch(const void *kernel)
{
    const dim3 one = {1, 1, 1};
    cudaLaunchKernel(kernel, one, one, NULL, 0, NULL);
    return cudaGetLastError();
}

static cudaError_t ask(const void *kernel)
{
    cudaFuncGetAttributes(&(struct cudaFuncAttributes){0}, kernel);
    return cudaGetLastError();
}

static cudaError_t fetch(const int *result)
{
    return cudaMemcpy(&(int){0}, result, sizeof(int), cudaMemcpyDeviceToHost);
}

START_TEST(a_launch_that_is_ignored_fails_the_results)
{
    int *result = on_device();
    FAILS(launch(flawed((flaw)_i, "k")), errors[_i]);
    OK(hd_launch("add", result, 1, NULL));
    FAILS(fetch(result), errors[_i]);
    FAILS(fetch(result), errors[_i]);
    cudaGetErrorString(errors[_i]);
    OK(fetch(result));
}
END_TEST

START_TEST(so_does_a_question)
{
    int *result = on_device(), blocks;
    const void *kernel = flawed((flaw)(_i / 2), "k");
    FAILS(_i % 2 ? ask(kernel)
                 : cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 32, 0),
          errors[_i / 2]);
    FAILS(fetch(result), errors[_i / 2]);
}
END_TEST

START_TEST(so_does_a_node_of_a_graph)
{
    int *result = on_device();
    cudaGraph_t graph;
    cudaGraphNode_t node;
    const struct cudaKernelNodeParams params = {
        .func = (void *)flawed((flaw)_i, "k"), .gridDim = {1, 1, 1}, .blockDim = {1, 1, 1}};
    OK(cudaGraphCreate(&graph, 0));
    FAILS(cudaGraphAddKernelNode(&node, graph, NULL, 0, &params), errors[_i]);
    OK(hd_launch("add", result, 1, NULL));
    FAILS(fetch(result), errors[_i]);
    OK(cudaGraphDestroy(graph));
}
END_TEST

START_TEST(so_does_a_launch_by_handle)
{
    int *result = on_device();
    const void *stub = flawed((flaw)_i, "k");
    cudaKernel_t handle;
    cudaError_t error = cudaGetKernel(&handle, stub);
    FAILS(error ? error : launch(handle), errors[_i]);
    FAILS(fetch(result), errors[_i]);
}
END_TEST

START_TEST(pinned_memory_may_be_sent_but_not_read)
{
    int *result = on_device();
    void *pinned;
    OK(cudaMallocHost(&pinned, sizeof(int)));
    FAILS(launch(flawed(NO_PTX, "k")), errors[NO_PTX]);
    OK(cudaMemcpy(result, pinned, sizeof(int), cudaMemcpyDefault));
    FAILS(cudaMemcpy(&(int){0}, pinned, sizeof(int), cudaMemcpyDefault), errors[NO_PTX]);
}
END_TEST

enum { WAYS_TO_READ = 7 };

START_TEST(every_way_to_results_meets_it)
{
    hd_use_devices("sm_80,sm_80");
    OK(cudaSetDevice(1));
    int *elsewhere = on_device();
    OK(cudaSetDevice(0));
    int *result = on_device();
    cudaEvent_t event = hd_new_event();
    FAILS(launch(flawed(NO_PTX, "k")), errors[NO_PTX]);
    OK(cudaEventRecord(event, NULL));
    cudaError_t error = cudaErrorNotReady;
    while (error == cudaErrorNotReady)
        error = _i == 0   ? cudaDeviceSynchronize()
                : _i == 1 ? cudaStreamSynchronize(NULL)
                : _i == 2 ? cudaStreamQuery(NULL)
                : _i == 3 ? cudaEventSynchronize(event)
                : _i == 4 ? cudaEventQuery(event)
                : _i == 5 ? (cudaSetDevice(1), cudaStreamWaitEvent(NULL, event, 0))
                          : (cudaSetDevice(1), cudaMemcpyPeer(elsewhere, 1, result, 0, 1));
    FAILS(error, errors[NO_PTX]);
}
END_TEST

START_TEST(a_program_that_reports_the_error_goes_on)
{
    int *result = on_device();
    const void *kernel = flawed((flaw)_i, CUB_KERNEL);
    cudaGetErrorString(launch(kernel));
    OK(fetch(result));
    cudaGetErrorName(ask(kernel));
    OK(fetch(result));
    launch(kernel);
    cudaGetErrorString(cudaErrorInvalidValue);
    FAILS(fetch(result), errors[_i]);
}
END_TEST

START_TEST(a_report_does_not_speak_for_another_image)
{
    int *result = on_device();
    launch(flawed(NO_PTX, "ignored"));
    cudaGetErrorString(launch(flawed(NO_PTX, "reported")));
    FAILS(fetch(result), errors[NO_PTX]);
}
END_TEST

START_TEST(a_program_may_probe_and_choose_another_kernel)
{
    const void *kernel = flawed((flaw)_i, "k");
    FAILS(ask(kernel), errors[_i]); /* before there is anything to compute on */
    int *result = on_device(), value = 4;
    OK(fetch(result));
    FAILS(ask(kernel), errors[_i]);
    OK(cudaFree(on_device()));
    OK(cudaMemcpy(result, &value, sizeof value, cudaMemcpyHostToDevice));
    OK(hd_launch("add", result, 1, NULL));
    OK(cudaMemcpy(&value, result, sizeof value, cudaMemcpyDeviceToHost));
    ck_assert_int_eq(value, 5);
}
END_TEST

START_TEST(a_failure_of_cub_lasts)
{
    FAILS(ask(flawed((flaw)_i, CUB_KERNEL)), errors[_i]);
    int *result = on_device();
    OK(hd_launch("add", result, 1, NULL));
    FAILS(fetch(result), errors[_i]);
    cudaGetErrorString(errors[_i]);
    FAILS(fetch(result), errors[_i]);
    OK(cudaDeviceReset());
    OK(fetch(on_device()));
}
END_TEST

START_TEST(no_report_speaks_for_all_users_of_cub)
{
    int *result = on_device();
    cudaGetErrorString(ask(flawed((flaw)_i, CUB_PROBE)));
    FAILS(fetch(result), _i == FOR_ANOTHER_GPU ? cudaSuccess : errors[_i]);
}
END_TEST

START_TEST(cub_is_known_in_a_wrapped_namespace)
{
    const char *names[] = {"_ZN4mine3cub10ScanKernelEv", "_ZN5a3cub4cube10ScanKernelEv"};
    int *result = on_device();
    FAILS(ask(flawed(NO_PTX, names[_i])), errors[NO_PTX]);
    OK(hd_launch("add", result, 1, NULL));
    FAILS(fetch(result), _i ? cudaSuccess : errors[NO_PTX]);
}
END_TEST

START_TEST(what_a_gpu_would_refuse_too_is_only_returned)
{
    int *result = on_device();
    const void *kernel = flawed(FOR_ANOTHER_GPU, "k");
    FAILS(launch(kernel), cudaErrorNoKernelImageForDevice);
    FAILS(ask(kernel), cudaErrorNoKernelImageForDevice);
    FAILS(launch(result), cudaErrorInvalidDeviceFunction);
    OK(fetch(result));
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("omission");
    TCase *ignored = hd_test_case(suite, "ignored"), *noticed = hd_test_case(suite, "noticed");
    tcase_add_loop_test(ignored, a_launch_that_is_ignored_fails_the_results, 0, HEDDLES_FLAWS);
    tcase_add_loop_test(ignored, so_does_a_question, 0, 2 * HEDDLES_FLAWS);
    tcase_add_loop_test(ignored, so_does_a_node_of_a_graph, 0, HEDDLES_FLAWS);
    tcase_add_loop_test(ignored, so_does_a_launch_by_handle, 0, HEDDLES_FLAWS);
    tcase_add_test(ignored, pinned_memory_may_be_sent_but_not_read);
    tcase_add_loop_test(ignored, no_report_speaks_for_all_users_of_cub, 0, HEDDLES_FLAWS + 1);
    tcase_add_loop_test(ignored, cub_is_known_in_a_wrapped_namespace, 0, 2);
    tcase_add_loop_test(ignored, every_way_to_results_meets_it, 0, WAYS_TO_READ);
    tcase_add_test(ignored, a_report_does_not_speak_for_another_image);
    tcase_add_loop_test(ignored, a_failure_of_cub_lasts, 0, HEDDLES_FLAWS + 1);
    tcase_add_loop_test(noticed, a_program_that_reports_the_error_goes_on, 0, HEDDLES_FLAWS);
    tcase_add_loop_test(noticed, a_program_may_probe_and_choose_another_kernel, 0, HEDDLES_FLAWS);
    tcase_add_test(noticed, what_a_gpu_would_refuse_too_is_only_returned);
    return suite;
}
