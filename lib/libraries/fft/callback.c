#include "libraries/fft/callback.h"

#include "core/memory/memory.h"
#include "libraries/fft/plan.h"

enum { MOST_SHARED_BYTES = 16384 };

static void release_transforms(const hd_fft_callbacks *callbacks)
{
    hd_lock();
    for (size_t i = 0; i < HD_COUNT(callbacks->transforms); i++)
        hd_object_release((hd_object *)callbacks->transforms[i]);
    hd_unlock();
}

void hd_fft_callbacks_free(hd_fft_callbacks *callbacks)
{
    for (int side = 0; side < HD_FFT_SIDES; side++)
        hd_fft_caller_unload(&callbacks->sides[side]);
    release_transforms(callbacks);
}

static hd_fft_array *array_on(hd_fft_shape *shape, int side)
{
    return side == HD_FFT_LOAD ? &shape->input : &shape->output;
}

/* Gives `callbacks`, which has no transforms, those that its sides need. */
static bool create_transforms(hd_fft_callbacks *callbacks, const hd_fft_shape *planned)
{
    const hd_fft_callback *sides = callbacks->sides;
    for (int in_place = 0; in_place < 2 && (sides[0].module || sides[1].module); in_place++) {
        hd_fft_shape shape = in_place ? hd_fft_shape_in_place(planned) : *planned;
        for (int i = 0; i < HD_FFT_SIDES; i++)
            if (sides[i].module)
                hd_fft_pack(array_on(&shape, i));
        if (!(callbacks->transforms[in_place] = hd_fft_transform_create(&shape))) {
            release_transforms(callbacks);
            callbacks->transforms[0] = NULL;
            return false;
        }
    }
    return true;
}

/* Gives the plan that callback, or none, and the transforms to go with it. It takes the callback
 * over. On failure the plan is as it was. */
static cufftResult replace(hd_fft_plan *plan, int side, hd_fft_callback callback)
{
    hd_fft_callbacks next = {.sides = {plan->callbacks.sides[0], plan->callbacks.sides[1]}};
    next.sides[side] = callback;
    if (plan->is_made && !create_transforms(&next, &plan->shape)) {
        hd_fft_caller_unload(&callback);
        return CUFFT_ALLOC_FAILED;
    }
    hd_fft_caller_unload(&plan->callbacks.sides[side]);
    release_transforms(&plan->callbacks);
    plan->callbacks = next;
    return CUFFT_SUCCESS;
}

static int side_of(cufftXtCallbackType type)
{
    return type < CUFFT_CB_ST_COMPLEX ? HD_FFT_LOAD : HD_FFT_STORE;
}

static cudaDataType element_of(cufftXtCallbackType type)
{
    static const cudaDataType types[] = {CUDA_C_32F, CUDA_C_64F, CUDA_R_32F, CUDA_R_64F};
    return types[type % HD_COUNT(types)];
}

static cufftResult check_fit(const char *call, hd_fft_plan *plan, int side, cudaDataType element)
{
    if (plan->spread.device_count) {
        hd_library_refuse(call, "plans for several devices");
        return CUFFT_NOT_SUPPORTED;
    }
    HD_FFT_NEED(call, element == array_on(&plan->shape, side)->type,
                "a type of callback for the plan's elements", CUFFT_INVALID_TYPE);
    return CUFFT_SUCCESS;
}

static cufftResult find_side(const char *call, hd_fft_plan *plan, cufftXtCallbackType type,
                             int *side)
{
    HD_FFT_NEED(call, plan->is_made, "a plan that has been made", CUFFT_INVALID_PLAN);
    HD_FFT_NEED(call, type < CUFFT_CB_UNDEFINED, "a type of callback", CUFFT_INVALID_TYPE);
    *side = side_of(type);
    return check_fit(call, plan, *side, element_of(type));
}

cufftResult hd_fft_callbacks_prepare(const char *call, hd_fft_plan *plan)
{
    for (int side = 0; side < HD_FFT_SIDES; side++)
        if (plan->callbacks.sides[side].module)
            HD_FFT_TRY(check_fit(call, plan, side, plan->callbacks.sides[side].type));
    return create_transforms(&plan->callbacks, &plan->shape) ? CUFFT_SUCCESS : CUFFT_ALLOC_FAILED;
}

