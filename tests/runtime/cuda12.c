/* libcudart.so.12, loaded beside libcudart.so.13. */
#include "tests/runtime/support.h"
#include "util/system.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

static void *find_12(const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lib/heddle/libcudart.so.12", hd_install_prefix());
    void *library = dlopen(path, RTLD_NOW);
    ck_assert_msg(library, "%s", dlerror());
    void *symbol = dlvsym(library, name, "libcudart.so.12");
    ck_assert_msg(symbol, "%s is missing", name);
    return symbol;
}

/* CALL_12(name, (types))(arguments) */
#define CALL_12(name, types) ((cudaError_t(*) types)find_12(#name))

START_TEST(shares_the_runtime)
{
    int version;
    void *memory;
    OK(CALL_12(cudaRuntimeGetVersion, (int *))(&version));
    ck_assert_int_eq(version, 12090);
    OK(CALL_12(cudaMalloc, (void **, size_t))(&memory, 8));
    OK(CALL_12(cudaThreadSynchronize, (void))());
    OK(cudaFree(memory));
    FAILS(CALL_12(cudaFree, (void *))(memory), cudaErrorInvalidValue);
    FAILS(cudaGetLastError(), cudaErrorInvalidValue);
}
END_TEST

START_TEST(structures_keep_their_sizes)
{
    /* Positions, in ints, in CUDA 12's cudaDeviceProp. */
    enum { WARP_SIZE = 77, CLOCK_RATE = 87, MAJOR = 90, PROCESSORS = 97, END_OF_PROPERTIES = 258 };
    hd_use_devices("sm_86:sms=5");
    _Alignas(8) int words[300];
    memset(words, -1, sizeof words);
    OK(CALL_12(cudaGetDeviceProperties_v2, (void *, int))(words, 0));
    ck_assert_int_eq(words[WARP_SIZE], 32);
    ck_assert_int_gt(words[CLOCK_RATE], 0);
    ck_assert_int_eq(words[MAJOR] * 10 + words[MAJOR + 1], 86);
    ck_assert_int_eq(words[PROCESSORS], 5);
    ck_assert_int_eq(words[END_OF_PROPERTIES - 1], 0);
    ck_assert_int_eq(words[END_OF_PROPERTIES], -1);

    memset(words, -1, sizeof words);
    OK(CALL_12(cudaPointerGetAttributes, (void *, void *))(words, hd_new_ints(1)));
    ck_assert_int_eq(words[0], cudaMemoryTypeManaged);
    ck_assert_int_eq(words[6], -1);
    FAILS(CALL_12(cudaPointerGetAttributes, (void *, void *))(NULL, words), cudaErrorInvalidValue);
}
END_TEST

START_TEST(signatures_stay_as_they_were)
{
    int *values = hd_new_ints(1024), location;
    OK(CALL_12(cudaMemPrefetchAsync_ptsz,
               (void *, size_t, int, cudaStream_t))(values, 4096, cudaCpuDeviceId, NULL));
    OK(cudaDeviceSynchronize());
    OK(cudaMemRangeGetAttribute(&location, 4, cudaMemRangeAttributeLastPrefetchLocation, values,
                                4096));
    ck_assert_int_eq(location, cudaCpuDeviceId);

    cudaGraph_t graph;
    cudaGraphNode_t first, second;
    size_t count;
    struct cudaGraphNodeParams empty = {.type = cudaGraphNodeTypeEmpty};
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddEmptyNode(&first, graph, NULL, 0));
    OK(CALL_12(cudaGraphAddNode, (void *, cudaGraph_t, void *, size_t, void *))(&second, graph,
                                                                                &first, 1, &empty));
    OK(CALL_12(cudaGraphGetEdges, (cudaGraph_t, void *, void *, size_t *))(graph, NULL, NULL,
                                                                           &count));
    ck_assert_uint_eq(count, 1);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("runtime");
    TCase *cases = hd_test_case(suite, "cuda12");
    tcase_add_test(cases, shares_the_runtime);
    tcase_add_test(cases, structures_keep_their_sizes);
    tcase_add_test(cases, signatures_stay_as_they_were);
    return suite;
}
