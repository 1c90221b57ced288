/* The calls that describe a transform, to make a plan or to ask for its size. */
#include "libraries/fft/plan.h"

static cufftResult create_transforms(hd_fft_plan *plan)
{
    const hd_fft_spread *spread = &plan->spread;
    const bool is_dealt = spread->device_count && spread->way == HD_FFT_BY_BATCH;
    for (int i = 0; i < (is_dealt ? spread->device_count : 1); i++) {
        const hd_fft_shape shape =
            is_dealt ? hd_fft_spread_share(spread, &plan->shape, i) : plan->shape;
        if (shape.lengths[HD_FFT_BATCH] && !(plan->transforms[i] = hd_fft_transform_create(&shape)))
            return CUFFT_ALLOC_FAILED;
    }
    return hd_fft_result(hd_fft_spread_allocate(&plan->spread, &plan->shape), CUFFT_SETUP_FAILED);
}

/* A GPU's work area is about as large as one transform. This also bounds the time to plan. */
static cufftResult check_room(const char *call, const hd_fft_plan *plan)
{
    CUdevice device;
    size_t room;
    if (hd_library_start() || cuCtxGetDevice(&device) || cuDeviceTotalMem(&room, device))
        return CUFFT_SETUP_FAILED;
    const hd_fft_array *spectrum = hd_fft_spectrum(&plan->shape);
    const size_t bytes = hd_fft_elements(spectrum) / spectrum->lengths[HD_FFT_BATCH] *
                         hd_element_bytes(spectrum->type);
    HD_FFT_NEED(call, bytes / (size_t)HD_MAX(plan->spread.device_count, 1) <= room,
                "one transform to fit in the device's memory", CUFFT_ALLOC_FAILED);
    return CUFFT_SUCCESS;
}

static cufftResult make(const char *call, cufftHandle handle, const hd_fft_request *request,
                        size_t *workSize)
{
    HD_FFT_USE(call, plan, handle);
    HD_FFT_NEED(call, !plan->is_made, "a plan that is not yet made", CUFFT_INVALID_PLAN);
    HD_FFT_TRY(hd_fft_describe(call, request, &plan->shape));
    HD_FFT_TRY(hd_fft_spread_choose(call, &plan->spread, &plan->shape));
    HD_FFT_TRY(check_room(call, plan));
    cufftResult result = create_transforms(plan);
    if (!result)
        result = hd_fft_callbacks_prepare(call, plan);
    plan->is_made = !result;
    if (result)
        hd_fft_plan_drop_transforms(plan);
    else if (workSize)
        hd_fft_plan_work_sizes(plan, workSize);
    return result;
}

static cufftResult create_and_make(const char *call, cufftHandle *plan,
                                   const hd_fft_request *request)
{
    HD_NEED(call, plan != NULL, CUFFT_INVALID_VALUE);
    cufftHandle created;
    HD_FFT_TRY(cufftCreate(&created));
    const cufftResult result = make(call, created, request, NULL);
    if (result)
        cufftDestroy(created);
    else
        *plan = created;
    return result;
}

/* What making the plan would report, with nothing changed. */
static cufftResult size_for(const char *call, const hd_fft_plan *plan,
                            const hd_fft_request *request, size_t *workSize)
{
    HD_NEED(call, workSize != NULL, CUFFT_INVALID_VALUE);
    hd_fft_shape shape;
    hd_fft_spread spread = plan->spread;
    HD_FFT_TRY(hd_fft_describe(call, request, &shape));
    HD_FFT_TRY(hd_fft_spread_choose(call, &spread, &shape));
    hd_fft_plan_work_sizes(plan, workSize);
    return CUFFT_SUCCESS;
}

static cufftResult get_size(const char *call, cufftHandle handle, const hd_fft_request *request,
                            size_t *workSize)
{
    HD_FFT_USE(call, plan, handle);
    return size_for(call, plan, request, workSize);
}

/* An unknown type leaves the request with real floats throughout, which is refused. */
static const hd_fft_request *typed(cufftType type, hd_fft_request *request)
{
    hd_fft_types_of(type, &request->inputtype, &request->outputtype);
    request->executiontype = request->inputtype;
    return request;
}

static long long *widen(const int *values, int rank, long long wide[HD_FFT_MAX_RANK])
{
    for (int i = 0; values && rank <= HD_FFT_MAX_RANK && i < rank; i++)
        wide[i] = values[i];
    return values ? wide : NULL;
}

#define BASIC(count, rank, ...) \
    typed(type, &(hd_fft_request){rank, (long long[]){__VA_ARGS__}, .batch = (count)})
#define ADVANCED(convert)                                                                 \
    rank, convert(n), convert(inembed), istride, idist, convert(onembed), ostride, odist, \
        .batch = batch
#define WIDENED(values) widen(values, rank, (long long[HD_FFT_MAX_RANK]){0})
#define AS_GIVEN(values) values

#define DEFINE_FOR_HANDLE(way, request, ...)                                        \
    cufftResult cufftMakePlan##way(cufftHandle plan, __VA_ARGS__, size_t *workSize) \
    {                                                                               \
        return make(__func__, plan, request, workSize);                             \
    }                                                                               \
    cufftResult cufftGetSize##way(cufftHandle plan, __VA_ARGS__, size_t *workSize)  \
    {                                                                               \
        return get_size(__func__, plan, request, workSize);                         \
    }
#define DEFINE_PLANNERS(way, request, ...)                               \
    DEFINE_FOR_HANDLE(way, (request), __VA_ARGS__)                       \
    cufftResult cufftPlan##way(cufftHandle *plan, __VA_ARGS__)           \
    {                                                                    \
        return create_and_make(__func__, plan, request);                 \
    }                                                                    \
    cufftResult cufftEstimate##way(__VA_ARGS__, size_t *workSize)        \
    {                                                                    \
        return size_for(__func__, &(hd_fft_plan){0}, request, workSize); \
    }

DEFINE_PLANNERS(1d, BASIC(batch, 1, nx), int nx, cufftType type, int batch)
DEFINE_PLANNERS(2d, BASIC(1, 2, nx, ny), int nx, int ny, cufftType type)
DEFINE_PLANNERS(3d, BASIC(1, 3, nx, ny, nz), int nx, int ny, int nz, cufftType type)
DEFINE_PLANNERS(Many, typed(type, &(hd_fft_request){ADVANCED(WIDENED)}), int rank, int *n,
                int *inembed, int istride, int idist, int *onembed, int ostride, int odist,
                cufftType type, int batch)
DEFINE_FOR_HANDLE(Many64, typed(type, &(hd_fft_request){ADVANCED(AS_GIVEN)}), int rank,
                  long long *n, long long *inembed, long long istride, long long idist,
                  long long *onembed, long long ostride, long long odist, cufftType type,
                  long long batch)

#define DEFINE_FOR_ANY_TYPE(name, function)                                                        \
    cufftResult name(cufftHandle plan, int rank, long long *n, long long *inembed,                 \
                     long long istride, long long idist, cudaDataType inputtype,                   \
                     long long *onembed, long long ostride, long long odist,                       \
                     cudaDataType outputtype, long long batch, size_t *workSize,                   \
                     cudaDataType executiontype)                                                   \
    {                                                                                              \
        const hd_fft_request request = {ADVANCED(AS_GIVEN), inputtype, outputtype, executiontype}; \
        return function(__func__, plan, &request, workSize);                                       \
    }
DEFINE_FOR_ANY_TYPE(cufftXtMakePlanMany, make)
DEFINE_FOR_ANY_TYPE(cufftXtGetSizeMany, get_size)