/* NVIDIA's takes LTO IR. Ours takes what our NVRTC gives in its place, or any other with PTX. */
cufftResult cufftXtSetJITCallback(cufftHandle plan, const char *symbolName, const void *fatbin,
                                  size_t fatbinSize, cufftXtCallbackType type, void **callerInfo)
{
    static const char *const usual_names[] = {
        "cufftJITCallbackLoadComplex",  "cufftJITCallbackLoadDoubleComplex",
        "cufftJITCallbackLoadReal",     "cufftJITCallbackLoadDoubleReal",
        "cufftJITCallbackStoreComplex", "cufftJITCallbackStoreDoubleComplex",
        "cufftJITCallbackStoreReal",    "cufftJITCallbackStoreDoubleReal"};
    HD_FFT_USE(__func__, found, plan);
    HD_FFT_NEED(__func__, !found->is_made, "a plan that is not yet made", CUFFT_INVALID_PLAN);
    HD_FFT_NEED(__func__, type < CUFFT_CB_UNDEFINED, "a type of callback", CUFFT_INVALID_TYPE);
    HD_NEED(__func__, fatbin != NULL && fatbinSize > 0, CUFFT_INVALID_VALUE);
    hd_fft_callback callback = {.info = callerInfo ? *callerInfo : NULL};
    CUresult status =
        hd_fft_caller_find(&callback, (hd_bytes){fatbin, fatbinSize},
                           symbolName && *symbolName ? symbolName : usual_names[type]);
    if (!status)
        status = hd_fft_caller_load(&callback, side_of(type), element_of(type));
    if (!status)
        return replace(found, side_of(type), callback);
    hd_fft_caller_unload(&callback);
    HD_FFT_NEED(__func__, status != CUDA_ERROR_NOT_FOUND, "the name of a function in the image",
                CUFFT_INVALID_VALUE);
    return status == CUDA_ERROR_NO_BINARY_FOR_GPU ? CUFFT_NOT_SUPPORTED
                                                  : hd_fft_result(status, CUFFT_SETUP_FAILED);
}

/* CUDA 12's header calls it by this name. */
extern __typeof__(cufftXtSetJITCallback) __cufftXtSetJITCallback_12_7
    __attribute__((alias("cufftXtSetJITCallback")));

cufftResult cufftXtSetCallback(cufftHandle plan, void **callbackRoutine, cufftXtCallbackType type,
                               void **callerInfo)
{
    HD_FFT_USE(__func__, found, plan);
    int side;
    HD_FFT_TRY(find_side(__func__, found, type, &side));
    HD_NEED(__func__, callbackRoutine != NULL, CUFFT_INVALID_VALUE);
    hd_fft_callback callback = {.function = *callbackRoutine,
                                .info = callerInfo ? *callerInfo : NULL};
    const CUresult status =
        hd_fft_caller_load(&callback, side, array_on(&found->shape, side)->type);
    if (!status)
        return replace(found, side, callback);
    hd_fft_caller_unload(&callback);
    HD_FFT_NEED(__func__, status != CUDA_ERROR_NOT_FOUND,
                "a device function's address, as read from a variable on the current device",
                CUFFT_INVALID_VALUE);
    return hd_fft_result(status, CUFFT_SETUP_FAILED);
}

cufftResult cufftXtClearCallback(cufftHandle plan, cufftXtCallbackType type)
{
    HD_FFT_USE(__func__, found, plan);
    int side;
    HD_FFT_TRY(find_side(__func__, found, type, &side));
    return replace(found, side, (hd_fft_callback){0});
}

cufftResult cufftXtSetCallbackSharedSize(cufftHandle plan, cufftXtCallbackType type,
                                         size_t sharedSize)
{
    HD_FFT_USE(__func__, found, plan);
    int side;
    HD_FFT_TRY(find_side(__func__, found, type, &side));
    hd_fft_callback *callback = &found->callbacks.sides[side];
    HD_FFT_NEED(__func__, callback->module, "a plan with that callback", CUFFT_INVALID_PLAN);
    HD_FFT_NEED(__func__, sharedSize <= MOST_SHARED_BYTES, "at most 16 KiB", CUFFT_ALLOC_FAILED);
    callback->shared_bytes = (unsigned)sharedSize;
    return CUFFT_SUCCESS;
}

CUresult hd_fft_callbacks_launch(const hd_fft_callbacks *callbacks, const hd_fft_shape *planned,
                                 const char *call, CUstream stream, void *input, void *output,
                                 bool inverse)
{
    HD_TRY(hd_library_start());
    hd_fft_shape shape = input == output ? hd_fft_shape_in_place(planned) : *planned;
    CUdeviceptr packed[HD_FFT_SIDES] = {0};
    CUresult status = CUDA_SUCCESS;
    for (int side = 0; !status && side < HD_FFT_SIDES; side++) {
        const hd_fft_array *array = array_on(&shape, side);
        if (callbacks->sides[side].module)
            status = cuMemAllocAsync(
                &packed[side], hd_fft_elements(array) * hd_element_bytes(array->type), stream);
    }
    const CUdeviceptr loaded = packed[HD_FFT_LOAD], to_store = packed[HD_FFT_STORE];
    if (!status && loaded)
        status = hd_fft_caller_launch(&callbacks->sides[HD_FFT_LOAD], &shape.input, input, loaded,
                                      stream);
    if (!status)
        status = hd_fft_transform_launch(callbacks->transforms[input == output], call, stream,
                                         loaded ? hd_pointer(loaded) : input,
                                         to_store ? hd_pointer(to_store) : output, inverse);
    if (!status && to_store)
        status = hd_fft_caller_launch(&callbacks->sides[HD_FFT_STORE], &shape.output, output,
                                      to_store, stream);
    for (int side = 0; side < HD_FFT_SIDES; side++)
        if (packed[side])
            cuMemFreeAsync(packed[side], stream);
    return status;
}
