/* The ways to make and run a plan, its settings, and bad arguments. */
#include "libraries/common/elements.h"
#include "tests/libraries/fft/reference.h"
#include "util/alloc.h"
#include "util/system.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

static cufftHandle new_plan(void)
{
    cufftHandle plan;
    OK(cufftCreate(&plan));
    return plan;
}

static cufftHandle plan_1d(int n, cufftType type, int batch)
{
    cufftHandle plan;
    OK(cufftPlan1d(&plan, n, type, batch));
    return plan;
}

static const hd_signal shapes[] = {{5, {1, 1, 6}, NULL},
                                   {1, {1, 3, 6}, NULL},
                                   {1, {2, 3, 6}, NULL},
                                   {5, {1, 3, 6}, NULL},
                                   {5, {1, 3, 6}, NULL}};

/* A plan for that one of `shapes`. A null embed makes the strides count for nothing. */
static cufftHandle plan_by(size_t way, bool in_two_calls, cufftType type)
{
    cufftHandle plan = in_two_calls || way == 4 ? new_plan() : CUFFT_PLAN_NULL;
    int n[] = {3, 6};
    long long wide[] = {3, 6};
    size_t sizes[4] = {1, 1, 1, 1};
#define EITHER(way, ...)                                               \
    OK(cufftEstimate##way(__VA_ARGS__, &sizes[0]));                    \
    OK(in_two_calls ? cufftMakePlan##way(plan, __VA_ARGS__, &sizes[1]) \
                    : cufftPlan##way(&plan, __VA_ARGS__));             \
    OK(cufftGetSize##way(plan, __VA_ARGS__, &sizes[2]))
    switch (way) {
    case 0: EITHER(1d, 6, type, 5); break;
    case 1: EITHER(2d, 3, 6, type); break;
    case 2: EITHER(3d, 2, 3, 6, type); break;
    case 3: EITHER(Many, 2, n, NULL, -1, 0, n, 7, 0, type, 5); break;
    default:
        OK(cufftGetSizeMany64(plan, 2, wide, NULL, 0, 0, NULL, 0, 0, type, 5, &sizes[2]));
        OK(cufftXtGetSizeMany(plan, 2, wide, NULL, 0, 0, CUDA_C_32F, NULL, 0, 0, CUDA_C_32F, 5,
                              &sizes[0], CUDA_C_32F));
        OK(cufftMakePlanMany64(plan, 2, wide, wide, 9, 9, NULL, 0, 0, type, 5, &sizes[1]));
    }
    OK(cufftGetSize(plan, &sizes[3]));
    ck_assert(!sizes[0] && !sizes[2] && !sizes[3] && (!in_two_calls || !sizes[1]));
    return plan;
}

static void check_packed(const char *data, cudaDataType type, const hd_signal *expected,
                         size_t columns, double scale)
{
    for (size_t i = 0; i < hd_signal_points(expected); i++) {
        if (i % 6 >= columns)
            continue;
        ck_assert_double_le(cabs(hd_load_element(data, type) / scale - expected->points[i]),
                            hd_signal_tolerance(expected, type));
        data += hd_element_bytes(type);
    }
}

/* There and back, with each of the six named calls. */
START_TEST(each_way_to_plan_gives_the_transform)
{
    const size_t way = (size_t)_i / 4;
    const bool two = _i & 1, doubles = _i & 2;
    const cudaDataType real = doubles ? CUDA_R_64F : CUDA_R_32F,
                       pair = doubles ? CUDA_C_64F : CUDA_C_32F;
    hd_signal signal = shapes[way];
    hd_signal_randomize(&signal, real);
    const hd_signal spectrum = hd_signal_transformed(&signal, CUFFT_FORWARD);
    const size_t points = hd_signal_points(&signal), length = points / signal.batch;
    void *reals = hd_new_managed(points, 8), *half = hd_new_managed(points, 16);
    void *whole = hd_new_managed(points, 16), *back = hd_new_managed(points, 8);
    for (size_t i = 0; i < points; i++) {
        hd_store_element((char *)reals + i * hd_element_bytes(real), real, signal.points[i]);
        hd_store_element((char *)whole + i * hd_element_bytes(pair), pair, signal.points[i]);
    }
    if (doubles) {
        OK(cufftExecD2Z(plan_by(way, two, CUFFT_D2Z), reals, half));
        OK(cufftExecZ2D(plan_by(way, two, CUFFT_Z2D), half, back));
        OK(cufftExecZ2Z(plan_by(way, two, CUFFT_Z2Z), whole, whole, CUFFT_FORWARD));
    } else {
        OK(cufftExecR2C(plan_by(way, two, CUFFT_R2C), reals, half));
        OK(cufftExecC2R(plan_by(way, two, CUFFT_C2R), half, back));
        OK(cufftExecC2C(plan_by(way, two, CUFFT_C2C), whole, whole, CUFFT_FORWARD));
    }
    OK(cudaDeviceSynchronize());
    check_packed(half, pair, &spectrum, 4, 1);
    check_packed(whole, pair, &spectrum, 6, 1);
    check_packed(back, real, &signal, 6, (double)length);
    free(signal.points);
    free(spectrum.points);
}
END_TEST

START_TEST(a_call_waits_its_turn_in_its_stream)
{
    cudaStream_t stream = hd_new_stream(cudaStreamNonBlocking);
    const cufftHandle plan = plan_1d(2, CUFFT_C2C, 1);
    cufftComplex *data = hd_new_managed(2, sizeof *data);
    sem_t gate;
    OK(cufftSetStream(plan, stream));
    hd_close_gate(&gate, stream);
    OK(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
    OK(cufftDestroy(plan));
    data[1].x = 3;
    hd_open_gate(&gate);
    OK(cudaStreamSynchronize(stream));
    ck_assert(data[0].x == 3 && data[1].x == -3);
}
END_TEST

static const struct {
    int rank;
    long long n, embed, stride, idist, odist, batch;
    cudaDataType input, output, execution;
    cufftResult result;
} requests[] = {
#define FLOATS CUDA_C_32F, CUDA_C_32F, CUDA_C_32F
    {0, 8, 8, 1, 64, 64, 2, FLOATS, CUFFT_INVALID_VALUE},
    {4, 8, 8, 1, 64, 64, 2, FLOATS, CUFFT_INVALID_VALUE},
    {2, 0, 8, 1, 64, 64, 2, FLOATS, CUFFT_INVALID_SIZE},
    {2, -8, 8, 1, 64, 64, 2, FLOATS, CUFFT_INVALID_SIZE},
    {2, 8, 8, 1, 64, 64, 0, FLOATS, CUFFT_INVALID_SIZE},
    {2, 8, 0, 1, 64, 64, 2, FLOATS, CUFFT_INVALID_VALUE},
    {2, 8, 8, 0, 64, 64, 2, FLOATS, CUFFT_INVALID_VALUE},
    {2, 8, 8, 1, -64, 64, 2, FLOATS, CUFFT_INVALID_VALUE},
    {2, 8, 8, 1, 64, 0, 2, FLOATS, CUFFT_INVALID_VALUE},
    {3, 1LL << 32, 8, 1, 64, 64, 1, FLOATS, CUFFT_INVALID_SIZE},
    {1, 1LL << 47, 8, 1, 64, 64, 1, FLOATS, CUFFT_ALLOC_FAILED},
    {2, 8, INT64_MAX, 2, 64, 64, 1, FLOATS, CUFFT_INVALID_SIZE},
    {2, 8, 8, 1, INT64_MAX, 64, 3, FLOATS, CUFFT_INVALID_SIZE},
    {2, 8, 8, 1, 64, 64, 2, CUDA_R_32F, CUDA_R_32F, CUDA_C_32F, CUFFT_INVALID_TYPE},
    {2, 8, 8, 1, 64, 64, 2, CUDA_C_32F, CUDA_C_64F, CUDA_C_32F, CUFFT_INVALID_TYPE},
    {2, 8, 8, 1, 64, 64, 2, CUDA_C_16F, CUDA_C_16F, CUDA_C_32F, CUFFT_INVALID_TYPE},
    {2, 8, 8, 1, 64, 64, 2, CUDA_C_32I, CUDA_C_32I, CUDA_C_32I, CUFFT_INVALID_TYPE},
    {2, 6, 8, 1, 64, 64, 2, CUDA_C_16F, CUDA_C_16F, CUDA_C_16F, CUFFT_NOT_SUPPORTED}};

START_TEST(a_bad_request_leaves_the_plan_unmade)
{
    const __typeof__(*requests) r = requests[_i];
    long long n[] = {r.n, r.n, r.n, r.n}, embed[] = {r.embed, r.embed, r.embed, r.embed};
    const cufftHandle plan = new_plan();
    size_t work = 1;
    FAILS(cufftXtMakePlanMany(plan, r.rank, n, embed, r.stride, r.idist, r.input, embed, r.stride,
                              r.odist, r.output, r.batch, &work, r.execution),
          r.result);
    ck_assert_uint_eq(work, 1);
    FAILS(cufftXtExec(plan, n, n, CUFFT_FORWARD), CUFFT_INVALID_PLAN);
    OK(cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &work));
}
END_TEST

START_TEST(bad_calls_are_refused)
{
    cufftHandle plan = 77;
    size_t work;
    FAILS(cufftCreate(NULL), CUFFT_INVALID_VALUE);
    FAILS(cufftPlan1d(NULL, 8, CUFFT_C2C, 1), CUFFT_INVALID_VALUE);
    FAILS(cufftPlan1d(&plan, 8, (cufftType)1, 1), CUFFT_INVALID_TYPE);
    FAILS(cufftPlanMany(&plan, 1, NULL, NULL, 1, 1, NULL, 1, 1, CUFFT_C2C, 1), CUFFT_INVALID_VALUE);
    FAILS(cufftEstimate2d(8, 8, CUFFT_C2C, NULL), CUFFT_INVALID_VALUE);
    FAILS(cufftEstimate2d(8, 0, CUFFT_C2C, &work), CUFFT_INVALID_SIZE);
    ck_assert_int_eq(plan, 77);

    plan = plan_1d(8, CUFFT_C2C, 1);
    cufftComplex *data = hd_new_managed(9, sizeof *data);
    data[1].x = 1;
    FAILS(cufftMakePlan1d(plan, 4, CUFFT_C2C, 1, &work), CUFFT_INVALID_PLAN);
    FAILS(cufftExecC2C(plan, NULL, data, CUFFT_FORWARD), CUFFT_INVALID_VALUE);
    FAILS(cufftExecC2C(plan, data, data, 0), CUFFT_INVALID_VALUE);
    FAILS(cufftXtExec(plan, &data->y, data, CUFFT_FORWARD), CUFFT_INVALID_VALUE);
    FAILS(cufftExecC2R(plan, data, &data->x), CUFFT_INVALID_PLAN);
    FAILS(cufftXtSetJITCallback(plan, "load", data, 8, CUFFT_CB_LD_COMPLEX, NULL),
          CUFFT_INVALID_PLAN);
    cudaStream_t stale = hd_new_stream(0);
    OK(cufftSetStream(plan, stale));
    OK(cudaStreamDestroy(stale));
    FAILS(cufftExecC2C(plan, data, data, CUFFT_FORWARD), CUFFT_EXEC_FAILED);
    OK(cufftDestroy(plan));
    ck_assert_int_ne(new_plan(), plan);
    FAILS(cufftExecC2C(plan, data, data, CUFFT_FORWARD), CUFFT_INVALID_PLAN);
    FAILS(cufftDestroy(plan), CUFFT_INVALID_PLAN);
    FAILS(cufftDestroy(0), CUFFT_INVALID_PLAN);
    OK(cufftDestroy(CUFFT_PLAN_NULL));
    OK(cudaDeviceSynchronize());
    ck_assert(data[0].x == 0 && data[1].x == 1);
}
END_TEST

START_TEST(host_memory_faults_the_context)
{
    cufftComplex *device = hd_new_managed(8, sizeof *device), host[8] = {{1, 0}};
    OK(cufftExecC2C(plan_1d(8, CUFFT_C2C, 1), _i ? device : host, _i ? host : device,
                    CUFFT_FORWARD));
    FAILS(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
    ck_assert(host[0].x == 1 && device[0].x == 0);
}
END_TEST

START_TEST(settings_are_kept)
{
    const cufftHandle plan = new_plan();
    const cufftProperty patient = NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT;
    long long value;
    OK(cufftSetPlanPropertyInt64(plan, patient, 1));
    OK(cufftGetPlanPropertyInt64(plan, patient, &value));
    ck_assert_int_eq(value, 1);
    OK(cufftResetPlanProperty(plan, patient));
    OK(cufftGetPlanPropertyInt64(plan, patient, &value));
    ck_assert_int_eq(value, 0);
    FAILS(cufftGetPlanPropertyInt64(plan, (cufftProperty)3, &value), CUFFT_INVALID_VALUE);

    size_t work;
    OK(cufftSetAutoAllocation(plan, 0));
    OK(cufftMakePlan1d(plan, 2, CUFFT_R2C, 1, &work));
    FAILS(cufftSetPlanPropertyInt64(plan, patient, 1), CUFFT_NOT_SUPPORTED);
    OK(cufftXtSetWorkAreaPolicy(plan, CUFFT_WORKAREA_MINIMAL, &work));
    FAILS(cufftXtSetWorkAreaPolicy(plan, (cufftXtWorkAreaPolicy)3, &work), CUFFT_INVALID_VALUE);
    void *area;
    OK(cudaMalloc(&area, work));
    OK(cufftSetWorkArea(plan, area));
    float *data = hd_new_managed(4, sizeof *data);
    data[1] = 1;
    OK(cufftXtExec(plan, data, data, 0));
    OK(cudaDeviceSynchronize());
    ck_assert(data[0] == 1 && data[2] == -1);
}
END_TEST

START_TEST(each_soname_has_its_version)
{
    int version, parts[3];
    OK(cufftGetVersion(&version));
    ck_assert_int_eq(version, CUFFT_VERSION);
    FAILS(cufftGetProperty((libraryPropertyType)3, parts), CUFFT_INVALID_TYPE);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lib/heddle/libcufft.so.11", hd_install_prefix());
    void *older = dlopen(path, RTLD_NOW);
    ck_assert_msg(older, "%s", dlerror());
    __typeof__(cufftGetProperty) *property = dlvsym(older, "cufftGetProperty", "libcufft.so.11");
    for (libraryPropertyType type = MAJOR_VERSION; type <= PATCH_LEVEL; type++)
        OK(property(type, &parts[type]));
    ck_assert(parts[0] == 11 && parts[1] == 4 && parts[2] == 1);
}
END_TEST

static cudaError_t make_long_plan(void)
{
    cufftHandle plan;
    const cufftResult result = cufftPlan2d(&plan, 1 << 17, 4, CUFFT_D2Z);
    if (result == CUFFT_ALLOC_FAILED)
        return cudaErrorMemoryAllocation;
    return result || cufftDestroy(plan) ? cudaErrorUnknown : cudaSuccess;
}

START_TEST(planning_survives_exhausted_memory)
{
    new_plan();
    hd_exhaust_in_turn(make_long_plan);
}
END_TEST

/* For its books, for the spectrum between its axes, or for a worker. */
START_TEST(a_run_without_working_memory_fails)
{
    cufftHandle plan;
    OK(cufftPlan2d(&plan, 128, 64, CUFFT_C2R));
    cufftComplex *input = hd_new_managed(8192, sizeof *input);
    float *output = hd_new_managed(8192, sizeof *output);
    input->x = 1;
    sem_t gate;
    hd_close_gate(&gate, NULL);
    OK(cufftExecC2R(plan, input, output));
    hd_inject_failure(_i, true);
    hd_open_gate(&gate);
    const cudaError_t error = cudaDeviceSynchronize();
    hd_inject_failure(-1, false);
    FAILS(error, cudaErrorMemoryAllocation);
    ck_assert(*output == 0);
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("cufft plans");
    TCase *good = hd_test_case(suite, "good"), *bad = hd_test_case(suite, "bad");
    tcase_add_loop_test(good, each_way_to_plan_gives_the_transform, 0, 4 * HD_COUNT(shapes));
    tcase_add_test(good, a_call_waits_its_turn_in_its_stream);
    tcase_add_test(good, settings_are_kept);
    tcase_add_test(good, each_soname_has_its_version);
    tcase_add_loop_test(bad, a_bad_request_leaves_the_plan_unmade, 0, HD_COUNT(requests));
    tcase_add_test(bad, bad_calls_are_refused);
    tcase_add_loop_test(bad, host_memory_faults_the_context, 0, 2);
    tcase_add_test(bad, planning_survives_exhausted_memory);
    tcase_add_loop_test(bad, a_run_without_working_memory_fails, 0, 3);
    return suite;
}
