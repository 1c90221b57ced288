/* A registered image is read only as far as it is needed, and without holding up launches. */
#include "tests/runtime/registering.h"
#include "tests/runtime/support.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* Enough for a module to be indexed. */
enum { KERNELS = 48, KERNEL_BYTES = 25000 };

typedef struct image {
    fatbin_wrapper wrapper;
    char *pages, *payload; /* the payload starts a page of its own */
    size_t payload_size;
    void **handle;
    char stubs[KERNELS + 1], names[KERNELS][8];
    int shadow;
} image;

/* After its generated kernels comes `more`, whose kernel `extra` has the last stub. */
static hd_text module_text(uint32_t kernels, const char *more)
{
    hd_text ptx = {0};
    hd_text_puts(&ptx, GENERATED_HEADER ".global .u32 counter = 5;\n");
    for (uint32_t i = 0; i < kernels; i++)
        generate_kernel(&ptx, i, KERNEL_BYTES);
    hd_text_puts(&ptx, more);
    return ptx;
}

static void map_image(image *made, uint32_t kernels, const char *more, packing how)
{
    hd_text ptx = module_text(kernels, more), fatbin = {0};
    add_entry(&fatbin, PTX_ENTRY, 75, how, ptx.data);
    size_t page = (size_t)getpagesize(), headers = FIRST_ENTRY_AT + ENTRY_HEADER_BYTES;
    made->payload_size = fatbin.length - headers;
    made->pages = mmap(NULL, page + made->payload_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(made->pages, MAP_FAILED);
    made->payload = made->pages + page;
    made->wrapper = (fatbin_wrapper){
        WRAPPER_MAGIC, 1, memcpy(made->payload - headers, fatbin.data, fatbin.length), NULL};
    hd_text_free(&ptx);
    hd_text_free(&fatbin);
}

static void protect(const image *made, int protection)
{
    OK(mprotect(made->payload, made->payload_size, protection));
}

static void register_image(image *made, bool with_variable)
{
    made->handle = __cudaRegisterFatBinary(&made->wrapper);
    for (uint32_t i = 0; i < KERNELS; i++) {
        snprintf(made->names[i], sizeof made->names[i], "k%u", i);
        register_kernel(made->handle, &made->stubs[i], made->names[i]);
    }
    register_kernel(made->handle, &made->stubs[KERNELS], "extra");
    if (with_variable)
        __cudaRegisterVar(made->handle, (char *)&made->shadow, "counter", "counter", 0, sizeof(int),
                          0, 0);
    __cudaRegisterFatBinaryEnd(made->handle);
}

static cudaError_t launch(const image *made, int kernel, int *result, cudaStream_t stream)
{
    dim3 one = {1, 1, 1};
    return cudaLaunchKernel(&made->stubs[kernel], one, one, (void *[]){&result}, 0, stream);
}

static int run(const image *made, int kernel)
{
    int *result = hd_new_ints(1);
    OK(launch(made, kernel, result, NULL));
    OK(cudaDeviceSynchronize());
    return *result;
}

START_TEST(only_the_image_that_is_launched_is_read)
{
    static image used, with_variable, without;
    map_image(&used, 2, "", (packing)_i);
    map_image(&with_variable, 2, "", (packing)_i);
    map_image(&without, 2, "", (packing)_i);
    protect(&used, PROT_NONE);
    protect(&with_variable, PROT_NONE);
    protect(&without, PROT_NONE);
    OK(mprotect(without.pages, 1, PROT_NONE)); /* not even its headers */
#ifndef __clang__
    OK(mprotect(with_variable.pages, 1, PROT_NONE));
#endif
    register_image(&with_variable, true);
    register_image(&used, true);
    register_image(&without, false);
    hd_new_ints(1);
    protect(&used, PROT_READ);
    ck_assert_int_eq(run(&used, 1), 1);
    OK(cudaDeviceReset());
    ck_assert_int_eq(run(&used, 0), 0);
    __cudaUnregisterFatBinary(with_variable.handle);
    __cudaUnregisterFatBinary(without.handle);
}
END_TEST

static const char reads_counter[] =
    ".func (.reg .b32 r) fetch { ld.global.u32 r, [counter]; }\n"
    ".visible .entry extra(.param .u64 out) { .reg .b64 a; .reg .b32 r; .shared .b8 s[24];\n"
    "st.shared.b8 [s], 0; call (r), fetch; ld.param.u64 a, [out]; st.global.u32 [a], r; }\n";

START_TEST(a_large_module_has_its_variables_and_attributes)
{
    static image large;
    map_image(&large, KERNELS, reads_counter, (packing)_i);
    register_image(&large, true);
    ck_assert_int_eq(run(&large, KERNELS), 5);
    OK(cudaMemcpyToSymbol(&large.shadow, &(int){9}, sizeof(int), 0, cudaMemcpyHostToDevice));
    ck_assert_int_eq(run(&large, KERNELS), 9);
    struct cudaFuncAttributes attributes;
    OK(cudaFuncGetAttributes(&attributes, &large.stubs[KERNELS]));
    ck_assert_uint_eq(attributes.sharedSizeBytes, 24);

    /* The driver's own calls reach kernels that the runtime has not met. */
    cudaFunction_t function;
    CUmodule module;
    size_t offset, size;
    OK(cudaGetFuncBySymbol(&function, &large.stubs[0]));
    OK(cuFuncGetModule(&module, function));
    OK(cuModuleGetFunction(&function, module, "k7"));
    OK(cuFuncGetParamInfo(function, 0, &offset, &size));
    ck_assert_uint_eq(size, 8);
}
END_TEST

static const char broken[] = ".visible .entry extra(.param .u64 out) { frobnicate; }\n";

START_TEST(an_error_in_a_large_registered_module_fails_its_own_kernel)
{
    static image large;
    map_image(&large, KERNELS, broken, RAW);
    register_image(&large, false);
    ck_assert_int_eq(run(&large, 3), 3);
    for (int attempt = 0; attempt < 2; attempt++)
        FAILS(launch(&large, KERNELS, NULL, NULL), cudaErrorInvalidPtx);
}
END_TEST

START_TEST(any_other_module_fails_as_a_whole)
{
    static image small, large;
    map_image(&small, 2, broken, (packing)_i);
    register_image(&small, false);
    FAILS(launch(&small, 0, hd_new_ints(1), NULL), cudaErrorInvalidPtx);
    map_image(&large, KERNELS, broken, RAW);
    FAILS(cuModuleLoadData(&(CUmodule){0}, large.wrapper.image), CUDA_ERROR_INVALID_PTX);
    FAILS(cuLibraryLoadData(&(CUlibrary){0}, large.wrapper.image, NULL, NULL, 0, NULL, NULL, 0),
          CUDA_ERROR_INVALID_PTX);
}
END_TEST

/* More compressed text than Heddle keeps. */
enum { CROWD = 6, CROWD_TEXT_BYTES = 16 << 20 };

static image *register_crowd(void)
{
    static image crowd[CROWD];
    char *comment = calloc(1, CROWD_TEXT_BYTES + 1);
    ck_assert_ptr_nonnull(comment);
    map_image(crowd, 2, memset(comment, '/', CROWD_TEXT_BYTES), LZ4);
    free(comment);
    for (int i = 0; i < CROWD; i++) {
        crowd[i].wrapper = crowd[0].wrapper;
        register_image(&crowd[i], false);
    }
    return crowd;
}

static void run_crowd(const image *crowd, int kernel)
{
    for (int i = 0; i < CROWD; i++)
        ck_assert_int_eq(run(&crowd[i], kernel), kernel);
}

/* A sanitizer's allocator is not counted, so the bounds are tested only without one. */
static size_t heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static const image *shared_crowd;

static void run_shared_crowd(int thread)
{
    run_crowd(shared_crowd, thread % 2);
}

START_TEST(decompressed_text_is_dropped_and_made_again)
{
    static image small, large;
    map_image(&small, 2, reads_counter, ZSTD);
    map_image(&large, KERNELS, reads_counter, ZSTD);
    register_image(&small, true);
    register_image(&large, true);
    shared_crowd = register_crowd();
    ck_assert_int_eq(run(&small, 1), 1);
    ck_assert_int_eq(run(&large, 1), 1);
    const size_t before = heap_bytes();
    hd_on_threads(3, run_shared_crowd);
    ck_assert_uint_le(heap_bytes(), before + (size_t)CROWD * CROWD_TEXT_BYTES / 2);
    ck_assert_int_eq(run(&small, KERNELS), 5);
    ck_assert_int_eq(run(&large, KERNELS), 5);
}
END_TEST

START_TEST(a_small_module_keeps_no_parse)
{
    enum { MODULES = 8, NEARLY_LARGE = 38 };
    static image small[MODULES];
    const image *crowd = register_crowd();
    map_image(small, NEARLY_LARGE, "", LZ4);
    run_crowd(crowd, 0);
    const size_t before = heap_bytes();
    for (int i = 0; i < MODULES; i++) {
        small[i].wrapper = small[0].wrapper;
        register_image(&small[i], false);
        ck_assert_int_eq(run(&small[i], i), i);
    }
    run_crowd(crowd, 1);
    ck_assert_uint_le(heap_bytes(), before + (size_t)MODULES * NEARLY_LARGE * KERNEL_BYTES / 2);
}
END_TEST

START_TEST(a_launched_kernel_keeps_no_ir)
{
    static image large;
    map_image(&large, KERNELS, "", RAW);
    register_image(&large, false);
    ck_assert_int_eq(run(&large, 0), 0);
    const size_t before = heap_bytes();
    for (int i = 1; i < KERNELS; i++)
        ck_assert_int_eq(run(&large, i), i);
    ck_assert_uint_le(heap_bytes(), before + (size_t)KERNELS * KERNEL_BYTES * 6);
}
END_TEST

/* As after dlclose. The second launch meets code only for another shape of block. */
START_TEST(queued_work_outlives_its_image)
{
    static image large;
    char cache[] = "/tmp/heddle-loading-XXXXXX", command[64];
    OK(setenv("HEDDLE_CACHE_DIR", mkdtemp(cache), 1));
    OK(setenv("HEDDLE_JIT", "always", 1));
    map_image(&large, KERNELS, reads_counter, (packing)_i);
    register_image(&large, false);
    ck_assert_int_eq(run(&large, KERNELS), 5);
    __cudaUnregisterFatBinary(large.handle);

    register_image(&large, false);
    int *result = hd_new_ints(1);
    cudaStream_t stream = hd_new_stream(0);
    sem_t gate;
    hd_close_gate(&gate, stream);
    OK(cudaLaunchKernel(&large.stubs[KERNELS], (dim3){1, 1, 1}, (dim3){2, 1, 1},
                        (void *[]){&result}, 0, stream));
    __cudaUnregisterFatBinary(large.handle);
    protect(&large, PROT_NONE);
    if (_i != RAW) { /* reading these drops the image's text */
        const image *crowd = register_crowd();
        for (int i = 0; i < CROWD; i++)
            OK(cudaGetKernel(&(cudaKernel_t){NULL}, &crowd[i].stubs[0]));
    }
    hd_open_gate(&gate);
    OK(cudaDeviceSynchronize());
    ck_assert_int_eq(*result, 5);
    snprintf(command, sizeof command, "rm -r %s", cache);
    OK(system(command));
}
END_TEST

static image stalled, bystander;
static sem_t reading, may_read;

/* Holds the thread that reads the image, in the middle of doing so. */
static void stall(int signal)
{
    (void)signal;
    sem_post(&reading);
    while (sem_wait(&may_read) != 0)
        continue;
}

static void launch_beside_a_load(int thread)
{
    if (thread) {
        ck_assert_int_eq(run(&stalled, 20 + thread), 20 + thread);
        return;
    }
    OK(sem_wait(&reading));
    ck_assert_int_eq(run(&bystander, 1), 1);
    protect(&stalled, PROT_READ);
    OK(sem_post(&may_read));
}

/* First while the module is being indexed, then while a kernel of it is being parsed. */
START_TEST(reading_an_image_holds_up_no_other_launch)
{
    map_image(&stalled, KERNELS, "", RAW);
    map_image(&bystander, 2, "", RAW);
    register_image(&stalled, false);
    register_image(&bystander, false);
    if (_i)
        ck_assert_int_eq(run(&stalled, 2), 2);
    OK(sem_init(&reading, 0, 0));
    OK(sem_init(&may_read, 0, 0));
    OK(sigaction(SIGSEGV, &(struct sigaction){.sa_handler = stall}, NULL));
    protect(&stalled, PROT_NONE);
    hd_on_threads(3, launch_beside_a_load);
}
END_TEST

static void load_in_turn(int thread)
{
    if (thread == 0) {
        OK(sem_wait(&reading));
        usleep(50000); /* the outcome must be right however far the other thread has got */
        protect(&stalled, PROT_READ);
        OK(sem_post(&may_read));
        return;
    }
    void *address;
    OK(cudaGetSymbolAddress(&address, &stalled.shadow));
}

/* Both threads make a module, and one is dropped. They wait for the kernel to be parsed. */
START_TEST(a_managed_pointer_leads_into_the_module_that_is_kept)
{
    map_image(&stalled, KERNELS,
              ".global .attribute(.managed) .u64 pointers[2] = {generic(counter), k1};\n", RAW);
    register_image(&stalled, true);
    cudaKernel_t kernel;
    CUlibrary library;
    OK(cudaGetKernel(&kernel, &stalled.stubs[0]));
    OK(cuKernelGetLibrary(&library, kernel));
    OK(sem_init(&reading, 0, 0));
    OK(sem_init(&may_read, 0, 0));
    OK(sigaction(SIGSEGV, &(struct sigaction){.sa_handler = stall}, NULL));
    protect(&stalled, PROT_NONE);
    hd_on_threads(3, load_in_turn);
    CUdeviceptr pointers;
    void *counter;
    OK(cuLibraryGetManaged(&pointers, NULL, library, "pointers"));
    OK(cudaGetSymbolAddress(&counter, &stalled.shadow));
    ck_assert_ptr_eq(*(void **)(uintptr_t)pointers, counter);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("loading");
    TCase *lazy = hd_test_case(suite, "lazy");
    tcase_add_loop_test(lazy, only_the_image_that_is_launched_is_read, 0, PACKING_COUNT);
    tcase_add_loop_test(lazy, a_large_module_has_its_variables_and_attributes, 0, PACKING_COUNT);
    tcase_add_test(lazy, an_error_in_a_large_registered_module_fails_its_own_kernel);
    tcase_add_loop_test(lazy, any_other_module_fails_as_a_whole, 0, PACKING_COUNT);
    tcase_add_test(lazy, decompressed_text_is_dropped_and_made_again);
    tcase_add_test(lazy, a_small_module_keeps_no_parse);
    tcase_add_test(lazy, a_launched_kernel_keeps_no_ir);
    tcase_add_loop_test(lazy, queued_work_outlives_its_image, 0, PACKING_COUNT);
    tcase_add_loop_test(lazy, reading_an_image_holds_up_no_other_launch, 0, 2);
    tcase_add_test(lazy, a_managed_pointer_leads_into_the_module_that_is_kept);
    return suite;
}
